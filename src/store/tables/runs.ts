import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { type Selectable, type SqlBool, sql } from 'kysely';
import type { RunTable } from '../../core/journal/tables/runs.ts';
import type { Snapshot } from '../../core/journal/tables/snapshots.ts';
import { listAll } from '../../protocol/pages.ts';
import type { Run, RunOutcome, RunRequest } from '../../protocol/runs.ts';
import { type Database, type Engine, fromJson, type Schema } from '../schema.ts';
import { isNotDeleted } from './deletion.ts';
import { threadIsOn } from './on-node.ts';
import { readPage } from './paging.ts';
import { overviewOf } from './run-overview.ts';

type Result = Omit<RunOutcome, 'status'> & Pick<Run, 'text'>;

const PAGING = { key: 'position', weigh: ['request', 'result'] } as const;
const QUEUE_SLICE = 100;

// Literals, not parameters, so that the planner can use the partial indexes.
export const isQueued = sql<SqlBool>`runs.status = 'queued'`;
export const isRunning = sql<SqlBool>`runs.status = 'running'`;

export function runTable(db: Database, engine: Engine): RunTable {
  const select = () => db.selectFrom('runs').selectAll();
  const ofThread = (threadId: string) => select().where('thread_id', '=', threadId);
  const update = (runId: string) => db.updateTable('runs').where('run_id', '=', runId);

  return {
    async entrance(threadId, key) {
      const runs = sql`from runs where runs.thread_id = threads.thread_id`;
      const row = await db
        .selectFrom('threads')
        .select([
          'title',
          'followup_chain',
          sql<number>`(select count(*) ${runs} and ${isQueued})`.as('queued'),
          sql<string | null>`(select run_id ${runs} and idempotency_key = ${key})`.as(
            'earlier_run_id',
          ),
        ])
        .where('thread_id', '=', threadId)
        .where('deleted_at', 'is', null)
        .executeTakeFirst();
      return row && { ...row, title: fromJson<string | null>(row.title) };
    },

    async insert(run, idempotency_key) {
      const { thread_id, run_id, status, agent_id, queued_seq, ...rest } = run;
      const { created_at, started_at, ended_at, ...content } = rest;
      const { text, error, usage, silent, joined_run_id, ...request } = content;
      const columns = { thread_id, run_id, status, agent_id, queued_seq };
      const times = { created_at, started_at, ended_at };
      const result: Result = { text, error, usage, silent, joined_run_id };
      const json = { request: JSON.stringify(request), result: JSON.stringify(result) };
      await db
        .insertInto('runs')
        .values({ ...columns, ...times, ...json, origin: run.origin, idempotency_key })
        .execute();
    },

    async get(runId) {
      const row = await select()
        .where('run_id', '=', runId)
        .where(isNotDeleted('runs'))
        .executeTakeFirst();
      return row && toRun(row);
    },

    async findByKey(threadId, key) {
      const row = await ofThread(threadId).where('idempotency_key', '=', key).executeTakeFirst();
      return row && toRun(row);
    },

    async list(threadId, { status, ...paging }) {
      let query = ofThread(threadId);
      if (status) query = query.where('status', '=', sql.lit(status));
      const page = await readPage(query, { ...paging, ...PAGING, order: 'oldest' });
      return { runs: page.rows.map(toRun), next_cursor: page.next_cursor };
    },

    async overview(query) {
      const { limit } = query;
      const candidates = await overviewOf(db, engine, query);
      const page = await readPage(candidates, { limit, ...PAGING, order: 'newest' });
      const runs = page.rows.map(
        ({ title, asks_for, continues_at, continuation_run_id, snapshot, ...row }) => {
          const parked = continues_at && !continuation_run_id ? ('usage_limit' as const) : null;
          return {
            ...toRun(row),
            thread_title: fromJson<string | null>(title),
            waiting_for: row.status === 'running' ? asks_for : parked,
            continues_at,
            continuation_run_id,
            undone_at: (snapshot && fromJson<Snapshot>(snapshot).undone_at) || null,
          };
        },
      );
      return { runs, next_cursor: page.next_cursor };
    },

    async before({ thread_id, run_id }, count, maxLength) {
      const position = db.selectFrom('runs').select('position').where('run_id', '=', run_id);
      const earlier = ofThread(thread_id).where('position', '<', position);
      // A slice that is not copied would keep the whole of its text in memory.
      const cut = (text: string) => structuredClone(text.slice(0, maxLength));
      const shorten = (run: Run) => ({ ...run, prompt: cut(run.prompt), text: cut(run.text) });
      return listAll(
        async (paging) => {
          await nextLoopTurn();
          return readPage(earlier, { ...paging, ...PAGING, order: 'newest' });
        },
        (page) => page.rows.map(toRun).map(shorten),
        count,
      );
    },

    async nextQueued(threadId) {
      const row = await ofThread(threadId)
        .where(isQueued)
        .orderBy('position')
        .limit(1)
        .executeTakeFirst();
      return row && toRun(row);
    },

    async queued(threadId, afterSeq = 0) {
      let query = db.selectFrom('runs').select(['position', 'run_id', 'queued_seq']);
      query = query.where('thread_id', '=', threadId).where(isQueued);
      if (afterSeq > 0) query = query.where('queued_seq', '>', afterSeq);
      return (await readPage(query, { ...PAGING, order: 'oldest', limit: QUEUE_SLICE })).rows;
    },

    async queuedIds(threadId) {
      const queued = ofThread(threadId).where(isQueued).orderBy('position');
      return (await queued.clearSelect().select('run_id').execute()).map((row) => row.run_id);
    },

    async countQueued(threadId) {
      const { count } = await ofThread(threadId)
        .where(isQueued)
        .clearSelect()
        .select(db.fn.countAll<number>().as('count'))
        .executeTakeFirstOrThrow();
      return count;
    },

    async isWaiting(threadId, nodeId) {
      const queued = ofThread(threadId).where(isQueued).where(threadIsOn('runs', nodeId));
      return (await queued.clearSelect().select('run_id').limit(1).execute()).length > 0;
    },

    async waitingThreads(nodeId) {
      const rows = await db
        .selectFrom('runs')
        .select('thread_id')
        .where(isQueued)
        .where(threadIsOn('runs', nodeId))
        .groupBy('thread_id')
        .orderBy(db.fn.min('position'))
        .execute();
      return rows.map((row) => row.thread_id);
    },

    async running(nodeId) {
      const query = db.selectFrom('runs').select('run_id').where(isRunning);
      return (await query.where(threadIsOn('runs', nodeId)).execute()).map((row) => row.run_id);
    },

    async runningOn(threadId) {
      const row = await ofThread(threadId).where(isRunning).executeTakeFirst();
      return row && toRun(row);
    },

    async start(runId, agent_id, started_at) {
      await update(runId).set({ status: 'running', agent_id, started_at }).execute();
    },

    async end(runId, { status, ...outcome }, text, ended_at) {
      const result: Result = { ...outcome, text };
      const ended = await update(runId)
        .where('ended_at', 'is', null)
        .set({ status, result: JSON.stringify(result), ended_at })
        .returning('run_id')
        .execute();
      return ended.length > 0;
    },

    async endQueued(runIds, { status, ...outcome }, ended_at) {
      const result: Result = { ...outcome, text: '' };
      await db
        .updateTable('runs')
        .where('run_id', 'in', runIds)
        .set({ status, result: JSON.stringify(result), ended_at })
        .execute();
    },
  };
}

function toRun(row: Selectable<Schema['runs']>): Run {
  const { position: _position, idempotency_key: _key, request, result, ...columns } = row;
  return { ...columns, ...fromJson<RunRequest>(request), ...fromJson<Result>(result) };
}
