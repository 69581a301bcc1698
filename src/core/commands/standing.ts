// What a chat's member may not do. The limits are on the thread and not on each command, so they
// hold for a command that is added later, and however the message came to the thread.
import { realpath } from 'node:fs/promises';
import { isAbsolute, resolve } from 'node:path';
import { isWithin } from '../../process/paths.ts';
import type { Approval } from '../../protocol/approvals.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Bounds, Standing } from '../runs/runs.ts';

/** These do nothing with the chat's thread, or check for themselves. */
const FROM_ANY_THREAD = ['help', 'threads', 'newthread', 'bindthread', 'approve', 'deny', 'answer'];

export function actsOnThread(command: string): boolean {
  return !FROM_ANY_THREAD.includes(command);
}

/** A question is for whoever is there. Without a standing, the sender has a token of the API. */
export function requireApprover(standing: Standing | undefined, approval: Approval): void {
  if (approval.questions || standing?.mayApprove !== false) return;
  throw forbidden('Only an owner or approver can answer this request. /stop ends the run.');
}

/** Refuses a message or a command that would take a member out of their bounds. */
export async function requireAllowed(
  standing: Standing | undefined,
  thread: Thread,
  command?: { name: string; args: string },
): Promise<void> {
  if (!standing?.bounds || (command && !actsOnThread(command.name))) return;
  await requireUsable(standing, thread);
  if (!command?.args) return;
  if (command.name === 'agent') requireAgent(standing.bounds, command.args);
  if (['model', 'effort'].includes(command.name)) {
    throw forbidden(`Only an owner can change the ${command.name}, which sets what a run costs.`);
  }
}

export async function requireUsable(standing: Standing | undefined, thread: Thread): Promise<void> {
  const problem = await whyBarred(standing, thread);
  if (problem) {
    throw forbidden(`Nothing was done. ${problem} /newthread starts one that you can use.`);
  }
}

/** Why the sender may not use the thread, if they may not. */
export async function whyBarred(
  standing: Standing | undefined,
  thread: Thread,
): Promise<string | undefined> {
  const bounds = standing?.bounds;
  if (!bounds) return undefined;
  const { agent_id, workspace_kind, workspace_dir, worktree } = thread;
  if (!bounds.agents.includes(agent_id)) {
    return `The thread's agent, ${agent_id}, is not among the account's member_agents.`;
  }
  const folder = worktree?.repository ?? workspace_dir;
  if (workspace_kind === 'private' || (await isInBounds(bounds, folder))) return undefined;
  return "The thread works outside the account's workspace_dir, where only owners may.";
}

export async function requireFolder(bounds: Bounds, folder: string): Promise<void> {
  if (await isInBounds(bounds, folder)) return;
  throw forbidden(
    bounds.folders.length > 0
      ? `A member can work only in ${bounds.folders.join(' or ')}, or in an existing folder inside it.`
      : 'Only an owner can choose a folder, as this account has no workspace_dir.',
  );
}

/** The agent of a member's new thread: the one that it would have had, if they may use it. */
export function agentWithin(bounds: Bounds | undefined, wanted: string | undefined) {
  return !bounds || (wanted && bounds.agents.includes(wanted)) ? wanted : bounds.agents[0];
}

function requireAgent({ agents }: Bounds, agentId: string): void {
  if (!agents.includes(agentId)) throw forbidden(`A member can use only: ${agents.join(', ')}.`);
}

/** Links are followed. A folder that this machine cannot see must be the account's very own. */
export async function isInBounds({ folders }: Bounds, path: string): Promise<boolean> {
  if (folders.includes(path)) return true;
  // As a workspace is made: `..` is taken out before any link is followed.
  const real = isAbsolute(path) && (await realpath(resolve(path)).catch(() => undefined));
  const roots = await Promise.all(folders.map((folder) => realpath(folder).catch(() => folder)));
  return !!real && roots.some((root) => isWithin(real, root));
}

function forbidden(message: string): GaryxError {
  return new GaryxError('forbidden', message);
}
