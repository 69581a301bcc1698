import type { Command } from 'commander';
import type { GaryxClient, Thread } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { resolveThreadId } from './ids.ts';
import { folderForGateway } from './options.ts';

export interface NewThreadFlags {
  agentId?: string;
  model?: string;
  effort?: string;
  title?: string;
  workspaceDir?: string;
  worktree?: boolean;
  node?: string;
}

export const AGENT_FLAGS = '--agent, --agent-id <id>';

export function withNewThreadOptions(command: Command): Command {
  return command
    .option(AGENT_FLAGS, "the new thread's agent, in place of the default one")
    .option('--model <model>', "the new thread's model, in place of its agent's")
    .option('--effort <level>', 'how hard its model thinks, such as low or high')
    .option('--title <title>', "the new thread's title")
    .option('--workspace-dir <path>', 'the folder that the agent works in')
    .option('--worktree', 'work in a new git worktree of --workspace-dir, or of this folder')
    .option('--node <node>', 'in a team, the node to run it on');
}

/** A model or an effort as the API takes it, where null stands for the agent's own. */
export function choiceOrDefault(flag: string | undefined): string | null | undefined {
  return flag === 'default' ? null : flag;
}

export function createThread(client: GaryxClient, flags: NewThreadFlags): Promise<Thread> {
  const folder = flags.workspaceDir ?? (flags.worktree ? '.' : undefined);
  return client.threads.create({
    agent_id: flags.agentId,
    model: choiceOrDefault(flags.model) ?? undefined,
    effort: choiceOrDefault(flags.effort) ?? undefined,
    title: flags.title,
    workspace_dir: folder && folderForGateway(folder),
    worktree: flags.worktree,
    node_id: flags.node,
  });
}

/** The thread that `target` names, or a new one if it is `new`. */
export async function findOrCreateThread(
  client: GaryxClient,
  target: string,
  flags: NewThreadFlags,
): Promise<Thread> {
  if (target === 'new') return createThread(client, flags);
  const { agentId, model, effort, title, workspaceDir, worktree, node } = flags;
  if (agentId || model || effort || title || workspaceDir || worktree || node) {
    throw new GaryxError(
      'invalid_request',
      '--agent, --model, --effort, --title, --workspace-dir, --worktree and --node are for a new thread. Give `new` in place of the id, or see `garyx thread update --help`.',
    );
  }
  return client.threads.get(await resolveThreadId(client, target));
}
