import type { Clock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import { formatDuration, oneLine } from '../../base/text.ts';
import type { CommandReply } from '../../protocol/commands.ts';
import type { Followup } from '../../protocol/followups.ts';
import { shortId } from '../../protocol/ids.ts';
import type { OwnCommand } from '../../protocol/offers.ts';
import { listAll } from '../../protocol/pages.ts';
import type { BuiltInCommand } from '../../protocol/slash-commands.ts';
import type { Thread } from '../../protocol/threads.ts';
import { causeOf, stateOf } from '../../protocol/words/outcomes.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import { describeWorktree } from '../../protocol/words/worktrees.ts';
import type { Store } from '../journal/store.ts';
import { requireThread } from '../runs/queue.ts';
import type { Message } from '../runs/runs.ts';
import { APPROVAL_HANDLERS, withId } from './approvals.ts';
import { type CommandDependencies, choose, type Handler, LISTED, misuse } from './call.ts';
import { CHANGE_HANDLERS } from './changes.ts';
import { MODEL_HANDLERS } from './models.ts';
import { agentWithin, isWithin, problemWith, requireFolder, requireUsable } from './standing.ts';

const OWN_LISTED = 50;
const PROBLEM_LENGTH = 300;
const SEARCHED = 10_000;
const SUMMARY_LENGTH = 120;

export const HANDLERS: Record<Exclude<BuiltInCommand, 'compact'>, Handler> = {
  async help({ thread, catalogue, message: { standing } }, { offers }) {
    // It answers on any thread, but starts a CLI only where the sender could.
    const isBarred = standing?.bounds && (await problemWith(standing.bounds, thread));
    const ofAgent = isBarred
      ? []
      : await offers.of(thread).then(
          ({ commands }) => ownCommandLines(thread, commands, catalogue),
          (error) => ['', oneLine(messageOf(error), PROBLEM_LENGTH)],
        );
    return [...catalogue.map(commandLine), ...ofAgent].join('\n');
  },

  async status({ thread }, { store }) {
    const { thread_id, last_run } = thread;
    const pending = { thread_id, status: 'pending', order: 'oldest', limit: LISTED } as const;
    const { approvals } = await store.approvals.list(pending);
    return [
      `Thread: ${describeThread(thread)}`,
      ...(last_run?.error ? [`Last run: ${causeOf(last_run.error)}`] : []),
      ...(thread.model ? [`Model: ${thread.model}`] : []),
      ...(thread.effort ? [`Effort: ${thread.effort}`] : []),
      `Workspace: ${thread.workspace_dir}`,
      ...(thread.worktree ? [`Branch: ${describeWorktree(thread.worktree)}`] : []),
      `Queued runs: ${await store.runs.countQueued(thread_id)}`,
      `Pending follow-ups: ${await store.followups.countPending(thread_id)}`,
      ...approvals.map(
        (approval) =>
          `Waiting for ${approval.questions ? 'an answer' : 'approval'}: ${withId(approval)}`,
      ),
    ].join('\n');
  },

  async stop({ thread, args }, { runs, store }) {
    const all = args.toLowerCase() === 'all';
    const queued = all ? 0 : await store.runs.countQueued(thread.thread_id);
    const { length } = await runs.interrupt(thread.thread_id, { all });
    const stopped = length === 0 ? 'Nothing was running.' : `Stopped ${count(length, 'run')}.`;
    if (queued === 0) return stopped;
    return `${stopped} ${count(queued, 'queued message')} will still run; /stop all drops them.`;
  },

  /** With text it is a message, and does not get here. */
  async steer() {
    return 'Write the correction after it, as in: /steer use the staging database';
  },

  async newthread({ thread, args, message }, { threads }) {
    // A phone's keyboard turns two hyphens into a dash.
    const folder = args.replace(/(^|\s+)(--|[–—])worktree(?=\s|$)/, '').trim();
    const worktree = folder !== args;
    const bounds = message.standing?.bounds;
    if (bounds && worktree) throw misuse('Only an owner can start a thread in a worktree.');
    if (bounds && folder) await requireFolder(bounds, folder);
    const sameFolder = thread.workspace_kind === 'folder' ? thread.workspace_dir : undefined;
    const mustLeave = bounds && !(sameFolder && (await isWithin(bounds, sameFolder)));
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

  async agent({ thread, args }, { threads, agents }) {
    if (args) {
      const { sandboxed } = await threads.update(thread.thread_id, { agent_id: args });
      return `${args} takes over from the next run${sandboxed ? ", in this thread's sandbox" : ''}.`;
    }
    const installed = agents.status().filter((agent) => agent.installed);
    return `This thread's agent is ${thread.agent_id}. Installed: ${installed.map((agent) => agent.agent_id).join(', ')}.`;
  },

  async followups({ thread }, deps) {
    const pending = await pendingFollowups(thread, deps);
    const lines = pending
      .slice(0, LISTED)
      .map((followup) => describeFollowup(followup, deps.clock));
    if (pending.length > LISTED) lines.push(`…and ${pending.length - LISTED} more.`);
    return lines.join('\n') || 'No follow-up is pending.';
  },

  async cancel({ thread, args }, deps) {
    const describe = (followup: Followup) => describeFollowup(followup, deps.clock);
    const pending = await pendingFollowups(thread, deps);
    const chosen = choose(pending, 'pending follow-up', args, (one) => one.schedule_id, describe);
    await deps.followups.cancel(chosen.schedule_id);
    return `Cancelled: ${describe(chosen)}`;
  },

  ...APPROVAL_HANDLERS,
  ...CHANGE_HANDLERS,
  ...MODEL_HANDLERS,
};

function commandLine({ name, arguments: form, description }: OwnCommand): string {
  return [`/${name} ${form}`.trim(), description].filter(Boolean).join(' - ');
}

function ownCommandLines({ agent_id }: Thread, offered: OwnCommand[], taken: OwnCommand[]) {
  const own = offered.filter(({ name }) => !taken.some((one) => one.name === name));
  if (own.length === 0) return [];
  const lines = ['', `Of ${agent_id}:`, ...own.slice(0, OWN_LISTED).map(commandLine)];
  return own.length > OWN_LISTED ? [...lines, `…and ${own.length - OWN_LISTED} more.`] : lines;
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

function pendingFollowups({ thread_id }: Thread, { store }: CommandDependencies) {
  return listAll(
    (query) => store.followups.listPending({ ...query, thread_id }),
    (page) => page.followups,
  );
}

function moveTo(thread: Thread): CommandReply {
  const reply = `Now on ${describeThread(thread)}\nWorkspace: ${thread.workspace_dir}`;
  return { reply, thread_id: thread.thread_id };
}

function describeThread(thread: Thread): string {
  const { thread_id, title, agent_id } = thread;
  return `${shortId(thread_id)} ${oneLine(title ?? 'Untitled', SUMMARY_LENGTH)} (${agent_id}, ${stateOf(thread)})`;
}

function describeFollowup(followup: Followup, clock: Clock): string {
  const { schedule_id, scheduled_for, watch, reason, prompt } = followup;
  const wait = formatDuration(Date.parse(scheduled_for) - clock.now());
  const when = watch ? `watching ${qualifiedName(watch)} for up to ${wait}` : `in ${wait}`;
  return `${shortId(schedule_id)} ${when}: ${oneLine(reason ?? prompt, SUMMARY_LENGTH)}`;
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
