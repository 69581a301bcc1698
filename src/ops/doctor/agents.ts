// Asks each CLI for its version and login. No model is called, so a stored key may still be refused.
import { oneLine } from '../../base/text.ts';
import { isReadyMade } from '../../config/agents.ts';
import type { AgentConfig, ProviderType } from '../../config/schema/agents.ts';
import { findExecutable } from '../../process/executable.ts';
import { ANSWER_MS } from '../logins/login.ts';
import { LOGINS } from '../logins/logins.ts';
import { runTool } from '../run-tool.ts';
import { about, type Check } from './check.ts';
import { type Configs, judgeLogin } from './logins.ts';

/** With the built-in agent that runs each. */
const CLIS: Partial<Record<ProviderType, { id: string; package: string }>> = {
  claude_code: { id: 'claude', package: '@anthropic-ai/claude-code' },
  codex_app_server: { id: 'codex', package: '@openai/codex' },
  gemini_cli: { id: 'gemini', package: '@google/gemini-cli' },
};

/** Whether the agent works, and then any warning about its login. */
export type AgentChecks = [works: Check, ...cautions: Check[]];

/** By agent id. A built-in agent that is not the default may be absent or logged out. */
export async function checkAgents(configs: Configs): Promise<Map<string, AgentChecks>> {
  const { config } = configs;
  const { agents, default_agent } = config.current;
  const listed = Object.entries(agents).filter(
    ([id, agent]) =>
      !isReadyMade(id, agent) ||
      id === default_agent ||
      findExecutable(id, agent.env.PATH ?? config.env.PATH),
  );
  const entries = listed.map(
    async ([id, agent]) => [id, await checkAgent(id, agent, configs)] as const,
  );
  return new Map(await Promise.all(entries));
}

async function checkAgent(id: string, agent: AgentConfig, configs: Configs): Promise<AgentChecks> {
  const { config } = configs;
  const verdict = about(`agent ${id}`);
  const cli = CLIS[agent.provider_type];
  const isOptional = cli?.id === id && config.current.default_agent !== id;
  const env = config.environmentOf(agent);
  const install = cli ? `Run \`npm install -g ${cli.package}\`` : 'Install it';

  const program = findExecutable(agent.command, env.PATH);
  if (!program) {
    if (isOptional && agent.command === id) return [verdict.skipped(`Not installed. ${install}.`)];
    const fix = `${install}, or set agents.${id}.command to its full path.`;
    return [verdict.failed(`${agent.command} was not found, or is not executable.`, fix)];
  }
  const cliLogin = LOGINS[agent.provider_type];
  // Any other program might take `--version` for a prompt.
  if (!cliLogin) return [verdict.ok(program)];

  const fault = isOptional ? verdict.warning : verdict.failed;
  const { ok, stdout, complaint } = await runTool(program, ['--version'], env, {
    timeoutMs: ANSWER_MS,
  });
  if (!ok) {
    return [fault(`${program} does not run: ${oneLine(complaint, 300)}`, `${install} again.`)];
  }
  const found = `${/\d+\.\d+\S*/.exec(stdout)?.[0] ?? 'unknown version'} at ${program}`;

  const login = await judgeLogin(id, agent, cliLogin, program, configs);
  if ('fault' in login) return [fault(`${found}, ${login.fault.detail}`, login.fault.fix)];
  const { uses, caution } = login;
  const works = verdict.ok(`${found}, logged in with ${uses}`);
  return caution ? [works, about(`login ${id}`).warning(caution.detail, caution.fix)] : [works];
}
