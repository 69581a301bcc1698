// What the migration to format 2 must make of format 1, on either database.
import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { readFrozen } from './releases.ts';
import { BYTES } from './surroundings.ts';

export const FORMAT_1 = '6c58e59';
const ALL = { limit: 1000, order: 'oldest' };

/** `open` loads the frozen dump, runs `statements` on it, and opens today's store there. */
export function migratesToFormat2(engineName, open) {
  const frozen = (name) => JSON.parse(readFrozen(FORMAT_1, `${engineName}/${name}.json`));
  const [facts, replies] = [frozen('facts'), frozen('replies')];

  test('format 2 has each attachment as a file of the same id, name and content', async () => {
    const store = await open();
    const runs = Object.values(replies).flatMap((reply) => reply.runs ?? []);
    const attachments = runs.flatMap((run) => run.attachments);
    expect(attachments).toHaveLength(2);
    for (const { attachment_id: file_id, name, media_type, bytes } of attachments) {
      const sha256 = hash('sha256', BYTES);
      expect(await store.files.get(file_id)).toEqual({ file_id, name, media_type, bytes, sha256 });
      expect(await store.files.contentOf(file_id)).toEqual(BYTES);
    }
  });

  test("format 2 has an unsent file in the table of files, and not in the outbox's row", async () => {
    const store = await open();
    const { deliveries } = replies['channels/deliveries'];
    const { delivery_id } = deliveries.find(({ summary }) => summary === 'picture.png');
    const content = await store.outbox.content(delivery_id);
    expect(content).toEqual({ kind: 'file', name: 'picture.png', file_id: expect.any(String) });
    expect(await store.files.contentOf(content.file_id)).toEqual(BYTES);
    expect(await store.files.orphans(9)).toEqual([]);
  });

  test("format 2 tells a continuation from an agent's follow-ups that give its reason", async () => {
    const store = await open(`
      insert into followups (position, schedule_id, thread_id, run_id, scheduled_for, followup)
        select -position, 'own', thread_id, run_id, scheduled_for, followup from followups
        where thread_id = '${facts.limited.thread_id}';
      update followups set position = position + 100 where thread_id = '${facts.limited.thread_id}';
      update followups set followup = replace(followup, 'To check', 'a usage limit stopped a run')`);
    const kinds = await store.execute('select kind from followups order by position');
    expect(kinds.map(({ kind }) => kind)).toEqual([...Array(5).fill('scheduled'), 'limit']);
  });

  test("format 2 has each run's origin, and each thread's last run", async () => {
    const store = await open();
    const before = Object.values(replies).flatMap((reply) => reply.runs ?? []);
    for (const origin of ['message', 'followup', 'automation']) {
      const ids = (runs) => new Set(runs.map((run) => run.run_id));
      const { runs } = await store.runs.overview({ origin, limit: 1000 });
      expect(ids(runs)).toEqual(ids(before.filter((run) => run.origin === origin)));
    }
    expect(await store.threads.get(facts.limited.thread_id)).toMatchObject({
      last_run: { status: 'failed', error: { code: 'rate_limited' } },
      waiting_for: 'usage_limit',
    });
  });

  test('format 2 lists the threads of format 1 by when they were last used', async () => {
    const { threads } = await (await open()).threads.list({ order: 'activity', limit: 1000 });
    const times = threads.map((thread) => thread.updated_at);
    expect(times).toEqual(times.toSorted().toReversed());
  });

  test('format 2 finds the messages, titles and files of format 1, without accents', async () => {
    const store = await open(`update threads set title = '"Café"'
        where thread_id = '${facts.limited.thread_id}';
      insert into passages (passage_id, thread_id, seq, text)
        values (9000, '${facts.limited.thread_id}', 2, 'zürich')`);
    const search = async (q) => (await store.events.search({ q, files: 'true', limit: 9 })).matches;
    expect(await search('zurich')).toMatchObject([{ seq: 2 }]);
    expect(await search('picture.png')).toMatchObject(Array(2).fill({ snippet: 'picture.png' }));
    const { threads } = await store.threads.list({ title: 'cafe', limit: 9 });
    expect(threads).toMatchObject([{ thread_id: facts.limited.thread_id }]);
  });

  test('format 2 has who answered in the audit rows of format 1', async () => {
    const store = await open();
    const { approvals } = replies['approvals?status=any'];
    const answerers = new Map(approvals.map((one) => [one.approval_id, one.answered_by]));
    const { tool_calls } = await store.toolCalls.list(ALL);
    expect(tool_calls.filter((call) => call.answered_by)).toHaveLength(4);
    for (const call of tool_calls) {
      expect(call.answered_by).toEqual(answerers.get(call.approval_id) ?? undefined);
    }
  });
}
