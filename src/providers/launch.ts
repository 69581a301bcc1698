import { mkdir } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import { messageOf, systemCodeOf } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import type { AgentConfig } from '../config/schema/agents.ts';
import { RunFailure, type SessionSpec } from '../core/agents/provider.ts';
import {
  type Confined,
  type OpenDoor,
  type Sandbox,
  SandboxRefusal,
} from '../core/agents/sandbox.ts';
import type { Child } from '../process/child.ts';
import type { Supervisor } from '../process/supervisor.ts';

/** What the gateway lends to every provider. */
export interface ProviderContext {
  supervisor: Supervisor;
  sandbox: Sandbox;
  openDoor: OpenDoor;
  log: Logger;
  version: string;
}

export interface Launch {
  args: readonly string[];
  /** Added to the session's environment. */
  env: Record<string, string>;
}

/** Starts the agent's program in its workspace. `install` is the command that would install it. */
export async function launch(
  context: ProviderContext,
  spec: SessionSpec,
  how: Launch,
  install?: string,
): Promise<Child | Confined> {
  const { agent, agentId } = spec;
  const { command } = agent;
  try {
    return await start(context, spec, how);
  } catch (error) {
    if (error instanceof RunFailure) throw error;
    if (error instanceof SandboxRefusal) throw new RunFailure('sandbox_unavailable', error.message);
    const setting = `agents.${agentId}.command`;
    switch (systemCodeOf(error)) {
      case 'ENOENT':
        throw new RunFailure(
          'not_installed',
          `\`${command}\` was not found.\nInstall it${install ? ` with \`${install}\`` : ''}, or set ${setting} to its full path.`,
        );
      case 'EACCES':
        throw new RunFailure(
          'not_installed',
          `\`${command}\` is not executable.\nRun \`chmod +x\` on it, or correct ${setting}.`,
        );
      default:
        throw new RunFailure(
          'crashed',
          `\`${command}\` could not be started: ${messageOf(error)}.\nCheck agents.${agentId} in the config.`,
        );
    }
  }
}

async function start(
  { supervisor, sandbox, openDoor }: ProviderContext,
  spec: SessionSpec,
  { args, env }: Launch,
): Promise<Child | Confined> {
  const { agent, agentId, threadId, workspaceDir, sandboxKey: key = 'sandbox' } = spec;
  const program = { command: agent.command, args, cwd: workspaceDir };
  if (!agent.sandbox) return supervisor.spawn({ ...program, env: { ...spec.env, ...env } });

  const settings = agent.sandbox;
  // A folder that is made later would not appear inside.
  await mkdir(spec.attachmentsDir, { recursive: true, mode: 0o700 });
  const own = { ...agent.env, GARYX_THREAD_ID: threadId, GARYX_AGENT_ID: agentId, ...env };
  return sandbox.spawn(
    { ...program, env: own },
    {
      settings,
      key,
      workspace: workspaceDir,
      read: [spec.scratchDir, spec.attachmentsDir],
      session: spec,
      door: await openDoor({ key, rules: () => settings, threadId, cli: spec }),
    },
  );
}

/** Every CLI that takes its model as an argument spells it this way. */
export function modelArgs({ model }: AgentConfig): string[] {
  return model ? [`--model=${model}`] : [];
}

const STDERR_LINES_SHOWN = 10;

/** The last lines of a child's stderr, as the end of a sentence about how it exited. */
export function lastWords(child: Child): string {
  const lines = stripVTControlCharacters(child.stderrTail)
    .split('\n')
    .slice(-STDERR_LINES_SHOWN)
    .join('\n');
  return lines ? `:\n${lines}` : '.';
}
