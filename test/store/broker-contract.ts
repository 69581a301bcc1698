// How a store keeps tools' definitions and clients' connections. Every engine runs these.
import { expect, test } from 'vitest';

const AT = '2027-01-01T00:00:00.000Z';
const pin = (digest, state, place = '') => ({
  server: 'up',
  place,
  tool: `nul \0 ${digest}`,
  digest,
  state,
  definition: `{"is":"${digest}"}`,
  earlier: null,
  seen_at: AT,
});

/** The store has the threads a and b. */
export function brokerContract(storeOf) {
  const digestsIn = async (place) =>
    (await storeOf().pins.of('up', place)).map(({ digest }) => digest).join('');

  test('a change is listed until it is accepted, and a local definition counts in its place alone', async () => {
    const { pins } = storeOf();
    await pins.insert([pin('1', 'accepted'), pin('2', 'local', '/w'), pin('3', 'changed', '/w')]);
    expect([await digestsIn('/w'), await digestsIn('/x')]).toEqual(['123', '13']);
    expect(await pins.markTold('up')).toEqual(['nul \0 3']);
    expect(await pins.markTold('up')).toEqual([]);
    expect(await pins.countChanges()).toEqual([{ server: 'up', count: 1 }]);
    expect((await pins.changes(['up'], { limit: 9 })).changed_tools).toMatchObject([
      { after: '{"is":"3"}' },
    ]);
    expect(await pins.accept('up', ['2', '3'])).toEqual(['nul \0 3']);
    expect(await pins.countChanges()).toEqual([]);
  });

  test('the oldest workspace makes way, with all of its own that was not accepted', async () => {
    const { pins } = storeOf();
    await pins.insert([
      pin('1', 'accepted', '/old'),
      pin('2', 'local', '/old'),
      pin('3', 'told', '/old'),
    ]);
    for (const place of ['', '/old', '/w', '/x']) await pins.addPlace('up', place, 2);
    const kept = await Promise.all(['', '/old', '/w'].map((place) => pins.hasPlace('up', place)));
    expect(kept).toEqual([true, false, true]);
    expect(await digestsIn('/old')).toBe('1');
  });

  test('a workspace whose change is held makes way only once that is accepted', async () => {
    const { pins } = storeOf();
    await pins.insert([pin('1', 'told', '/old')]);
    for (const place of ['/old', '/w', '/x']) await pins.addPlace('up', place, 1, true);
    const kept = () => Promise.all(['/old', '/w', '/x'].map((place) => pins.hasPlace('up', place)));
    expect(await kept()).toEqual([true, false, true]);

    await pins.accept('up', ['1']);
    await pins.addPlace('up', '/y', 1, true);
    expect(await kept()).toEqual([false, false, false]);
  });

  test("a node takes its own connections, and a client's thread is forgotten when it is deleted", async () => {
    const { connections, threads } = storeOf();
    for (const node of ['here', 'there']) await connections.insert({ run_id: node }, node);
    expect(await connections.takeAll('here')).toEqual([{ run_id: 'here' }]);
    expect(await connections.takeAll(null)).toEqual([{ run_id: 'there' }]);

    for (const threadId of ['a', 'b']) await connections.setThread('key', threadId);
    expect(await connections.threadOf('key')).toBe('b');
    await threads.delete('b', AT);
    expect(await connections.threadOf('key')).toBeUndefined();
  });
}
