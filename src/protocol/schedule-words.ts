import { formatDuration } from '../base/text.ts';
import type { Schedule, Trigger } from './automations.ts';
import { qualifiedName } from './tool-names.ts';

/** As the terminal and the console both say it. */
export function describeTrigger(schedule: Extract<Schedule, { kind: Trigger }>): string {
  if (schedule.kind === 'watch') {
    const pause = formatDuration(schedule.every_seconds * 1000);
    return `when ${qualifiedName(schedule)} changes, polled every ${pause}`;
  }
  const conditions = Object.entries(schedule.when ?? {}).map(
    ([field, wanted]) => `${field} is ${[wanted].flat().join(' or ')}`,
  );
  return conditions.length > 0 ? `on a webhook, if ${conditions.join(' and ')}` : 'on a webhook';
}
