import type { AttachmentTable } from '../core/journal/store.ts';
import type { Database } from './schema.ts';

export function attachmentTable(db: Database): AttachmentTable {
  return {
    async insert(thread_id, attachment_id, content) {
      await db.insertInto('attachments').values({ thread_id, attachment_id, content }).execute();
    },

    async contentOf(attachmentId) {
      const row = await db
        .selectFrom('attachments')
        .select('content')
        .where('attachment_id', '=', attachmentId)
        .executeTakeFirst();
      return row?.content;
    },
  };
}
