// How a store keeps the record of snapshots. Every engine runs these, as part of its contract.
import { expect, test } from 'vitest';

const day = (number) => `2027-01-0${number}T00:00:00.000Z`;

/** The store has the threads a and b. */
export function snapshotContract(storeOf) {
  const ids = (snapshots) => snapshots.map(({ run_id }) => run_id).join('');
  async function save(run_id, fields) {
    const place = { thread_id: 'a', node_id: 'here', folder: '/work', taken_at: day(2) };
    const snapshot = { run_id, ...place, is_open: false, before: 'x', after: 'y', ...fields };
    await storeOf().snapshots.save(snapshot);
    return snapshot;
  }

  test('snapshots are found by what is asked of them, and keep their order when replaced', async () => {
    const { snapshots } = storeOf();
    await save('1', { is_open: true });
    await save('2', { after: 'x' });
    await save('3', { untold_files: '"a"' });
    await save('4', { thread_id: 'b', is_open: true, node_id: 'there', folder: '/other' });
    expect([ids(await snapshots.open('here')), ids(await snapshots.changing('a', 9))]).toEqual([
      '1',
      '3',
    ]);

    const closed = await save('1', { overlaps: ['4'] });
    expect(await snapshots.get('1')).toEqual(closed);
    expect(ids(await snapshots.changing('a', 9))).toBe('13');
    expect(ids(await snapshots.changing('a', 1))).toBe('3');
    expect(ids(await snapshots.untold('a'))).toBe('3');
    expect(await snapshots.folders('here')).toEqual(['/work']);
    expect(await snapshots.treesIn('there', '/other')).toEqual([
      { run_id: '4', before: 'x', after: 'y', is_open: true },
    ]);
  });

  test('a snapshot expires with age once it is closed, and with its thread', async () => {
    const { snapshots, threads } = storeOf();
    await save('1', { taken_at: day(1) });
    await save('2', { taken_at: day(1), is_open: true });
    await save('3', { thread_id: 'b', node_id: null });
    const expired = async () => [...ids(await snapshots.expired('here', day(2), 9))].sort();
    expect(await expired()).toEqual(['1']);
    await threads.delete('b', day(3));
    expect(await expired()).toEqual(['1', '3']);
    await snapshots.delete(['1', '3']);
    expect(await expired()).toEqual([]);
  });
}
