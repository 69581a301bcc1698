import { expect, test } from 'vitest';
import { pipelined } from '../../src/store/postgres/pipeline.ts';

/** What Postgres is sent for these statements. The store's contract shows that it takes them. */
async function sentFor(...statements) {
  const sent = [];
  const query = pipelined(async (text, parameters) => sent.push([text, ...parameters]));
  for (const [text, ...parameters] of statements) await query(text, parameters);
  return sent;
}

test("writes that do not name each other's tables go as one, ahead of the next read", async () => {
  expect(
    await sentFor(
      ['insert into "events" values ($1, $2)', 'a', 1],
      ['update "threads" set title = $1 where $1 <> $2', 'b', 2],
      ['select 1'],
    ),
  ).toEqual([
    [
      'with write_0 as (insert into "events" values ($1, $2)) update "threads" set title = $3 where $3 <> $4',
      ...['a', 1, 'b', 2],
    ],
    ['select 1'],
  ]);
});

test.each([
  ['writes the same table', 'update "runs" set status = 1'],
  ['reads what the first wrote', 'update "threads" set n = (select count(*) from runs)'],
  ['writes what the first read', 'update "totals" set total = 0'],
  ['may cascade', 'delete from "threads"'],
])('a write that %s keeps a statement of its own', async (_, second) => {
  const statements = [['insert into "runs" select total from totals'], [second], ['commit']];
  expect(await sentFor(...statements)).toEqual(statements);
});
