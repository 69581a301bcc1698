import { type Selectable, type SqlBool, sql } from 'kysely';
import { fold, termsOf } from '../../base/words.ts';
import type {
  Disuse,
  StoredThread,
  ThreadChanges,
  ThreadTable,
} from '../../core/journal/tables/threads.ts';
import type { Thread } from '../../protocol/threads.ts';
import { type Database, type Engine, fromJson, type Schema } from '../schema.ts';
import { removeSlice } from './deletion.ts';
import { intakeOf } from './intake.ts';
import { idStartsWith, readPage } from './paging.ts';
import { isQueued, isRunning } from './runs.ts';
import { containsAll } from './search.ts';
import { isWaitingFor, waitingFor } from './waiting.ts';

type Row = Selectable<Schema['threads']> & Pick<Thread, 'status' | 'waiting_for'>;

const runsOfThread = sql`select 1 from runs where runs.thread_id = threads.thread_id`;
const status = sql<Thread['status']>`case
  when exists (${runsOfThread} and ${isRunning}) then 'running'
  when exists (${runsOfThread} and ${isQueued}) then 'queued'
  else 'idle' end`;

const waiting = waitingFor('threads').as('waiting_for');
const nextActivity = sql<number>`(select coalesce(max(activity), 0) + 1 from threads)`;

const isAwaited = sql<SqlBool>`(exists (select 1 from followups
    where followups.thread_id = threads.thread_id and woken_run_id is null)
  or exists (select 1 from automations
    where automation like '%"thread_id":"' || threads.thread_id || '"%'))`;

export function threadTable(db: Database, engine: Engine): ThreadTable {
  const select = () =>
    db
      .selectFrom('threads')
      .where('deleted_at', 'is', null)
      .selectAll()
      .select([status.as('status'), waiting]);
  const update = (threadId: string) => db.updateTable('threads').where('thread_id', '=', threadId);
  const unused = ({ since, nodeId }: Disuse) =>
    db
      .selectFrom('threads')
      .select('thread_id')
      .where('node_id', nodeId === null ? 'is' : '=', nodeId)
      .where('updated_at', '<', since)
      .where(sql<SqlBool>`deleted_at is null and ${status} = 'idle' and not ${isAwaited}`);
  const addToTotal = (change: number) =>
    db
      .updateTable('totals')
      .set({ total: sql`total + ${change}` })
      .where('name', '=', 'threads')
      .execute();

  return {
    async insert(thread) {
      const fresh = { session: 'null', followup_chain: 0, told_to_wait_seq: 0, last_seq: 0 };
      const title = JSON.stringify(thread.title);
      await db
        .insertInto('threads')
        .values({
          ...thread,
          ...fresh,
          ...siteColumns(thread),
          title,
          folded_title: fold(thread.title ?? ''),
          activity: nextActivity,
          updated_at: thread.created_at,
        })
        .execute();
      await addToTotal(1);
    },

    async get(threadId) {
      const row = await select().where('thread_id', '=', threadId).executeTakeFirst();
      return row && toThread(row);
    },

    async list({ id_prefix, order, waiting_for, title, ...paging }) {
      let query = select();
      if (id_prefix) query = query.where(idStartsWith('thread_id', id_prefix, engine));
      if (waiting_for) query = query.where(isWaitingFor(waiting_for));
      if (title) query = query.where(containsAll(termsOf(title), 'folded_title'));
      const key = order === 'activity' ? 'activity' : 'position';
      const weigh = ['workspace_dir', 'session', 'last_run'];
      const page = await readPage(query, { ...paging, key, order: 'newest', weigh });
      return { threads: page.rows.map(toThread), next_cursor: page.next_cursor };
    },

    async unused(disuse, limit) {
      return (await unused(disuse).limit(limit).execute()).map((row) => row.thread_id);
    },

    async isUnused(threadId, disuse) {
      return (await unused(disuse).where('thread_id', '=', threadId).execute()).length > 0;
    },

    count() {
      return db
        .selectNoFrom([
          sql<number>`(select count(*) from runs where ${isRunning})`.as('active'),
          sql<number>`(select total from totals where name = 'threads')`.as('total'),
        ])
        .executeTakeFirstOrThrow();
    },

    async update(threadId, changes) {
      if (Object.values(changes).every((value) => value === undefined)) return;
      await update(threadId).set(columnsOf(changes)).execute();
    },

    async markActive(threadId, changes = {}) {
      await update(threadId)
        .set({ ...columnsOf(changes), activity: nextActivity })
        .execute();
    },

    advanceSeqs(threadIds, count, at) {
      return db
        .updateTable('threads')
        .set({ last_seq: sql`last_seq + ${count}`, updated_at: at })
        .where('thread_id', 'in', threadIds)
        .where('deleted_at', 'is', null)
        .returning(['thread_id', 'last_seq'])
        .execute();
    },

    async delete(threadId, deleted_at) {
      const marking = update(threadId).where('deleted_at', 'is', null).set({ deleted_at });
      await addToTotal(-(await marking.returning('thread_id').execute()).length);
      await db.deleteFrom('bindings').where('thread_id', '=', threadId).execute();
    },

    async deleted() {
      const query = db
        .selectFrom('threads')
        .select(['thread_id', 'node_id', 'workspace_dir', 'workspace_kind', 'worktree'])
        .where('deleted_at', 'is not', null);
      return (await query.execute()).map((row) => ({ ...row, worktree: fromJson(row.worktree) }));
    },

    async withWorktreeDue(nodeId) {
      const query = db
        .selectFrom('threads')
        .select('thread_id')
        .where('node_id', nodeId === null ? 'is' : '=', nodeId)
        .where(sql<SqlBool>`worktree_due = 1 and deleted_at is null`);
      return (await query.execute()).map((row) => row.thread_id);
    },

    async removeSlice(threadId, options) {
      await intakeOf('events', db, engine).file();
      return removeSlice(db, threadId, options?.keepSite);
    },
  };
}

/** `undefined` has no JSON, and Kysely leaves such columns as they are. */
function columnsOf(changes: ThreadChanges) {
  return {
    ...changes,
    ...siteColumns(changes),
    title: JSON.stringify(changes.title),
    folded_title: changes.title === undefined ? undefined : fold(changes.title ?? ''),
    session: JSON.stringify(changes.session),
    last_run: JSON.stringify(changes.last_run),
  };
}

function siteColumns({ worktree, worktree_due, sandboxed }: Partial<StoredThread>) {
  const flag = (value: boolean | undefined) => (value === undefined ? undefined : Number(value));
  return {
    worktree: JSON.stringify(worktree),
    worktree_due: flag(worktree_due),
    sandboxed: flag(sandboxed),
  };
}

function toThread({
  position: _position,
  deleted_at: _never,
  activity: _activity,
  folded_title: _folded,
  last_run,
  title,
  session,
  ...columns
}: Row): StoredThread {
  return {
    ...columns,
    worktree: fromJson(columns.worktree),
    worktree_due: columns.worktree_due === 1,
    sandboxed: columns.sandboxed === 1,
    title: fromJson(title),
    session: fromJson(session),
    last_run: fromJson(last_run),
  };
}
