import type { McpServerEntry, SessionSpec } from '../../core/agents/provider.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { bridged } from '../bridge/entry.ts';
import { GATEWAY_CALL_TIMEOUT_MS } from '../call-timeout.ts';
import { codexWouldProxy } from '../proxy-bypass.ts';
import type { UserConfig } from './messages.ts';

const FEATURES = {
  // These would compete with `schedule_followup`, or start turns outside a run.
  'features.sleep_tool': false,
  'features.goals': false,
  // These bring MCP servers that would bypass the gateway.
  'features.apps': false,
  'features.plugins': false,
  // Otherwise a model that waits for its answers can ask only in plan mode.
  'features.default_mode_request_user_input': true,
  // Newer models call tools from a script. After 30 s they would have to poll it, at a price in
  // tokens, or end the turn with its call or approval still pending.
  'features.code_mode.default_exec_yield_time_ms': GATEWAY_CALL_TIMEOUT_MS,
};

/**
 * Maps the name that Codex knows each server by to ours. Codex merges our entry into one of the
 * user's with the same name, which breaks both, so a name that is taken gets a suffix.
 */
export function serverAliases(turn: ActiveTurn, user: UserConfig): Map<string, string> {
  const aliases = new Map<string, string>();
  for (const name of turn.servers.keys()) {
    let alias = name.replace(/[^\w-]/g, '_');
    while (Object.hasOwn(user.mcp_servers, alias) || aliases.has(alias)) alias += '_gw';
    aliases.set(alias, name);
  }
  return aliases;
}

/** The parameters of `thread/start` and `thread/resume`. They leave the user's files untouched. */
export function threadSettings(
  spec: SessionSpec,
  turn: ActiveTurn,
  user: UserConfig,
  aliases: Map<string, string>,
): object {
  const { config, ...permissions } = permissionsOf(spec);
  const switchedOff = Object.keys(user.mcp_servers).map((name) => [name, { enabled: false }]);
  const ours = [...aliases].flatMap(([alias, name]) => {
    const entry = turn.servers.get(name);
    if (entry && entry.type !== 'sse') return [[alias, serverSettings(spec, name, entry)]];
    turn.notice(
      'mcp_server_unavailable',
      `Codex cannot reach ${name} over SSE. Remove its "direct" setting.`,
    );
    return [];
  });

  return {
    model: spec.agent.model,
    developerInstructions: [user.developer_instructions, spec.instructions]
      .filter(Boolean)
      .join('\n\n'),
    approvalsReviewer: 'user',
    ...permissions,
    config: {
      ...FEATURES,
      ...config,
      model_reasoning_effort: spec.agent.effort,
      'shell_environment_policy.set': turn.env,
      mcp_servers: Object.fromEntries([...switchedOff, ...ours]),
      // Wait for every server, or a turn on a busy machine may begin without some of its tools.
      mcp_optional_startup_grace_ms: 0,
    },
  };
}

function permissionsOf({ agent, scratchDir }: SessionSpec) {
  switch (agent.permission_mode) {
    case 'full':
      return { approvalPolicy: 'never', sandbox: 'danger-full-access', config: {} };
    case 'ask':
      // Reading is free, as in the other CLIs. The policy `untrusted` would ask even before `cat`.
      return { approvalPolicy: 'on-request', sandbox: 'read-only', config: {} };
    case 'read_only': {
      // A command that the user's rules allow runs outside the plain read-only sandbox. Codex never
      // lifts a sandbox that hides a path, so this one hides a folder that the agent has no use for.
      const filesystem = { ':root': 'read', [scratchDir]: 'deny' };
      const config = {
        default_permissions: 'garyx_read_only',
        'permissions.garyx_read_only': { filesystem },
      };
      return { approvalPolicy: 'never', config };
    }
  }
}

function serverSettings(spec: SessionSpec, name: string, entry: McpServerEntry): object {
  const approved = { default_tools_approval_mode: 'approve' };
  if (entry.type === 'stdio') {
    const { command, args, env, cwd } = entry;
    return { ...approved, command, args, env, cwd };
  }
  const needsBridge = entry.via === 'gateway' && codexWouldProxy(spec, entry.url);
  return {
    ...approved,
    ...(needsBridge ? bridged(entry) : { url: entry.url, http_headers: entry.headers }),
    ...(entry.via === 'gateway' && { tool_timeout_sec: GATEWAY_CALL_TIMEOUT_MS / 1000 }),
    // Upstreams' tools may be many, so the CLI is left to load those on demand.
    ...(name === BUILT_IN_SERVER && { required: true, omit_tools_from: ['deferred', 'code_mode'] }),
  };
}
