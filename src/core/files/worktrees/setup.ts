import { stripVTControlCharacters } from 'node:util';
import type { Clock } from '../../../base/clock.ts';
import { messageOf } from '../../../base/errors.ts';
import { formatDuration } from '../../../base/text.ts';
import type { LiveConfig } from '../../../config/live.ts';
import { sandboxOf } from '../../../config/sandbox/sandbox.ts';
import type { AgentConfig } from '../../../config/schema/agents.ts';
import { type Child, describeExit } from '../../../process/child.ts';
import type { Supervisor } from '../../../process/supervisor.ts';
import type { Thread } from '../../../protocol/threads.ts';
import { RunFailure } from '../../agents/provider.ts';
import { type OpenDoor, type Sandbox, SandboxRefusal } from '../../agents/sandbox.ts';
import { invalidWorkspace } from '../places.ts';

const LINES_SHOWN = 15;

export interface SetupDependencies {
  config: LiveConfig;
  supervisor: Supervisor;
  sandbox: Sandbox;
  openDoor: OpenDoor;
  clock: Clock;
}

interface Setup {
  script: string;
  thread: Thread;
  agent: AgentConfig;
  /** The top of the worktree. */
  root: string;
}

/** Runs an agent's `worktree_setup`, as confined as the agent will be. */
export async function runSetup(setup: Setup, signal: AbortSignal, deps: SetupDependencies) {
  const { thread, agent } = setup;
  const child = await start(setup, deps).catch((error) => {
    if (error instanceof SandboxRefusal) throw new RunFailure('sandbox_unavailable', error.message);
    throw invalidWorkspace(
      `The worktree's setup could not start in ${thread.workspace_dir}: ${messageOf(error)}`,
    );
  });
  child.stdin.end();
  child.stdout.resume();

  const limitMs = agent.timeout_seconds * 1000;
  let overrun: string | undefined;
  const stop = () => void child.stop();
  const cancelTimeout = deps.clock.after(limitMs, () => {
    overrun = `did not finish in ${formatDuration(limitMs)}`;
    stop();
  });
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  const exit = await child.exited;
  cancelTimeout();
  signal.removeEventListener('abort', stop);

  signal.throwIfAborted();
  if (exit.code === 0 && !overrun) return;
  const output = stripVTControlCharacters(child.stderrTail)
    .split('\n')
    .slice(-LINES_SHOWN)
    .join('\n');
  throw invalidWorkspace(
    `The worktree's setup ${overrun ?? describeExit(exit)}${output ? `:\n${output}` : '.'}\n` +
      `Correct agents.${thread.agent_id}.worktree_setup, or what it needs. The next message runs it again.`,
  );
}

async function start(
  { script, thread, agent, root }: Setup,
  deps: SetupDependencies,
): Promise<Child> {
  const { config, supervisor, sandbox, openDoor } = deps;
  const { thread_id: threadId, workspace_dir: cwd } = thread;
  // A child keeps the end of its stderr, and many programs explain a failure on stdout.
  const program = { command: '/bin/sh', args: ['-c', `exec >&2\n${script}`], cwd };
  const own = {
    PWD: cwd,
    GARYX_THREAD_ID: threadId,
    GARYX_REPOSITORY: thread.worktree?.repository ?? '',
  };
  if (!agent.sandbox) {
    const env = { ...config.agentEnvironment('command'), ...agent.env, ...own };
    return supervisor.spawn({ ...program, env });
  }

  // The agent's `env` stays out, since it may hold the key of its model.
  const settings = agent.sandbox;
  const key = sandboxOf(config.current, thread)?.key ?? 'gateway.sandbox';
  const door = await openDoor({ key, rules: () => settings, threadId });
  return sandbox.spawn({ ...program, env: own }, { settings, key, workspace: root, door });
}
