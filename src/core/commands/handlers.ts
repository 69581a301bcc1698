// Every built-in command's handler. Those that belong to a group are in that group's file.
import { messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { OwnCommand } from '../../protocol/offers.ts';
import type { BuiltInCommand } from '../../protocol/slash-commands.ts';
import type { Thread } from '../../protocol/threads.ts';
import { causeOf } from '../../protocol/words/outcomes.ts';
import { describeWorktree } from '../../protocol/words/worktrees.ts';
import { APPROVAL_HANDLERS, withId } from './approvals.ts';
import { type Handler, LISTED, linesOf } from './call.ts';
import { CHANGE_HANDLERS } from './changes.ts';
import { FOLLOWUP_HANDLERS } from './followups.ts';
import { MODEL_HANDLERS } from './models.ts';
import { whyBarred } from './standing.ts';
import { describeThread, THREAD_HANDLERS } from './threads.ts';

const OWN_LISTED = 50;
const PROBLEM_LENGTH = 300;

export const HANDLERS: Record<Exclude<BuiltInCommand, 'compact'>, Handler> = {
  async help({ thread, catalogue, message: { standing } }, { offers }) {
    // It answers on any thread, but starts a CLI only where the sender could.
    const ofAgent = (await whyBarred(standing, thread))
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

  async agent({ thread, args }, { threads, agents }) {
    if (args) {
      const { sandboxed } = await threads.update(thread.thread_id, { agent_id: args });
      return `${args} takes over from the next run${sandboxed ? ", in this thread's sandbox" : ''}.`;
    }
    const installed = agents.status().filter((agent) => agent.installed);
    return `This thread's agent is ${thread.agent_id}. Installed: ${installed.map((agent) => agent.agent_id).join(', ')}.`;
  },

  ...THREAD_HANDLERS,
  ...FOLLOWUP_HANDLERS,
  ...APPROVAL_HANDLERS,
  ...CHANGE_HANDLERS,
  ...MODEL_HANDLERS,
};

function commandLine({ name, arguments: form, description }: OwnCommand): string {
  return [`/${name} ${form}`.trim(), description].filter(Boolean).join(' - ');
}

function ownCommandLines({ agent_id }: Thread, offered: OwnCommand[], taken: OwnCommand[]) {
  const own = offered.filter(({ name }) => !taken.some((one) => one.name === name));
  return own.length > 0 ? ['', `Of ${agent_id}:`, ...linesOf(own, commandLine, OWN_LISTED)] : [];
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
