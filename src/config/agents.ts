import { isObject, type JsonObject } from '../base/json.ts';
import { BUILT_IN_SERVER } from '../protocol/mcp-servers.ts';
import { conform, type Finding } from './conform.ts';
import { dictionary, didYouMean, isUnset, jsonAsText } from './keys.ts';
import { absolutePath, locateProgram, type Surroundings } from './paths.ts';
import { AgentConfig, PROBE_AGENT, type ProviderType } from './schema/agents.ts';
import type { Config } from './schema/config.ts';
import { idleExceptions } from './servers/rules.ts';

/** By id, which is also the name of the CLI. */
const BUILT_IN_AGENTS = new Map<string, ProviderType>([
  ['claude', 'claude_code'],
  ['codex', 'codex_app_server'],
  ['gemini', 'gemini_cli'],
]);

/**
 * These are there unless the file has an agent of that id. Such an agent owes nothing to its name,
 * since files were free to use these ids for other agents.
 */
const READY_MADE_AGENTS = new Map<string, ProviderType>([
  ['opencode', 'opencode'],
  ['qwen', 'qwen_code'],
  ['copilot', 'copilot_cli'],
]);

/** The original Garyx has these too. An agent of one must not keep its user's file from loading. */
const PROVIDERS_WE_LACK = [
  ...['garyx_native', 'gpt', 'claude_llm', 'gemini_llm', 'agent_team'],
  ...['traex', 'antigravity', 'antigravity_cli', 'grok_build'],
];

/** The original Garyx uses Claude Code's names. */
const PERMISSION_MODES = new Map<unknown, AgentConfig['permission_mode']>([
  ['bypassPermissions', 'full'],
  ['plan', 'read_only'],
  ...['default', 'acceptEdits', 'auto', 'dontAsk'].map((mode) => [mode, 'ask'] as const),
]);

/** The built-in agents, the file's own, then the ready-made ones. */
export function resolveAgents(section: JsonObject, around: Surroundings, findings: Finding[]) {
  const agents = dictionary<AgentConfig>();
  for (const id of new Set([...BUILT_IN_AGENTS.keys(), ...Object.keys(section)])) {
    const path = ['agents', id];
    const written = section[id] ?? (BUILT_IN_AGENTS.has(id) ? {} : undefined);
    if (written === undefined) continue;

    if (id === PROBE_AGENT || !/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u.test(id)) {
      const problem =
        id === PROBE_AGENT ? 'this id is reserved' : 'an id is up to 64 letters, digits and _ . -';
      findings.push({ kind: 'invalid', path, message: `${problem}. Choose another.` });
    } else if (isObject(written) && PROVIDERS_WE_LACK.includes(jsonAsText(written.provider_type))) {
      const message = `ignored, since there is no "${written.provider_type}" provider.`;
      findings.push({ kind: 'unknown', path, message });
    } else {
      const entry = isObject(written) ? withDefaults(id, respell(written)) : written;
      const agent = conform(AgentConfig, entry, path, { findings, scopeAt: () => around });
      if (agent?.workspace_dir) agent.workspace_dir = absolutePath(agent.workspace_dir, around);
      if (agent) agents[id] = { ...agent, ...locateProgram(agent, around) };
    }
  }
  for (const [id, provider_type] of READY_MADE_AGENTS) {
    if (!section[id]) agents[id] = AgentConfig.parse({ provider_type, command: id });
  }
  return agents;
}

/** Lists leave out a ready-made agent whose CLI is not installed. */
export function isReadyMade(id: string, { provider_type, command }: AgentConfig): boolean {
  return READY_MADE_AGENTS.get(id) === provider_type && command === id;
}

/** Warns of each server that an agent lists and the file lacks. */
export function strayServers(agents: Config['agents'], serverNames: string[]): Finding[] {
  return Object.entries(agents).flatMap(([id, { mcp_servers = [] }]) =>
    mcp_servers
      .filter((name) => !serverNames.includes(name))
      .map((name): Finding => {
        const message = `there is no server "${name}".${didYouMean(name, serverNames)}`;
        return { kind: 'unset', path: ['agents', id, 'mcp_servers'], message };
      }),
  );
}

/** Warns of each `fallback_agent` that names no other agent. */
export function strayFallbacks(agents: Config['agents'], agentIds: string[]): Finding[] {
  return Object.entries(agents).flatMap(([id, { fallback_agent: heir }]): Finding[] => {
    const others = agentIds.filter((other) => other !== id);
    if (heir === undefined || others.includes(heir)) return [];
    const message = `there is no other agent "${heir}".${didYouMean(heir, others)}`;
    return [{ kind: 'unset', path: ['agents', id, 'fallback_agent'], message }];
  });
}

/** Warns of each rule of an agent's that can have no effect. */
export function strayToolRules(
  agents: Config['agents'],
  servers: Config['mcp_servers'],
  serverNames: string[],
): Finding[] {
  const known = [BUILT_IN_SERVER, ...serverNames];
  return Object.entries(agents).flatMap(([id, agent]) => [
    ...idleExceptions(agent.tools, ['agents', id]),
    ...Object.keys(agent.tools).flatMap((glob) => {
      const [server = ''] = glob.split('.');
      const warn = (message: string): Finding[] => [
        { kind: 'unset', path: ['agents', id, 'tools', glob], message },
      ];
      if (servers[server]?.direct) return warn(`has no effect, since "${server}" is direct.`);
      if (server.includes('*') || known.includes(server)) return [];
      return warn(`there is no server "${server}".${didYouMean(server, known)}`);
    }),
  ]);
}

/** From the original Garyx, which also writes 0 for "no time-out of its own". */
function respell({ default_model, gemini_bin, ...entry }: JsonObject): JsonObject {
  return {
    ...entry,
    provider_type: entry.provider_type === 'claude_tty' ? 'claude_code' : entry.provider_type,
    command: entry.command || (entry.provider_type === 'gemini_cli' ? gemini_bin : undefined),
    model: entry.model || default_model,
    timeout_seconds: entry.timeout_seconds === 0 ? undefined : entry.timeout_seconds,
    permission_mode: PERMISSION_MODES.get(entry.permission_mode) ?? entry.permission_mode,
  };
}

function withDefaults(id: string, entry: JsonObject): JsonObject {
  // A command of its own could be any kind of program, so then the provider must be named.
  const implied = BUILT_IN_AGENTS.get(id) ?? (isUnset(entry.command) ? 'claude_code' : undefined);
  const type = entry.provider_type || implied;
  const needsCommand = type === 'acp' || type === 'command';
  const [cli] =
    [...BUILT_IN_AGENTS, ...READY_MADE_AGENTS].find(
      ([, known]) => known === jsonAsText(type).toLowerCase(),
    ) ?? [];
  // A misspelt provider is one fault, not two: stand in for the command that it would imply.
  const isMisspelt = !cli && !needsCommand && !jsonAsText(type).includes('$');
  return { ...entry, provider_type: type, command: entry.command ?? (isMisspelt ? id : cli) };
}
