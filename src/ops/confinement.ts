// Sandboxes for a command that runs beside the gateway, or with it down. Their doors lead to the
// model and the listed hosts, and to no thread.
import { join } from 'node:path';
import { systemClock } from '../base/clock.ts';
import type { Environment } from '../base/environment.ts';
import type { Logger } from '../base/logger.ts';
import { type Home, locateHome } from '../config/home.ts';
import { LiveConfig } from '../config/live.ts';
import { sandboxOf } from '../config/sandbox/sandbox.ts';
import { RunFailure } from '../core/agents/provider.ts';
import { SandboxRefusal } from '../core/agents/sandbox.ts';
import type { Exit } from '../process/child.ts';
import { type SpawnOptions, Supervisor } from '../process/supervisor.ts';
import { GaryxError } from '../protocol/errors.ts';
import { uuidOf } from '../protocol/ids.ts';
import type { Thread } from '../protocol/threads.ts';
import { doorOpener } from '../sandbox/door/index.ts';
import { createSandbox } from '../sandbox/index.ts';

const QUIET: Logger = { info() {}, warn() {}, error() {} };

/** What it takes to start a program, in a sandbox or not, with no gateway around it. */
export function standaloneParts(home: Home, config: LiveConfig, gatewayUrl: string) {
  // Should this process be killed, the next gateway finds these records and ends the children.
  const supervisor = new Supervisor(home.children);
  const parts = { home, config, supervisor, clock: systemClock, log: QUIET };
  return {
    ...parts,
    sandbox: createSandbox({ home, env: config.env, supervisor }),
    openDoor: doorOpener(() => ({ ...parts, gatewayUrl: () => gatewayUrl })),
  };
}

/** Runs a thread's CLI in this terminal, as confined as its runs are. */
export async function attachConfined(
  thread: Thread,
  program: Omit<SpawnOptions, 'env'>,
  { env: outside, gatewayUrl }: { env: Environment; gatewayUrl: string },
): Promise<Exit> {
  const home = locateHome(outside);
  const config = new LiveConfig(home, outside);
  const { thread_id: threadId, agent_id } = thread;
  const agent = config.current.agents[agent_id];
  const confined = sandboxOf(config.current, { agent_id, sandboxed: true });
  if (!agent || !confined) {
    throw new GaryxError('unknown_agent', `There is no agent "${agent_id}".`);
  }

  const { supervisor, sandbox, openDoor } = standaloneParts(home, config, gatewayUrl);
  const { settings, key } = confined;
  const own = { ...agent.env, PWD: program.cwd, GARYX_THREAD_ID: threadId };
  const env = { ...config.environmentOf(agent), ...own };
  const session = { threadId, agent: { ...agent, sandbox: settings }, env };
  try {
    const cli = { ...session, workspaceDir: program.cwd };
    const door = await openDoor({ key, rules: () => settings, cli });
    const read = [join(home.attachments, uuidOf(threadId))];
    const confinement = { settings, key, workspace: program.cwd, read, session, door };
    return await sandbox.attach({ ...program, env: own }, confinement);
  } catch (error) {
    const isExplained = error instanceof SandboxRefusal || error instanceof RunFailure;
    throw isExplained ? new GaryxError('unavailable', error.message) : error;
  } finally {
    await supervisor.stopAll();
  }
}
