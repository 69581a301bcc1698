import { type SqlBool, sql } from 'kysely';
import { MiB } from '../../base/bytes.ts';
import type { FileTable } from '../../core/journal/tables/files.ts';
import type { Database } from '../schema.ts';

const DESCRIPTION = ['file_id', 'name', 'media_type', 'bytes', 'sha256'] as const;

/** A message that joined another's turn is completed without having started. */
const reachedAgent = sql<SqlBool>`exists (select 1 from runs where runs.run_id = files.run_id
  and (runs.started_at is not null or runs.status = 'completed'))`;

/** A reply's file is sent from its thread's copy. */
const isOwedNothing = sql<SqlBool>`not exists (select 1 from outbox
  where outbox.thread_id = files.thread_id and outbox.status in ('pending', 'sending'))`;

export function fileTable(db: Database, onLargeWrite?: () => void): FileTable {
  const described = () => db.selectFrom('files').select(DESCRIPTION);
  const lacking = (table: string, column: string) =>
    db
      .selectFrom('files')
      .select('file_id')
      .where(sql<SqlBool>`${sql.ref(column)} is not null and not exists (select 1
        from ${sql.table(table)} as owner
        where ${sql.ref(`owner.${column}`)} = ${sql.ref(`files.${column}`)})`);

  return {
    async insert({ file_id, name, media_type, bytes, sha256, content }, owner) {
      if (bytes > MiB) onLargeWrite?.();
      await db
        .insertInto('files')
        .values({ file_id, name, media_type, bytes, sha256, content, ...owner })
        .execute();
    },

    get: (file_id, thread_id) =>
      described()
        .where((row) => row.and({ file_id, thread_id }))
        .executeTakeFirst(),

    async contentOf(fileId) {
      const query = db.selectFrom('files').select('content').where('file_id', '=', fileId);
      const content = (await query.executeTakeFirst())?.content;
      return content && Buffer.from(content.buffer, content.byteOffset, content.byteLength);
    },

    givenToAgent: (threadId) =>
      described()
        .where('thread_id', '=', threadId)
        .where('file_id', 'like', 'attachment::%')
        .where(reachedAgent)
        .execute(),

    async orphans(limit) {
      const query = lacking('threads', 'thread_id')
        .where(isOwedNothing)
        .unionAll(lacking('outbox', 'delivery_id'));
      return (await query.limit(limit).execute()).map((row) => row.file_id);
    },

    async delete(fileId) {
      await db.deleteFrom('files').where('file_id', '=', fileId).execute();
    },
  };
}
