// The commands that start, list and choose threads.
import { oneLine } from '../../base/text.ts';
import type { CommandReply } from '../../protocol/commands.ts';
import { shortId } from '../../protocol/ids.ts';
import type { Thread } from '../../protocol/threads.ts';
import { stateOf } from '../../protocol/words/outcomes.ts';
import type { Store } from '../journal/store.ts';
import { requireThread } from '../runs/queue.ts';
import type { Message } from '../runs/runs.ts';
import { choose, type Handler, LISTED, misuse } from './call.ts';
import { agentWithin, isInBounds, requireFolder, requireUsable } from './standing.ts';

const SEARCHED = 10_000;
const TITLE_LENGTH = 120;

export const THREAD_HANDLERS = {
  async newthread({ thread, args, message }, { threads }) {
    // A phone's keyboard turns two hyphens into a dash.
    const folder = args.replace(/(^|\s+)(--|[–—])worktree(?=\s|$)/, '').trim();
    const worktree = folder !== args;
    const bounds = message.standing?.bounds;
    if (bounds && worktree) throw misuse('Only an owner can start a thread in a worktree.');
    if (bounds && folder) await requireFolder(bounds, folder);
    const sameFolder = thread.workspace_kind === 'folder' ? thread.workspace_dir : undefined;
    const mustLeave = bounds && !(sameFolder && (await isInBounds(bounds, sameFolder)));
    const sameRepository = worktree ? thread.worktree?.repository : undefined;
    const workspace_dir = folder || (mustLeave ? bounds.home : (sameRepository ?? sameFolder));
    const node_id = (workspace_dir && thread.node_id) || undefined;
    const agent_id = agentWithin(bounds, thread.agent_id);
    // Else this would be a way to run the thread's agent in its folder, outside its sandbox.
    const request = { agent_id, sandboxed: thread.sandboxed, workspace_dir, worktree, node_id };
    return threads.createWith(request, async (tx, threadId) => {
      if (message.replyTo) await tx.bindings.bind(message.replyTo, threadId, message.sender);
      return moveTo(await requireThread(tx, threadId));
    });
  },

  async threads({ thread, message }, { store }) {
    const threads =
      (await ownThreads(message, '', store)) ??
      (await store.threads.list({ limit: LISTED, order: 'activity' })).threads;
    const mark = (other: Thread) => (other.thread_id === thread.thread_id ? ' (this one)' : '');
    const lines = threads.map((other) => describeThread(other) + mark(other));
    return lines.join('\n') || 'You have started no thread. /newthread starts one.';
  },

  async bindthread({ args, message }, { store, journal }) {
    if (!args) throw misuse('Give the id of a thread. /threads lists them.');
    const idPrefix = `thread::${args.replace('thread::', '')}`;
    const matches =
      (await ownThreads(message, idPrefix, store)) ??
      (await store.threads.list({ id_prefix: idPrefix, limit: LISTED })).threads;
    const chosen = choose(matches, 'thread', args, (match) => match.thread_id, describeThread);
    const { replyTo, standing } = message;
    await requireUsable(standing, chosen);
    if (replyTo) await journal.commit((tx) => tx.bindings.bind(replyTo, chosen.thread_id, null));
    return moveTo(chosen);
  },
} satisfies Record<string, Handler>;

export function describeThread(thread: Thread): string {
  const { thread_id, title, agent_id } = thread;
  return `${shortId(thread_id)} ${oneLine(title ?? 'Untitled', TITLE_LENGTH)} (${agent_id}, ${stateOf(thread)})`;
}

/** The sender's own threads, newest first. Undefined for a sender who may see every thread. */
async function ownThreads(message: Message, idPrefix: string, store: Store) {
  const { ownThreadsOnly, replyTo, sender } = message;
  if (!ownThreadsOnly) return undefined;
  const own =
    replyTo && sender ? await store.bindings.createdBy(replyTo.account, sender, SEARCHED) : [];
  const ids = own.filter((id) => id.startsWith(idPrefix)).slice(0, LISTED);
  return (await Promise.all(ids.map((id) => store.threads.get(id)))).flatMap((one) => one ?? []);
}

function moveTo(thread: Thread): CommandReply {
  const reply = `Now on ${describeThread(thread)}\nWorkspace: ${thread.workspace_dir}`;
  return { reply, thread_id: thread.thread_id };
}
