// The commands that list and cancel a thread's follow-ups.
import type { Clock } from '../../base/clock.ts';
import { formatDuration, oneLine } from '../../base/text.ts';
import type { Followup } from '../../protocol/followups.ts';
import { shortId } from '../../protocol/ids.ts';
import { listAll } from '../../protocol/pages.ts';
import type { Thread } from '../../protocol/threads.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import { type CommandDependencies, choose, type Handler, linesOf } from './call.ts';

const SUMMARY_LENGTH = 120;

export const FOLLOWUP_HANDLERS = {
  async followups({ thread }, deps) {
    const pending = await pendingFollowups(thread, deps);
    const lines = linesOf(pending, (followup) => describeFollowup(followup, deps.clock));
    return lines.join('\n') || 'No follow-up is pending.';
  },

  async cancel({ thread, args }, deps) {
    const describe = (followup: Followup) => describeFollowup(followup, deps.clock);
    const pending = await pendingFollowups(thread, deps);
    const chosen = choose(pending, 'pending follow-up', args, (one) => one.schedule_id, describe);
    await deps.followups.cancel(chosen.schedule_id);
    return `Cancelled: ${describe(chosen)}`;
  },
} satisfies Record<string, Handler>;

function pendingFollowups({ thread_id }: Thread, { store }: CommandDependencies) {
  return listAll(
    (query) => store.followups.listPending({ ...query, thread_id }),
    (page) => page.followups,
  );
}

function describeFollowup(followup: Followup, clock: Clock): string {
  const { schedule_id, scheduled_for, watch, reason, prompt } = followup;
  const wait = formatDuration(Date.parse(scheduled_for) - clock.now());
  const when = watch ? `watching ${qualifiedName(watch)} for up to ${wait}` : `in ${wait}`;
  return `${shortId(schedule_id)} ${when}: ${oneLine(reason ?? prompt, SUMMARY_LENGTH)}`;
}
