// Asks each CLI for its version and login. No model is called, so a stored key may still be refused.
import { join } from 'node:path';
import { oneLine } from '../../base/text.ts';
import { readText } from '../../config/file.ts';
import type { Environment } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { AgentConfig, ProviderType } from '../../config/schema.ts';
import { VERSION } from '../../package.ts';
import { findExecutable } from '../../process/executable.ts';
import { runTool } from '../run-tool.ts';
import { about, type Check } from './check.ts';

const timeoutMs = 60_000;

interface Cli {
  /** The built-in agent that runs it. */
  id: string;
  package: string;
  howToLogIn: string;
  isLoggedIn(program: string, env: Environment, args: string[]): Promise<boolean>;
}

const CLIS: Partial<Record<ProviderType, Cli>> = {
  claude_code: {
    id: 'claude',
    package: '@anthropic-ai/claude-code',
    howToLogIn: 'Run `claude auth login`, or set ANTHROPIC_API_KEY.',
    isLoggedIn: async (program, env) =>
      (await runTool(program, ['auth', 'status'], env, { timeoutMs })).ok,
  },
  codex_app_server: {
    id: 'codex',
    package: '@openai/codex',
    howToLogIn: 'Run `codex login`.',
    isLoggedIn: isCodexLoggedIn,
  },
  gemini_cli: {
    id: 'gemini',
    package: '@google/gemini-cli',
    howToLogIn: 'Run `gemini` and sign in, or set GEMINI_API_KEY.',
    isLoggedIn: async (_program, env) => isGeminiLoggedIn(env),
  },
};

/** By agent id. A built-in agent that is not the default may be absent or logged out. */
export async function checkAgents(config: LiveConfig): Promise<Map<string, Check>> {
  const entries = Object.entries(config.current.agents).map(
    async ([id, agent]) => [id, await checkAgent(id, agent, config)] as const,
  );
  return new Map(await Promise.all(entries));
}

async function checkAgent(id: string, agent: AgentConfig, config: LiveConfig): Promise<Check> {
  const verdict = about(`agent ${id}`);
  const cli = CLIS[agent.provider_type];
  const isOptional = cli?.id === id && config.current.default_agent !== id;
  const env = { ...config.agentEnvironment(agent.provider_type), ...agent.env };
  const install = cli ? `Run \`npm install -g ${cli.package}\`` : 'Install it';

  const program = findExecutable(agent.command, env.PATH);
  if (!program) {
    if (isOptional && agent.command === id) return verdict.skipped(`Not installed. ${install}.`);
    return verdict.failed(
      `${agent.command} was not found, or is not executable.`,
      `${install}, or set agents.${id}.command to its full path.`,
    );
  }
  // Any other program might take `--version` for a prompt.
  if (!cli) return verdict.ok(program);

  const fault = isOptional ? verdict.warning : verdict.failed;
  const { ok, stdout, complaint } = await runTool(program, ['--version'], env, { timeoutMs });
  if (!ok) return fault(`${program} does not run: ${oneLine(complaint, 300)}`, `${install} again.`);
  const found = `${/\d+\.\d+\S*/.exec(stdout)?.[0] ?? 'unknown version'} at ${program}`;
  return (await cli.isLoggedIn(program, env, agent.args))
    ? verdict.ok(`${found}, logged in`)
    : fault(`${found}, not logged in`, cli.howToLogIn);
}

/** `codex login status` says no even where the user's model provider needs no login. */
async function isCodexLoggedIn(program: string, env: Environment, args: string[]) {
  const text = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'garyx', version: VERSION } } },
    { method: 'initialized' },
    { id: 2, method: 'account/read', params: {} },
  ]
    .map((message) => `${JSON.stringify(message)}\n`)
    .join('');
  const input = { text, until: /"id":2\b.*\n/ };
  const { stdout } = await runTool(program, [...args, 'app-server'], env, { timeoutMs, input });
  return /"account":\{|"requiresOpenaiAuth":false/.test(stdout);
}

/** It has no command that tells, so this looks where it does. */
function isGeminiLoggedIn(env: Environment): boolean {
  const home = env.GEMINI_CLI_HOME ?? env.HOME ?? '/';
  const holds = (file: string, word: string) => readText(join(home, file))?.text.includes(word);
  return Boolean(
    env.GEMINI_API_KEY ||
      holds('.gemini/settings.json', '"selectedType"') ||
      ['.gemini/.env', '.env'].some((file) => holds(file, 'GEMINI_API_KEY')),
  );
}
