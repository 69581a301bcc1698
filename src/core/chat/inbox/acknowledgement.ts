// A message that gets no run of its own at once would look lost, so its sender is given a sign.

import type { ChatAddress, Run } from '../../../protocol/runs.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Content, Mark } from '../../journal/tables/chats.ts';
import { enqueue, plain, quiet } from '../outbox/outbox.ts';

const IN_WORDS: Record<Mark, string> = {
  queued: 'Queued. It starts when the runs before it have ended.',
  joined: 'Added to the running run.',
};

const NOT_STEERED =
  'This could not join the running run, so it is queued. Only your own run can be steered, on an ' +
  'agent that allows it. /stop ends that run now.';

/** For a message or a bot that cannot have a reaction. */
export function inWords(mark: Mark): Content {
  return quiet(IN_WORDS[mark]);
}

export async function acknowledge(
  tx: Transaction,
  run: Run,
  { to, messageId, wasToSteer }: { to: ChatAddress; messageId?: string; wasToSteer: boolean },
): Promise<void> {
  const mark = await markOf(tx, run);
  if (!mark) return;
  const sign: Content = messageId
    ? { kind: 'reaction', message_id: messageId, mark }
    : inWords(mark);
  await enqueue(tx, to, wasToSteer && mark === 'queued' ? plain(NOT_STEERED) : sign);
}

/** What has become of a run that was just submitted. Undefined if it has the thread to itself. */
async function markOf(tx: Transaction, run: Run): Promise<Mark | undefined> {
  if (run.joined_run_id) return 'joined';
  if (run.status !== 'queued') return undefined;
  const first =
    (await tx.runs.runningOn(run.thread_id)) ?? (await tx.runs.nextQueued(run.thread_id));
  return first?.run_id === run.run_id ? undefined : 'queued';
}
