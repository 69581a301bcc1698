// The part of format 2 that lets one ask what happened: runs across threads, and last outcomes.
import { sql } from 'kysely';
import { type Db, first, rowsOf } from '../rows.ts';

type Ended = {
  run_id: string;
  thread_id: string;
  status: string;
  result: string;
  ended_at: string;
};

const STATEMENTS = [
  `alter table runs add column origin text not null default 'message'`,
  ...['followup', 'automation'].map(
    (origin) => `update runs set origin = '${origin}' where request like '{"origin":"${origin}"%'`,
  ),
  'create index runs_by_kind on runs (status, origin, position, ended_at)',
  'create index runs_by_agent on runs (agent_id, status, origin, position, ended_at)',
  'create index runs_by_end on runs (ended_at, position) where ended_at is not null',
  `alter table threads add column last_run text not null default 'null'`,
  'alter table threads add column activity bigint not null default 0',
  `update threads set activity = ranked.place
    from (select position, row_number() over (order by updated_at, position) as place from threads)
    as ranked where ranked.position = threads.position`,
  'create index threads_by_activity on threads (activity)',
  `create index followups_parked on followups (thread_id)
    where woken_run_id is null and kind <> 'scheduled'`,
  `create table repeats (key text primary key, subject text, folded_until text not null,
    repeat text not null)`,
  'create index repeats_by_end on repeats (folded_until)',
];

const ENDED = sql`select run_id, thread_id, status, result, ended_at from runs
  where ended_at is not null and (started_at is not null or status = 'failed')`;

export async function addOutcomes(db: Db): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
  await noteLastRuns(db);
  await noteLastOutcomes(db);
}

async function noteLastRuns(db: Db): Promise<void> {
  const threads = sql`select position, thread_id from threads where last_seq > 0`;
  for await (const { position, thread_id } of rowsOf<{ thread_id: string }>(db, threads)) {
    const newest = sql`${ENDED} and thread_id = ${thread_id} order by position desc limit 1`;
    const run = await first<Ended>(db, newest);
    if (!run) continue;
    const { run_id, status, result } = run;
    const last = JSON.stringify({ run_id, status, error: JSON.parse(result).error });
    await sql`update threads set last_run = ${last} where position = ${position}`.execute(db);
  }
}

async function noteLastOutcomes(db: Db): Promise<void> {
  const automations = sql`select position, automation from automations where true`;
  for await (const row of rowsOf<{ automation: string }>(db, automations)) {
    const automation = JSON.parse(row.automation);
    const run = await first<Ended>(db, sql`${ENDED} and run_id = ${automation.last_run_id}`);
    if (!run) continue;
    const { run_id, thread_id, status, result, ended_at: at } = run;
    const sequel = await first<{ scheduled_for: string }>(
      db,
      sql`select scheduled_for from followups where run_id = ${run_id} and kind <> 'scheduled'`,
    );
    const { error } = JSON.parse(result);
    const continues_at = sequel?.scheduled_for ?? null;
    const last_outcome = { at, status, error, thread_id, run_id, continues_at };
    await sql`update automations set automation = ${JSON.stringify({ ...automation, last_outcome })}
      where position = ${row.position}`.execute(db);
  }
}
