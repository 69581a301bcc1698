import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { messageOf } from '../../base/errors.ts';
import { locateHome } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { sandboxOf } from '../../config/sandbox/sandbox.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { findExecutable } from '../../process/executable.ts';
import { Supervisor } from '../../process/supervisor.ts';
import { READERS } from '../../sandbox/door/logins/readers.ts';
import { createSandbox } from '../../sandbox/index.ts';
import type { Caution } from '../service/cautions.ts';
import { about, type Check } from './check.ts';

const TURN_ON = '`garyx config set gateway.sandbox true`';

export async function checkSandbox(config: LiveConfig): Promise<Check[]> {
  const { agents, mcp_servers } = config.current;
  const isUsed = [agents, mcp_servers].flatMap(Object.values).some(({ sandbox }) => sandbox);
  const fault = await machineFault(config.env);
  return [
    judgeMachine(fault, isUsed),
    ...Object.entries(agents).flatMap(([id, agent]) => judgeAgent(id, agent, config)),
  ];
}

/** Makes the proof that a gateway would, in a home of its own so that the user's is left as it is. */
export async function machineFault(env: Environment): Promise<Caution | undefined> {
  const home = locateHome({ GARYX_HOME: await mkdtemp(join(tmpdir(), 'garyx-proof-')) });
  try {
    const supervisor = new Supervisor(home.children);
    const problem = await createSandbox({ home, env, supervisor }).problem();
    return problem === undefined ? undefined : cautionIn(problem);
  } finally {
    await rm(home.root, { recursive: true, force: true });
  }
}

/** Why the agent's login would not work in a sandbox. Nothing is run, and no login renewed. */
export function loginFault(agent: AgentConfig, config: LiveConfig): Caution | undefined {
  try {
    READERS[agent.provider_type]?.({ agent, env: config.environmentOf(agent) }, 'http://door');
    return undefined;
  } catch (error) {
    return cautionIn(messageOf(error));
  }
}

function judgeMachine(fault: Caution | undefined, isUsed: boolean): Check {
  const verdict = about('sandbox');
  if (isUsed) {
    return fault
      ? verdict.failed(fault.detail, fault.fix)
      : verdict.ok('A program inside reached no file, variable or port that it was not given');
  }
  return verdict.skipped(
    fault ? `Off. ${fault.detail} ${fault.fix}` : `Off. It works here, and ${TURN_ON} turns it on.`,
  );
}

function judgeAgent(id: string, agent: AgentConfig, config: LiveConfig): Check[] {
  const verdict = about(`sandbox ${id}`);
  const sandbox = sandboxOf(config.current, { agent_id: id, sandboxed: false });
  if (!sandbox) {
    if (agent.permission_mode !== 'full') return [];
    const detail =
      'It runs in `full` mode with no sandbox, so it can read the admin token and answer its own approvals.';
    return [verdict.warning(detail, `Run \`garyx config set agents.${id}.sandbox true\`.`)];
  }
  // One that is not installed has a line of its own, or is not wanted.
  if (!findExecutable(agent.command, config.environmentOf(agent).PATH)) return [];

  const missing = (['read', 'write'] as const).flatMap((access) =>
    sandbox.settings[access]
      .filter((path) => !existsSync(path))
      .map((path) => ({
        detail: `${path} does not exist.`,
        fix: `Correct ${sandbox.key}.${access}.`,
      })),
  );
  const judge = id === config.current.default_agent ? verdict.failed : verdict.warning;
  const faults = [loginFault(agent, config) ?? [], missing].flat();
  return faults.map(({ detail, fix }) => judge(`Its runs would be refused. ${detail}`, fix));
}

/** A refusal's last line says what to do. */
function cautionIn(refusal: string): Caution {
  const lines = refusal.split('\n');
  return { detail: lines.slice(0, -1).join(' '), fix: lines.at(-1) ?? '' };
}
