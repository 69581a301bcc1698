// How a store answers "what happened". Every engine runs these, as part of its contract.
import { expect, test } from 'vitest';
import { listAll } from '../../src/protocol/pages.ts';

const hour = (number) => `2027-01-01T${String(number).padStart(2, '0')}:00:00.000Z`;
const OUTCOME = { error: null, usage: null, silent: false, joined_run_id: null };

/** The store has the threads a and b. `run` and `followup` make records. */
export function overviewContract(storeOf, { run, followup }) {
  const ids = (items, key) => items.map((item) => item[key]);
  const runIds = async (query) =>
    ids(
      await listAll(
        (page) => storeOf().runs.overview({ ...query, cursor: page.cursor, limit: 2 }),
        (page) => page.runs,
      ),
      'run_id',
    );
  const threadIds = async (query) =>
    ids((await storeOf().threads.list({ limit: 9, ...query })).threads, 'thread_id');

  async function ended(id, threadId, { status = 'completed', agent = 'x', at = 1, ...fields }) {
    const { runs } = storeOf();
    await runs.insert({ ...run(id, threadId), ...fields }, null);
    await runs.start(id, agent, hour(0));
    await runs.end(id, { ...OUTCOME, status }, '', hour(at));
  }

  test('repeats come in the order in which their folding ends, and go with their subject', async () => {
    const save = (key, subject, until) =>
      storeOf().transaction((tables) =>
        tables.repeats.save({ key, subject, folded_until: hour(until) }),
      );
    const keys = async () => ids(await storeOf().repeats.soonest(9), 'key');
    await save('one', 'a', 1);
    await save('two', null, 2);
    await save('one', 'a', 3);
    expect(await keys()).toEqual(['two', 'one']);
    await storeOf().transaction((tables) => tables.repeats.deleteAbout('a'));
    expect(await keys()).toEqual(['two']);
  });

  test('runs across threads come newest first, under every set of filters', async () => {
    const all = [];
    for (const status of ['completed', 'failed']) {
      for (const origin of ['message', 'automation']) {
        for (const agent_id of ['x', 'y', 'x']) {
          const run_id = `r${all.length}`;
          all.unshift({ run_id, status, origin, agent_id });
          await ended(run_id, all.length % 2 ? 'a' : 'b', { status, origin, agent: agent_id });
        }
      }
    }
    const filters = Object.entries({ status: 'failed', origin: 'message', agent_id: 'x' });
    for (let set = 0; set < 8; set++) {
      const chosen = filters.filter((_, bit) => set & (1 << bit));
      const expected = all.filter((one) => chosen.every(([key, value]) => one[key] === value));
      expect(await runIds(Object.fromEntries(chosen))).toEqual(ids(expected, 'run_id'));
    }
    expect(await runIds({ id_prefix: 'r1', status: 'failed' })).toEqual(['r11', 'r10']);
  });

  test('"since" keeps a run from before it that ended later, or has yet to end', async () => {
    await storeOf().runs.insert(run('waiting', 'a'), null);
    await ended('long', 'b', { at: 9 });
    await ended('early', 'b', { at: 2 });
    await ended('late', 'b', { at: 5 });
    expect(await runIds({ since: '2027-01-01T06:00:00+01:00' })).toEqual([
      'late',
      'long',
      'waiting',
    ]);
    expect(await runIds({ since: hour(23) })).toEqual(['waiting']);
  });

  test("a deleted thread's runs are not listed", async () => {
    await ended('r1', 'a', {});
    await storeOf().threads.delete('a', hour(2));
    expect(await runIds({})).toEqual([]);
  });

  test('a parked run says when it goes on, and then which run went on', async () => {
    const { runs, followups } = storeOf();
    const only = async () => (await runs.overview({ limit: 1 })).runs[0];
    await ended('by-f', 'a', { status: 'failed' });
    await followups.insert(followup('f', hour(5)), 'limit');
    expect(await only()).toMatchObject({ waiting_for: 'usage_limit', continues_at: hour(5) });
    await followups.markFired('f', 'next');
    expect(await only()).toMatchObject({ waiting_for: null, continuation_run_id: 'next' });
  });

  test('a run says when it was undone', async () => {
    const { runs, snapshots } = storeOf();
    await ended('undone', 'a', {});
    await ended('idle', 'a', {});
    const place = { thread_id: 'a', node_id: null, folder: '/work', taken_at: hour(0) };
    const trees = { is_open: false, before: 'x', after: 'y' };
    await snapshots.save({ run_id: 'undone', ...place, ...trees, undone_at: hour(2) });
    expect(ids((await runs.overview({ limit: 2 })).runs, 'undone_at')).toEqual([null, hour(2)]);
  });

  test('a thread is listed under the most pressing thing that it waits for', async () => {
    const { followups } = storeOf();
    await followups.insert(followup('own', hour(5), 'a'), 'scheduled');
    await followups.insert(followup('other', hour(5), 'b'), 'scheduled');
    await followups.insert(followup('parked', hour(5), 'b'), 'limit');
    expect(await threadIds({ waiting_for: 'followup' })).toEqual(['a']);
    expect(await threadIds({ waiting_for: 'usage_limit' })).toEqual(['b']);
  });

  test('threads can be listed by activity, a page at a time', async () => {
    const { threads } = storeOf();
    await threads.markActive('a');
    const { next_cursor: cursor } = await threads.list({ order: 'activity', limit: 1 });
    expect(await threadIds({ order: 'activity' })).toEqual(['a', 'b']);
    expect(await threadIds({ order: 'activity', cursor })).toEqual(['b']);
  });
}
