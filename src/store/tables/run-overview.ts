// Runs across threads, at a cost that does not grow with the store, whichever filters are given.
//
// An index for each set of filters would tax every run. But there are few statuses and origins, so
// two indexes do: each pair that the filters allow is one range, and the page is the newest of those.
import { type SqlBool, sql } from 'kysely';
import { ORIGIN_NAMES } from '../../protocol/origins.ts';
import { type RunOverviewQuery, RunStatus } from '../../protocol/runs.ts';
import type { Database, Engine } from '../schema.ts';
import { isNotDeleted } from './deletion.ts';
import { idStartsWith } from './paging.ts';
import { waitingFor } from './waiting.ts';

/** A run from before `since` is found unless this many others ended between `since` and its end. */
const LOOKAHEAD = 10_000;

/** The runs of a page, and one more, with what is known of each beyond its own row. */
export async function overviewOf(db: Database, engine: Engine, query: RunOverviewQuery) {
  const continuation = sql`from followups
    where followups.run_id = runs.run_id and kind <> 'scheduled'`;
  const positions = await positionsOf(db, engine, query);
  return db
    .selectFrom('runs')
    .selectAll()
    .select([
      sql<string>`(select title from threads where threads.thread_id = runs.thread_id)`.as('title'),
      waitingFor('runs', ['approval', 'answer']).as('asks_for'),
      sql<string | null>`(select scheduled_for ${continuation})`.as('continues_at'),
      sql<string | null>`(select woken_run_id ${continuation})`.as('continuation_run_id'),
      sql<string | null>`(select snapshot from snapshots
        where snapshots.run_id = runs.run_id)`.as('snapshot'),
    ])
    .where('position', 'in', positions.length > 0 ? positions : [0]);
}

async function positionsOf(db: Database, engine: Engine, query: RunOverviewQuery) {
  const { status, origin, agent_id, id_prefix, cursor, limit } = query;
  const since = query.since && new Date(query.since).toISOString();
  const floor = since && (await firstEndedSince(db, since));

  let runs = db.selectFrom('runs').select('position').where(isNotDeleted('runs'));
  if (agent_id !== undefined) runs = runs.where('agent_id', '=', agent_id);
  if (cursor) runs = runs.where('position', '<', Number(cursor));
  const statuses = status ? [status] : RunStatus.options;
  const origins = origin ? [origin] : ORIGIN_NAMES;

  const rangeOf = (status: RunStatus, origin: string) => {
    const range = runs.where(sql<SqlBool>`status = ${sql.lit(status)} and origin = ${origin}`);
    if (!since || status === 'queued' || status === 'running') return range;
    return range.where(sql<SqlBool>`position >= ${floor} and ended_at >= ${since}`);
  };
  // The start of an id narrows it down more than anything else can.
  const named = (prefix: string) =>
    runs
      .where(idStartsWith('run_id', prefix, engine))
      .where(sql<SqlBool>`status || '' in (${sql.join(statuses)})`)
      .where(sql<SqlBool>`origin || '' in (${sql.join(origins)})`)
      .where(sql<SqlBool>`coalesce(ended_at >= ${since ?? ''}, true)`);
  const ranges = id_prefix
    ? [named(id_prefix)]
    : statuses.flatMap((one) => origins.map((origin) => rangeOf(one, origin)));

  const newest = ranges.map(
    (range) => sql`select position from ${range.orderBy('position', 'desc').limit(limit + 1)} as r`,
  );
  const { rows } = await sql<{ position: number }>`${sql.join(newest, sql` union all `)}
    order by position desc limit ${limit + 1}`.execute(db);
  return rows.map((row) => row.position);
}

/** Where a range can stop. It is null, which no position reaches, if nothing has ended since. */
async function firstEndedSince(db: Database, since: string): Promise<number | null> {
  const ended = db.selectFrom('runs').select('position').where('ended_at', '>=', since);
  const { position } = await db
    .selectFrom(ended.orderBy('ended_at').limit(LOOKAHEAD).as('ended'))
    .select(sql<number | null>`min(position)`.as('position'))
    .executeTakeFirstOrThrow();
  return position;
}
