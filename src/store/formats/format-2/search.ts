// Format 2 is searched without accents, and by titles and the names of files too.
import { sql } from 'kysely';
import { fold } from '../../../base/words.ts';
import { type Db, rowsOf } from '../rows.ts';

interface Passage {
  position: number;
  thread_id: string;
  seq: number;
  text: string;
}

export async function widenSearch(db: Db): Promise<void> {
  await sql`alter table threads add column folded_title text not null default ''`.execute(db);
  const titled = sql`select position, title from threads where title <> 'null'`;
  for await (const { position, title } of rowsOf<{ title: string }>(db, titled)) {
    const folded = fold(JSON.parse(title));
    await sql`update threads set folded_title = ${folded} where position = ${position}`.execute(db);
  }

  const beyondAscii = sql`select * from
    (select passage_id as position, thread_id, seq, text from passages) as passages
    where length(text) <> octet_length(text)`;
  for await (const passage of rowsOf<Passage>(db, beyondAscii)) {
    const text = fold(passage.text);
    if (text !== passage.text) await rewrite(db, { ...passage, text });
  }
  await addFileNames(db);
}

async function addFileNames(db: Db): Promise<void> {
  await sql`alter table passages add column is_of_files integer not null default 0`.execute(db);
  const runs = rowsOf<{ thread_id: string; queued_seq: number; request: string }>(
    db,
    sql`select position, thread_id, queued_seq, request from runs
      where request like '%"attachment_id"%'`,
  );
  for await (const { thread_id, queued_seq: seq, request } of runs) {
    const attachments: { name: string }[] = JSON.parse(request).attachments;
    const names = fold(attachments.map(({ name }) => name).join(', '));
    if (!names) continue;
    await sql`insert into passages (thread_id, seq, text, is_of_files)
      values (${thread_id}, ${seq}, ${names}, 1)`.execute(db);
  }
}

/** SQLite's index follows inserts and deletes, and no updates. */
async function rewrite(db: Db, { position, thread_id, seq, text }: Passage): Promise<void> {
  await sql`delete from passages where passage_id = ${position}`.execute(db);
  await sql`insert into passages (passage_id, thread_id, seq, text)
    values (${position}, ${thread_id}, ${seq}, ${text})`.execute(db);
}
