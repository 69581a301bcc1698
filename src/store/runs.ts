import { type Selectable, type SqlBool, sql } from 'kysely';
import type { RunTable } from '../core/journal/store.ts';
import type { Run, RunOutcome, RunRequest } from '../protocol/runs.ts';
import { readPage } from './paging.ts';
import { type Database, fromJson, type Schema } from './schema.ts';

type Result = Omit<RunOutcome, 'status'> & Pick<Run, 'text'>;

// Literals, not parameters, so that the planner can use the partial indexes.
export const isQueued = sql<SqlBool>`runs.status = 'queued'`;
export const isRunning = sql<SqlBool>`runs.status = 'running'`;

/** For a query of any table that has a `thread_id`. */
export function isOnNode(table: string, nodeId: string | null) {
  if (nodeId === null) return sql<SqlBool>`true`;
  return sql<SqlBool>`exists (select 1 from threads
    where threads.thread_id = ${sql.ref(`${table}.thread_id`)} and threads.node_id = ${nodeId})`;
}

export function runTable(db: Database): RunTable {
  const select = () => db.selectFrom('runs').selectAll();
  const ofThread = (threadId: string) => select().where('thread_id', '=', threadId);
  const update = (runId: string) => db.updateTable('runs').where('run_id', '=', runId);

  return {
    async insert(run, idempotency_key) {
      const { origin, channel, sender, reply_to, prompt, attachments, ...rest } = run;
      const { text, error, usage, silent, joined_run_id, ...columns } = rest;
      const request: RunRequest = { origin, channel, sender, reply_to, prompt, attachments };
      const result: Result = { text, error, usage, silent, joined_run_id };
      const json = { request: JSON.stringify(request), result: JSON.stringify(result) };
      await db
        .insertInto('runs')
        .values({ ...columns, ...json, idempotency_key })
        .execute();
    },

    async get(runId) {
      const row = await select().where('run_id', '=', runId).executeTakeFirst();
      return row && toRun(row);
    },

    async findByKey(threadId, key) {
      const row = await ofThread(threadId).where('idempotency_key', '=', key).executeTakeFirst();
      return row && toRun(row);
    },

    async list(threadId, query) {
      const page = await readPage(ofThread(threadId), {
        ...query,
        key: 'position',
        order: 'oldest',
      });
      return { runs: page.rows.map(toRun), next_cursor: page.next_cursor };
    },

    async before({ thread_id, run_id }, limit) {
      const position = db.selectFrom('runs').select('position').where('run_id', '=', run_id);
      const rows = await ofThread(thread_id)
        .where('position', '<', position)
        .orderBy('position', 'desc')
        .limit(limit)
        .execute();
      return rows.map(toRun);
    },

    async queued(threadId, limit) {
      const all = ofThread(threadId).where(isQueued).orderBy('position');
      return (await (limit ? all.limit(limit) : all).execute()).map(toRun);
    },

    async countQueued(threadId) {
      const { count } = await ofThread(threadId)
        .where(isQueued)
        .clearSelect()
        .select(db.fn.countAll<number>().as('count'))
        .executeTakeFirstOrThrow();
      return count;
    },

    async waitingThreads(nodeId) {
      const rows = await db
        .selectFrom('runs')
        .select('thread_id')
        .where(isQueued)
        .where(isOnNode('runs', nodeId))
        .groupBy('thread_id')
        .orderBy(db.fn.min('position'))
        .execute();
      return rows.map((row) => row.thread_id);
    },

    async running(nodeId) {
      return (await select().where(isRunning).where(isOnNode('runs', nodeId)).execute()).map(toRun);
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
      const { numUpdatedRows } = await update(runId)
        .where('ended_at', 'is', null)
        .set({ status, result: JSON.stringify(result), ended_at })
        .executeTakeFirstOrThrow();
      return numUpdatedRows > 0n;
    },
  };
}

function toRun(row: Selectable<Schema['runs']>): Run {
  const { position: _position, idempotency_key: _key, request, result, ...columns } = row;
  return { ...columns, ...fromJson<RunRequest>(request), ...fromJson<Result>(result) };
}
