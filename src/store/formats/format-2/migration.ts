// The migration to format 2. It reads format 1's JSON by itself, so that it stays right whatever
// becomes of the code that wrote it. Large values are moved one at a time, which bounds its memory
// and lets SQLite put each file in the pages that the one before has left.

import { hash, randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Engine } from '../../schema.ts';
import { type Db, first, rowsOf } from '../rows.ts';
import { brokerStatements } from './broker.ts';
import { CHAT_STATEMENTS } from './chats.ts';
import { addOutcomes } from './outcomes.ts';
import { widenSearch } from './search.ts';

const KINDS_BY_REASON = new Map([
  ['a usage limit stopped a run', 'limit'],
  ['an overload stopped a run', 'overload'],
]);

export async function toFormat2(db: Db, engine: Engine): Promise<void> {
  const statements = [
    // No foreign keys: a cascade would erase all of a thread's files in one long statement.
    // The content is last, since SQLite reads through a value to reach the columns after it.
    `create table files (file_id text primary key, thread_id text, run_id text, delivery_id text,
      name text not null, media_type text not null, bytes bigint not null, sha256 text not null,
      content ${engine === 'sqlite' ? 'blob' : 'bytea'} not null)`,
    'create index files_of_thread on files (thread_id, file_id) where thread_id is not null',
    'create index files_of_delivery on files (delivery_id, file_id) where delivery_id is not null',
    'create index outbox_of_thread on outbox (thread_id, status) where thread_id is not null',
    `alter table followups add column kind text not null default 'scheduled'`,
    'alter table threads add column deleted_at text',
    'alter table threads add column model text',
    'alter table threads add column effort text',
    'alter table threads add column stopped_seq bigint not null default 0',
    'create index threads_deleted on threads (thread_id) where deleted_at is not null',
    'alter table receipts add column request_sha256 text',
    'create table open_calls (call_id text primary key, node_id text, call text not null)',
    'alter table automations add column poll_at text',
    'create index automations_to_poll on automations (poll_at) where poll_at is not null',
    ...WORKTREES_AND_SANDBOXES,
    ...snapshots(engine),
    ...CHAT_STATEMENTS,
    ...brokerStatements(engine),
    ...(engine === 'sqlite' ? [...COUNT_STALE_PASSAGES, ...INTAKES] : []),
  ];
  for (const statement of statements) await sql.raw(statement).execute(db);
  await moveAttachments(db);
  await moveOutgoingFiles(db);
  await markContinuations(db);
  await noteWhoAnswered(db);
  await addOutcomes(db);
  await describeApprovals(db);
  await widenSearch(db);
}

const WORKTREES_AND_SANDBOXES = [
  `alter table threads add column worktree text not null default 'null'`,
  'alter table threads add column worktree_due integer not null default 0',
  'create index threads_worktree_due on threads (thread_id) where worktree_due = 1',
  'alter table threads add column sandboxed integer not null default 0',
];

/** No foreign key: a row outlasts its thread until what it names has been erased from the disk. */
const snapshots = (engine: Engine) => [
  `create table snapshots (position ${engine === 'sqlite' ? 'integer' : 'bigserial'} primary key,
    run_id text not null unique, thread_id text not null, node_id text, folder text not null,
    taken_at text not null, before_tree text not null, after_tree text not null,
    is_open integer not null, is_untold integer not null, snapshot text not null)`,
  'create index snapshots_of_folder on snapshots (folder)',
  'create index snapshots_open on snapshots (position) where is_open = 1',
  'create index snapshots_untold on snapshots (thread_id, position) where is_untold = 1',
  `create index snapshots_changing on snapshots (thread_id, position)
    where before_tree <> after_tree and is_open = 0`,
];

/** An index that format 1 has written to starts at one, for whatever was deleted from it. */
const COUNT_STALE_PASSAGES = [
  'create table stale_passages (total integer not null)',
  'insert into stale_passages select exists (select 1 from passage_index_idx)',
  `create trigger passage_stale after delete on passages begin
    update stale_passages set total = total + 1; end`,
];

