// The first release hid secrets in an event's keys and enums too. With a password such as
// "automation", what it stored is no longer an event, and would fail the page that it is on.
import { REDACTED } from '../../base/redactor/markers.ts';
import { truncate } from '../../base/text.ts';
import { ThreadEvent } from '../../protocol/events.ts';
import type { RunRequest } from '../../protocol/runs.ts';
import { type Database, fromJson } from '../schema.ts';

const REMAINS_LENGTH = 4096;

interface Row {
  thread_id: string;
  seq: number;
  event: string;
}

/** A damaged event is made again from its run if it can be, and otherwise reads as a notice. */
export async function readEvent(
  db: Database,
  { thread_id, seq, event }: Row,
): Promise<ThreadEvent> {
  const stored = fromJson<ThreadEvent>(event);
  if (!event.includes(REDACTED) || ThreadEvent.safeParse(stored).success) return stored;

  const place = { thread_id, seq, at: stored.at, run_id: stored.run_id };
  const run = await db
    .selectFrom('runs')
    .select('request')
    .where('run_id', '=', stored.run_id)
    .where('queued_seq', '=', seq)
    .executeTakeFirst();
  if (run) return { ...place, type: 'run_queued', ...fromJson<RunRequest>(run.request) };

  const remains = truncate(event, REMAINS_LENGTH);
  const message = `An earlier release damaged this event when it hid a secret. What is left: ${remains}`;
  return { ...place, type: 'notice', code: 'damaged_event', message };
}
