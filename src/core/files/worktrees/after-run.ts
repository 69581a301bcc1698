// What follows a run in a worktree: a private clone's branch is brought home, and an automation's
// worktree is removed if it is unchanged. `worktree_due` stays set until both have been tried.
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../base/errors.ts';
import type { Logger } from '../../../base/logger.ts';
import type { Sessions } from '../../agents/sessions.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { StoredWorktree } from '../../journal/tables/threads.ts';
import type { Upstreams } from '../../tools/upstreams.ts';
import type { WorktreeFolder } from './folder.ts';

export interface AfterRunDependencies {
  store: Store;
  journal: Journal;
  sessions: Sessions;
  upstreams: Upstreams;
  log: Logger;
}

/** With no `runId`, it leaves a thread that is running to that run's end. */
export async function tidyAfterRun(
  folder: WorktreeFolder,
  runId: string | null,
  deps: AfterRunDependencies,
): Promise<void> {
  const { store, journal, log } = deps;
  const { threadId } = folder;
  const thread = await store.threads.get(threadId);
  if (!thread?.worktree || !thread.worktree_due) return;
  if (!runId && thread.status === 'running') return;

  let { worktree } = thread;
  if (worktree.private_clone && worktree.state !== 'absent') {
    worktree = await bringHome(folder, worktree, runId, deps);
  }
  if (worktree.is_disposable) {
    await removeIfUnchanged(folder, worktree, deps).catch((err) =>
      log.warn({ err, thread_id: threadId }, "An automation's worktree could not be cleaned up"),
    );
  }
  await journal.commit((tx) => tx.threads.update(threadId, { worktree_due: false }));
}

async function bringHome(
  folder: WorktreeFolder,
  before: StoredWorktree,
  runId: string | null,
  { journal }: AfterRunDependencies,
): Promise<StoredWorktree> {
  const { threadId, root } = folder;
  const whyNot = (error: unknown) =>
    `The branch ${before.branch} was not brought home to ${before.repository}: ${messageOf(error)}\n` +
    `Its commits are in ${root}, and the next run tries again.`;
  const { news, ...tips } = await folder
    .clone(before)
    .bringHome()
    .catch((error) => ({ news: [whyNot(error)] }));
  const worktree = { ...before, ...tips };
  if (!isDeepStrictEqual(worktree, before)) {
    await journal.commit((tx) => tx.threads.update(threadId, { worktree }));
  }
  for (const message of news) journal.notice({ threadId, runId }, 'branch_not_home', message);
  return worktree;
}

async function removeIfUnchanged(
  folder: WorktreeFolder,
  worktree: StoredWorktree,
  { store, journal, sessions, upstreams }: AfterRunDependencies,
): Promise<void> {
  const { threadId } = folder;
  if (worktree.state !== 'absent') {
    const awaited = [store.runs.countQueued(threadId), store.followups.countPending(threadId)];
    if ((await Promise.all(awaited)).some((count) => count > 0)) return;
    const checkout = folder.checkout(worktree);
    if (!(await checkout.isUnchanged())) return;
    await Promise.all([
      sessions.close(threadId, "the automation's unchanged worktree was removed"),
      upstreams.releaseThread(threadId),
    ]);
    // What the agent had left running may have written something as it ended.
    if (!(await checkout.isUnchanged())) return;
    const absent = { ...worktree, state: 'absent' } as const;
    await journal.commit((tx) => tx.threads.update(threadId, { worktree: absent }));
  }
  await folder.erase(worktree);
}
