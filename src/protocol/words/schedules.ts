import { formatDuration } from '../../base/text.ts';
import type { Schedule, Trigger } from '../automations.ts';
import { describeConditions } from './rules.ts';
import { qualifiedName } from './tool-names.ts';

export function isTrigger(schedule: Schedule): schedule is Extract<Schedule, { kind: Trigger }> {
  return schedule.kind === 'webhook' || schedule.kind === 'watch';
}

/** What starts an automation, in the words that the terminal and the console share. */
export function describeTrigger(schedule: Extract<Schedule, { kind: Trigger }>): string {
  if (schedule.kind === 'watch') {
    const pause = formatDuration(schedule.every_seconds * 1000);
    return `when ${qualifiedName(schedule)} changes, polled every ${pause}`;
  }
  const conditions = describeConditions(schedule.when ?? {});
  return conditions ? `on a webhook, if ${conditions}` : 'on a webhook';
}