const INTAKES = [
  'create table events_intake (thread_id text not null, seq bigint not null, event text not null)',
  `create table tool_calls_intake (thread_id text not null, run_id text not null,
    server text not null, tool text not null, outcome text not null, started_at text not null,
    call text not null)`,
];

async function moveAttachments(db: Db): Promise<void> {
  const runs = rowsOf<{ run_id: string; request: string }>(
    db,
    sql`select position, run_id, request from runs where request like '%"attachment_id"%'`,
  );
  for await (const { run_id, request } of runs) {
    for (const { attachment_id, name, media_type } of JSON.parse(request).attachments) {
      const stored = sql`from attachments where attachment_id = ${attachment_id}`;
      const row = await first<{ content: Uint8Array }>(db, sql`select content ${stored}`);
      if (!row) continue;
      await sql`insert into files select attachment_id, thread_id, ${run_id}, null, ${name},
        ${media_type}, length(content), ${hash('sha256', row.content)}, content ${stored}`.execute(
        db,
      );
      await sql`delete ${stored}`.execute(db);
    }
  }
  // Only a run's request names an attachment, so nothing could reach one that is still here.
  await sql`drop table attachments`.execute(db);
}

async function moveOutgoingFiles(db: Db): Promise<void> {
  const entries = rowsOf<{ delivery_id: string; content: string }>(
    db,
    sql`select position, delivery_id, content from outbox
      where substr(content, 1, 14) = '{"kind":"file"'`,
  );
  for await (const { delivery_id, content } of entries) {
    const { name, base64 } = JSON.parse(content);
    const bytes = Buffer.from(base64, 'base64');
    const file_id = `file::${randomUUID()}`;
    await sql`update outbox set content = ${JSON.stringify({ kind: 'file', name, file_id })}
      where delivery_id = ${delivery_id}`.execute(db);
    await sql`insert into files values (${file_id}, null, null, ${delivery_id}, ${name},
      'application/octet-stream', ${bytes.length}, ${hash('sha256', bytes)}, ${bytes})`.execute(db);
  }
}

/** An agent may give the same reason. A continuation is the last follow-up of a run that failed. */
async function markContinuations(db: Db): Promise<void> {
  const candidates = rowsOf<{ followup: string }>(
    db,
    sql`select position, followup from followups
      where exists (select 1 from runs where runs.run_id = followups.run_id and status = 'failed')
      and not exists (select 1 from followups as later
        where later.run_id = followups.run_id and later.position > followups.position)`,
  );
  for await (const { position, followup } of candidates) {
    const kind = KINDS_BY_REASON.get(JSON.parse(followup).reason);
    if (kind)
      await sql`update followups set kind = ${kind} where position = ${position}`.execute(db);
  }
}

async function noteWhoAnswered(db: Db): Promise<void> {
  const calls = rowsOf<{ call: string }>(
    db,
    sql`select position, call from tool_calls where call like '%"approval_id":"%'`,
  );
  for await (const { position, call } of calls) {
    const row = await first<{ approval: string }>(
      db,
      sql`select approval from approvals where approval_id = ${JSON.parse(call).approval_id}`,
    );
    const person = row && JSON.parse(row.approval).answered_by;
    if (!person) continue;
    // The field is added to the text, so that every other byte of the record stays as it was.
    const noted = `${call.slice(0, -1)},"answered_by":${JSON.stringify(person)}}`;
    await sql`update tool_calls set call = ${noted} where position = ${position}`.execute(db);
  }
}

/** An allowance is looked up at each call, which must not read every earlier call's arguments. */
async function describeApprovals(db: Db): Promise<void> {
  await sql`alter table approvals add column tool_key text`.execute(db);
  await sql`alter table approvals add column is_question integer not null default 0`.execute(db);
  const allowances = rowsOf<{ approval: string }>(
    db,
    sql`select position, approval from approvals where status = 'allowed_for_thread'`,
  );
  for await (const { position, approval } of allowances) {
    const { server, tool } = JSON.parse(approval);
    const key = JSON.stringify([server, tool]);
    await sql`update approvals set tool_key = ${key} where position = ${position}`.execute(db);
  }
}
