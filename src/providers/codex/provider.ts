import type { StdioEntry } from '../../config/serve-entry.ts';
import type { Provider } from '../../core/agents/provider.ts';
import { GATEWAY_CALL_TIMEOUT_MS } from '../call-timeout.ts';
import { type CliDriver, CliSession } from '../cli-session.ts';
import { modelArgs, type ProviderContext } from '../launch.ts';
import { codexBypassEnv } from '../proxy-bypass.ts';
import { readToken } from '../resume-token.ts';
import { CodexConversation } from './conversation.ts';

export function codexProvider(context: ProviderContext): Provider {
  const driver: CliDriver = {
    facts: {
      name: 'Codex',
      install: 'npm install -g @openai/codex',
      login: 'Run `codex login`, or check the key of its model provider.',
    },
    endsJobsAtNextTurn: true,
    prepare: async (spec, turn) => ({
      args: [...spec.agent.args, 'app-server'],
      env: { ...turn.env, ...codexBypassEnv(spec) },
    }),
    converse: (spec, send) => new CodexConversation(spec, send, context.version),
  };
  return {
    needsHistory: (token) => token === null,
    open: (spec) => new CliSession(context, spec, driver),
    // Its background server could hold the thread after the terminal has closed.
    terminalArgs: (token, agent, tools) => [
      'resume',
      readToken(token).id,
      '--no-daemon',
      ...modelArgs(agent),
      ...(tools ? serverArgs(tools) : []),
    ],
  };
}

/** The values are TOML, which spells these as JSON does. */
function serverArgs({ command, args, env }: StdioEntry): string[] {
  const variables = Object.entries(env).map(([name, value]) => [`env.${name}`, value]);
  const settings = Object.entries({
    command,
    args,
    tool_timeout_sec: GATEWAY_CALL_TIMEOUT_MS / 1000,
  });
  return [...settings, ...variables].flatMap(([key, value]) => [
    '--config',
    `mcp_servers.garyx.${key}=${JSON.stringify(value)}`,
  ]);
}
