import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { geminiLogin, HOW_TO_LOG_IN_TO_GEMINI } from '../../../config/logins/gemini.ts';
import type { Provider, SessionSpec } from '../../../core/agents/provider.ts';
import type { ReportedFailure } from '../../failures.ts';
import { type Launch, modelArgs, type ProviderContext } from '../../launch.ts';
import { geminiBypassEnv } from '../../proxy-bypass.ts';
import { readToken } from '../../resume-token.ts';
import { type Dialect, plainAcp } from '../dialect.ts';
import { hasFinishedNoTurn, openAcpSession } from '../provider.ts';
import { serverNaming } from './servers.ts';
import { withPatientCalls } from './timeout.ts';

/** As an admin policy, it outranks the allow rules of the user and of the folder. */
const READ_ONLY_POLICY = `[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "save_memory", "discovered_tool_*"]
decision = "deny"
priority = 999
`;

const facts = {
  name: 'Gemini CLI',
  install: 'npm install -g @google/gemini-cli',
  login: HOW_TO_LOG_IN_TO_GEMINI,
};

const dialect: Omit<Dialect, 'identify'> = {
  connectsOnOpening: true,
  takesModelAsArgument: true,
  updatesUsagePerRequest: true,
  chatter: /^\[MODE_UPDATE\] \w+$/,

  readFailure(error) {
    const { kind, cause } = plainAcp.readFailure(error);
    // A wrong key is answered with 400.
    if (/API key not valid|API_KEY_INVALID/.test(cause)) return { kind: 'logged_out', cause };
    return { kind, cause, resetsAt: kind === 'rate_limited' ? resetTimeIn(cause) : undefined };
  },

  retryIn(thought) {
    const [, cause, seconds] =
      /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s\.\.\.$/s.exec(thought) ?? [];
    if (cause === undefined) return undefined;
    const isLimit = /\b429\b|quota|RESOURCE_EXHAUSTED/i.test(cause);
    const isOverload = /\b(503|529)\b|overloaded/i.test(cause);
    const reported: ReportedFailure = isLimit
      ? { kind: 'rate_limited', cause, resetsAt: resetTimeIn(cause) }
      : { kind: isOverload ? 'overloaded' : 'network', cause };
    return { reported, delayMs: Number(seconds) * 1000 };
  },

  // Gemini counts cached tokens as input too, and thoughts apart from output.
  usageOf: (tokens) => ({
    ...plainAcp.usageOf(tokens),
    input_tokens: Math.max(0, tokens.inputTokens - tokens.cachedReadTokens),
    output_tokens: tokens.outputTokens + tokens.thoughtTokens,
  }),
};

export function geminiProvider(context: ProviderContext): Provider {
  return {
    needsHistory: hasFinishedNoTurn,
    open(spec) {
      const naming = serverNaming(spec);
      return openAcpSession(context, spec, {
        facts,
        dialect: { ...dialect, ...naming },
        prepare: (spec, turn) => prepare(spec, [...turn.servers.keys()].map(naming.aliasOf)),
      });
    },
    terminalArgs: (token, agent) => ['--resume', readToken(token).id, ...modelArgs(agent)],
  };
}

async function prepare(spec: SessionSpec, serverNames: string[]): Promise<Launch> {
  const { permission_mode } = spec.agent;
  const args = [
    '--acp',
    // In a folder that it does not trust, it drops every MCP server without a word.
    '--skip-trust',
    // This pre-approves our servers, and switches the user's own off.
    ...serverNames.map((name) => `--allowed-mcp-server-names=${name}`),
    `--include-directories=${spec.attachmentsDir}`,
    `--approval-mode=${permission_mode === 'full' ? 'yolo' : 'default'}`,
    ...modelArgs(spec.agent),
  ];
  if (permission_mode === 'read_only') {
    const policyPath = join(spec.scratchDir, 'read-only.toml');
    await writeFile(policyPath, READ_ONLY_POLICY, { mode: 0o600 });
    args.push(`--admin-policy=${policyPath}`);
  }

  const env: Launch['env'] = {
    // Otherwise it starts a second copy of itself, for the sake of a larger heap.
    GEMINI_CLI_NO_RELAUNCH: 'true',
    NODE_OPTIONS: withPatientCalls(spec.env.NODE_OPTIONS),
    ...geminiBypassEnv(spec),
  };
  // Over ACP it heeds no variable but its base URL, and with no method chosen it loads no session.
  // ACP's `authenticate` would mend that by writing to the user's settings.
  const { method, isChosen } = geminiLogin(spec.env, spec.workspaceDir);
  if (!isChosen && method !== 'gateway') env.GEMINI_CLI_AUTH_OVERRIDE = method;
  return { args, env };
}

/** Reads "quota will reset after 1h2m3s" and "retry in 41.5s". */
function resetTimeIn(message: string): number | undefined {
  const match =
    /(?:reset after|retry in|retry after) (?=\d)(?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/i.exec(
      message,
    );
  const [, hours = 0, minutes = 0, seconds = 0] = match ?? [];
  const delay = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return delay > 0 ? Date.now() + Math.ceil(delay * 1000) : undefined;
}
