// What the core relies on in a store. Every engine runs this suite.

import { beforeEach, expect, test } from 'vitest';
import { MiB } from '../../src/base/bytes.ts';
import { RawJson } from '../../src/base/raw-json.ts';
import { listAll, pagesOf } from '../../src/protocol/pages.ts';
import { MAX_UNFILED } from '../../src/store/tables/intake.ts';
import { brokerContract } from './broker-contract.ts';
import { chatContract } from './chat-contract.ts';
import { overviewContract } from './overview-contract.ts';
import { snapshotContract } from './snapshot-contract.ts';

const AT = '2027-01-01T00:00:00.000Z';
const AWKWARD = `nul \0 half \ud800 '; drop table runs; -- 😀`;
const DONE = { status: 'completed', error: null, usage: null, silent: false, joined_run_id: null };

const thread = (thread_id, title = null) => ({
  thread_id,
  title,
  agent_id: 'probe',
  workspace_dir: '/work',
  workspace_kind: 'folder',
  created_at: AT,
});

const run = (run_id, thread_id, prompt = 'hello') => ({
  ...DONE,
  run_id,
  thread_id,
  prompt,
  status: 'queued',
  origin: 'message',
  channel: 'api',
  sender: null,
  attachments: [],
  agent_id: null,
  text: '',
  queued_seq: 1,
  created_at: AT,
  started_at: null,
  ended_at: null,
});

const followup = (schedule_id, scheduled_for, thread_id = 'a') => ({
  schedule_id,
  scheduled_for,
  thread_id,
  run_id: `by-${schedule_id}`,
  prompt: AWKWARD,
  reason: null,
  created_at: AT,
});

const call = (call_id, fields = {}) => ({
  call_id,
  thread_id: 'a',
  run_id: 'r1',
  server: 'wiki',
  tool: 'get',
  outcome: 'ok',
  started_at: AT,
  arguments: new RawJson(`{"id": 1234567890123456789, "text": ${JSON.stringify(AWKWARD)}}`),
  ...fields,
});

const note = (seq, thread_id = 'a') => ({ thread_id, seq, type: 'text', text: AWKWARD });
const toolEnded = (seq, thread_id = 'a') => ({
  thread_id,
  seq,
  type: 'tool_ended',
  result: AWKWARD,
});
const pluck = (items, key) => items.map((item) => item[key]);

function file(file_id) {
  const content = Buffer.from([0, 255, 39]);
  return { file_id, name: 'kůň.bin', media_type: 'image/png', bytes: 3, sha256: 'digest', content };
}

export function storeContract(openStore) {
  let store;
  beforeEach(async () => {
    store = await openStore();
    await store.threads.insert(thread('a', AWKWARD));
    await store.threads.insert(thread('b'));
    return () => store.close();
  });

  chatContract(() => store);
  snapshotContract(() => store);
  brokerContract(() => store);
  overviewContract(() => store, { run, followup });

  /** Deletes a thread with all its rows, and counts the slices. */
  async function erase(threadId) {
    await store.threads.delete(threadId, AT);
    let slices = 0;
    while (await store.threads.removeSlice(threadId)) slices++;
    return slices;
  }

  test('any text comes back as it went in', async () => {
    await store.runs.insert(run('r1', 'a', AWKWARD), null);
    await store.runs.end('r1', DONE, AWKWARD, AT);
    expect(await store.threads.get('a')).toMatchObject({ title: AWKWARD, session: null });
    expect(await store.runs.get('r1')).toMatchObject({ prompt: AWKWARD, text: AWKWARD });
  });

  test('a transaction that fails leaves nothing', async () => {
    const failing = store.transaction(async (tables) => {
      await tables.runs.insert(run('r1', 'a'), null);
      await tables.threads.advanceSeqs(['a'], 5, AT);
      throw new Error('stop');
    });
    await expect(failing).rejects.toThrow('stop');
    expect(await store.runs.get('r1')).toBeUndefined();
    expect(await store.threads.advanceSeqs(['a', 'gone'], 2, AT)).toEqual([
      { thread_id: 'a', last_seq: 2 },
    ]);
  });

  test('the database allows a thread one running run, and a run one end', async () => {
    for (const id of ['r1', 'r2']) await store.runs.insert(run(id, 'a'), null);
    await store.runs.start('r1', 'probe', AT);
    await expect(store.runs.start('r2', 'probe', AT)).rejects.toThrow(/unique/i);
    expect(await store.threads.count()).toEqual({ active: 1, total: 2 });

    expect(await store.runs.end('r1', DONE, 'first', AT)).toBe(true);
    expect(await store.runs.end('r1', DONE, 'second', AT)).toBe(false);
    expect((await store.threads.get('a')).status).toBe('queued');
    await store.runs.start('r2', 'probe', AT);
    expect(await store.runs.running(null)).toEqual(['r2']);
  });

  test('queues keep their order, whatever the ids and times', async () => {
    for (const [id, threadId] of ['zb', 'ya', 'xb', 'wb']) {
      await store.runs.insert(run(id, threadId), null);
    }
    expect(await store.runs.waitingThreads(null)).toEqual(['b', 'a']);
    expect(pluck(await store.runs.queued('b'), 'run_id')).toEqual(['z', 'x', 'w']);
    expect(await store.runs.countQueued('b')).toBe(3);
    expect(pluck(await store.runs.before(run('w', 'b'), 5, 99), 'run_id')).toEqual(['x', 'z']);
  });

  // At two bytes a character, so that a bound in characters would let twice as many in.
  const long = (bytes) => 'é'.repeat(bytes / 2);
  const text = long(1.5 * MiB);
  const LISTS = {
    events: {
      add: (n) => store.events.insert([{ ...note(n), text }]),
      list: (query) => store.events.list('a', query),
    },
    matches: {
      add: (n) => store.events.insert([{ ...note(n), text }]),
      list: (query) => store.events.search({ ...query, q: 'é' }),
    },
    runs: {
      add: (n) => store.runs.insert(run(`r${n}`, 'a', text), null),
      list: (query) => store.runs.list('a', query),
    },
    approvals: {
      add: (n) =>
        store.approvals.save({ approval_id: `q${n}`, thread_id: 'a', status: 'pending', text }),
      list: (query) => store.approvals.list({ ...query, status: 'any' }),
    },
    tool_calls: {
      add: (n) => store.toolCalls.insert([call(`c${n}`, { error: text })]),
      list: (query) => store.toolCalls.list(query),
    },
    followups: {
      add: (n) => store.followups.insert({ ...followup(`f${n}`, AT), prompt: text }, 'scheduled'),
      list: (query) => store.followups.listPending(query),
    },
    automations: {
      add: (n) => store.automations.save({ automation_id: `m${n}`, next_run_at: null, text }),
      list: (query) => store.automations.list(query),
    },
  };

  test.each(Object.keys(LISTS))('a page of %s ends at 4 MiB, with a cursor', async (name) => {
    const { add, list } = LISTS[name];
    for (const n of [1, 2, 3]) await add(n);
    const lengths = [];
    for await (const page of pagesOf((cursor) => list({ cursor, limit: 9, order: 'newest' }))) {
      lengths.push(page[name].length);
    }
    expect(lengths).toEqual([2, 1]);
  });

  test('an event that is longer than a page has one to itself', async () => {
    await store.events.insert([note(1), { ...note(2), text: long(5 * MiB) }, note(3)]);
    const list = (query) => store.events.list('a', { ...query, order: 'oldest' });
    expect(await listAll(list, (page) => [pluck(page.events, 'seq')])).toEqual([[1], [2], [3]]);
  });

  test('of a long event, a stream reads only the number', async () => {
    await store.events.insert([{ ...note(1), text }, note(2)]);
    expect(await store.events.nextShort('a', 0, 999)).toEqual({
      events: [{ seq: 1 }],
      hasMore: true,
    });
    expect(await store.events.nextShort('a', 1, 999)).toEqual({
      events: [note(2)],
      hasMore: false,
    });
  });

  test('earlier runs come cut short, from as many pages as they take', async () => {
    for (const n of [1, 2, 3, 4, 5]) await LISTS.runs.add(n);
    const earlier = await store.runs.before(run('r5', 'a'), 3, 2);
    expect(earlier.map(({ run_id, prompt }) => run_id + prompt)).toEqual(['r4éé', 'r3éé', 'r2éé']);
  });

  test('threads are found by the start of their ids, which is no pattern', async () => {
    for (const id of ['t::a1', 't::a2', 't::b1']) await store.threads.insert(thread(id));
    const find = async (id_prefix) =>
      pluck((await store.threads.list({ id_prefix, limit: 9 })).threads, 'thread_id');
    expect(await find('t::a')).toEqual(['t::a2', 't::a1']);
    expect(await find('t::b1')).toEqual(['t::b1']);
    expect(await find('t::%')).toEqual([]);
  });

  test("a thread's entrance has its queue's length and a key's run, until it is deleted", async () => {
    await store.runs.insert(run('r1', 'a'), 'key');
    await store.runs.insert(run('r2', 'a'), null);
    await store.runs.insert(run('r3', 'b'), 'other');
    await store.runs.start('r1', 'probe', AT);

    const entrance = { title: AWKWARD, followup_chain: 0, queued: 1, earlier_run_id: null };
    expect(await store.runs.entrance('a', 'key')).toEqual({ ...entrance, earlier_run_id: 'r1' });
    expect(await store.runs.entrance('a', 'other')).toEqual(entrance);
    expect(await store.runs.entrance('a', null)).toEqual(entrance);
    await store.threads.delete('a', AT);
    expect(await store.runs.entrance('a', null)).toBeUndefined();
  });

  test('an idempotency key is unique within its thread', async () => {
    await store.runs.insert(run('r1', 'a'), 'key');
    await store.runs.insert(run('r2', 'b'), 'key');
    await expect(store.runs.insert(run('r3', 'a'), 'key')).rejects.toThrow(/unique/i);
    expect(await store.runs.findByKey('b', 'key')).toEqual(run('r2', 'b'));
  });

  test('events page in both directions without gaps or repeats', async () => {
    const events = Array.from({ length: 250 }, (_, index) => note(index + 1));
    await store.events.insert([...events, note(1, 'b')]);

    const first = await store.events.list('a', { limit: 125, order: 'oldest' });
    const cursor = first.next_cursor;
    const second = await store.events.list('a', { limit: 125, order: 'oldest', cursor });
    expect([...first.events, ...second.events]).toEqual(events);
    expect(second.next_cursor).toBeNull();

    const window = { after_seq: 5, before_seq: 9, limit: 9, order: 'newest' };
    expect(pluck((await store.events.list('a', window)).events, 'seq')).toEqual([8, 7, 6]);
  });

  test("calls' events and audit rows keep their order and cursors, however many follow", async () => {
    const events = [];
    const cursors = new Map();
    for (let round = 0; round < 9; round++) {
      const seqs = Array.from({ length: MAX_UNFILED / 4 + 1 }, (_, n) => events.length + n + 1);
      const batch = seqs.map((seq) => (seq % 10 ? toolEnded(seq) : note(seq)));
      events.push(...batch);
      await store.events.insert([...batch, toolEnded(round + 1, 'b')]);
      await store.toolCalls.insert(seqs.map((seq) => call(`c${seq}`, { run_id: `r${seq % 2}` })));
      const newest = await store.toolCalls.list({ limit: 1, order: 'newest' });
      cursors.set(newest.next_cursor, `c${events.length - 1}`);
    }

    const all = (read, key, order) =>
      listAll(
        (page) => read({ ...page, limit: 300, order }),
        (page) => page[key],
      );
    const ofThread = (query) => store.events.list('a', query);
    expect(await all(ofThread, 'events', 'oldest')).toEqual(events);
    expect(await all(ofThread, 'events', 'newest')).toEqual(events.toReversed());
    const ofRun = (query) => store.toolCalls.list({ ...query, run_id: 'r1' });
    const odd = events.filter(({ seq }) => seq % 2).map(({ seq }) => `c${seq}`);
    expect(pluck(await all(ofRun, 'tool_calls', 'oldest'), 'call_id')).toEqual(odd);
    for (const [cursor, callId] of cursors) {
      const page = await store.toolCalls.list({ limit: 1, order: 'newest', cursor });
      expect(pluck(page.tool_calls, 'call_id')).toEqual([callId]);
    }
  });

  test('follow-ups come due in time order, and not again once fired', async () => {
    await store.followups.insert(followup('late', '2027-03-01T00:00:00.000Z'), 'scheduled');
    await store.followups.insert(followup('soon', '2027-02-01T00:00:00.000Z', 'b'), 'scheduled');
    expect(pluck(await store.followups.soonest(9), 'schedule_id')).toEqual(['soon', 'late']);

    await store.followups.markFired('soon', 'r9');
    expect(pluck(await store.followups.soonest(9), 'schedule_id')).toEqual(['late']);
    expect(await store.followups.countPending('b')).toBe(0);
    expect(await store.followups.thatWoke(run('r9', 'b'))).toMatchObject({ schedule_id: 'soon' });
    expect(await store.followups.scheduledBy('by-late')).toMatchObject({ prompt: AWKWARD });
    expect(await store.followups.continuationOf('by-late')).toBeUndefined();
  });

  test('recovery is given the events after a point, without the messages that still wait', async () => {
    await store.runs.insert({ ...run('started', 'a'), queued_seq: 2 }, null);
    await store.runs.start('started', 'probe', AT);
    await store.runs.insert({ ...run('waiting', 'a'), queued_seq: 3 }, null);
    await store.runs.insert({ ...run('elsewhere', 'b'), queued_seq: 4 }, null);
    await store.events.insert([1, 2, 3, 4].map((seq) => note(seq)));

    expect(pluck((await store.events.pastTheQueue('a', 1)).events, 'seq')).toEqual([2, 4]);
  });

  test('a search of the audit pages through its matches, and reads a bounded stretch at a time', async () => {
    const wanted = ['c1', 'c2', 'c3'].map((id) => call(id, { arguments: { path: 'C:\\Zürich' } }));
    const others = Array.from({ length: 1000 }, (_, n) => call(`other${n}`));
    await store.toolCalls.insert([...wanted, ...others]);
    const search = (cursor) =>
      store.toolCalls.list({ q: 'c:\\ZÜR path', limit: 2, order: 'newest', cursor });
    const pages = [];
    for await (const page of pagesOf(search)) pages.push(pluck(page.tool_calls, 'call_id'));
    expect(pages).toEqual([[], ['c3', 'c2'], ['c1']]);
  });

  test('the audit filters by each column, and prunes only what is old', async () => {
    const later = '2027-06-01T00:00:00.000Z';
    const others = { thread_id: 'b', run_id: 'r2', server: 'git', tool: 'log', outcome: 'error' };
    await store.toolCalls.insert([call('c1'), call('c2', { ...others, started_at: later })]);
    const list = async (filter) =>
      (await store.toolCalls.list({ limit: 9, order: 'oldest', ...filter })).tool_calls;

    for (const [column, value] of Object.entries(others)) {
      expect(pluck(await list({ [column]: value }), 'call_id')).toEqual(['c2']);
    }
    expect(await list({ run_id: 'r1' })).toEqual([call('c1')]);
    expect(await store.toolCalls.prune(later, 9)).toBe(1);
    expect(pluck(await list(), 'call_id')).toEqual(['c2']);
  });

  test('search finds every word, in any case and script, and takes no word for syntax', async () => {
    const texts = [
      'Žluťoučký KŮŇ ate 50% of a_b',
      `${'pad '.repeat(99)}東京都 say "or" NOT`,
      AWKWARD,
    ];
    await store.events.insert(texts.map((text, index) => ({ ...note(index + 1), text })));
    await store.events.insert([
      { ...note(1, 'b'), type: 'run_queued', prompt: 'a kůň, axb', attachments: [] },
    ]);
    const search = (q, paging) => store.events.search({ q, limit: 9, ...paging });
    const found = async (q) => (await search(q)).matches.map((one) => one.thread_id + one.seq);

    expect(await found('kůň')).toEqual(['b1', 'a1']);
    expect(await found('KŮŇ ťouč')).toEqual(['a1']);
    for (const q of ['a_b', '%', '50%']) expect(await found(q), q).toEqual(['a1']);
    for (const q of ['東京', '"or" not', '"']) expect(await found(q), q).toEqual(['a2']);
    for (const q of ["'; drop", '😀', 'nul\0half']) expect(await found(q), q).toEqual(['a3']);
    expect((await search('東京')).matches[0].snippet).toMatch(/^….*東京都 say "or" NOT$/);

    const first = await search('kůň', { limit: 1 });
    const second = await search('kůň', { cursor: first.next_cursor });
    expect(pluck([...first.matches, ...second.matches], 'role')).toEqual(['user', 'agent']);
    await erase('b');
    expect([await found('kůň'), (await store.threads.count()).total]).toEqual([['a1'], 1]);
  });

  test('search ignores accents and quotes, and knows titles and the names of files', async () => {
    const far = `${'é'.normalize('NFD').repeat(500)} Off to Zürich at noon`;
    await store.events.insert([
      { ...note(1), text: far },
      { ...note(2), type: 'run_queued', prompt: '', attachments: [{ name: 'Größe.csv' }] },
      { ...note(3), type: 'file', name: 'chart.png' },
    ]);
    const search = async (q, files?) => (await store.events.search({ q, files, limit: 9 })).matches;
    for (const q of ['zurich', '"zürich"', "'noon'", '“to zurich” off']) {
      expect(await search(q), q).toMatchObject([{ snippet: expect.stringContaining('to Zürich') }]);
    }
    for (const q of ['"zurich to"', '" "']) expect(await search(q), q).toEqual([]);
    expect(await search('große.csv', 'true')).toMatchObject([{ seq: 2, role: 'user' }]);
    expect(await search('chart')).toEqual([]);
    expect(await search('chart', 'true')).toMatchObject([{ seq: 3, role: 'agent' }]);

    const titled = async (title) =>
      pluck((await store.threads.list({ title, limit: 9 })).threads, 'thread_id');
    await store.threads.update('b', { title: 'Café opening' });
    await store.threads.update('b', { followup_chain: 1 });
    expect([await titled('OPEN cafe'), await titled('%')]).toEqual([['b'], []]);
    await store.threads.update('b', { title: null });
    expect(await titled('cafe')).toEqual([]);
  });

  test('search finds short and long words that lie far apart, page after page', async () => {
    const textOf = (seq) => (seq % 250 === 1 ? 'common § rare' : 'common');
    await store.events.insert(
      Array.from({ length: 800 }, (_, n) => ({ ...note(n + 1), text: textOf(n + 1) })),
    );
    for (const q of ['§', 'common §', 'rare common']) {
      const first = await store.events.search({ q, limit: 3 });
      const second = await store.events.search({ q, limit: 3, cursor: first.next_cursor });
      const pages = [first, second].map((page) => pluck(page.matches, 'seq'));
      expect([pages, second.next_cursor], q).toEqual([[[751, 501, 251], [1]], null]);
    }
  });

  test('a file comes back byte for byte, with its description', async () => {
    const { content, ...description } = file('f1');
    await store.files.insert(file('f1'), { thread_id: 'a', run_id: 'r1' });
    expect(await store.files.contentOf('f1')).toEqual(content);
    expect(await store.files.get('f1')).toEqual(description);
  });

  test("a queued message's files have not been given to the agent", async () => {
    for (const run_id of ['r1', 'r2']) {
      await store.runs.insert(run(run_id, 'a'), null);
      await store.files.insert(file(`attachment::of-${run_id}`), { thread_id: 'a', run_id });
    }
    await store.files.insert(file('file::of-the-reply'), { thread_id: 'a', run_id: 'r1' });
    await store.runs.start('r1', 'probe', AT);
    expect(pluck(await store.files.givenToAgent('a'), 'file_id')).toEqual(['attachment::of-r1']);
  });

  test('a file is an orphan once its thread or its delivery is gone', async () => {
    await store.files.insert(file('f1'), { thread_id: 'a', run_id: 'r1' });
    await store.files.insert(file('f2'), { thread_id: 'b', run_id: 'r2' });
    await store.files.insert(file('f3'), { delivery_id: 'pruned' });
    await erase('a');
    expect((await store.files.orphans(9)).sort()).toEqual(['f1', 'f3']);
  });

  test('a thread is unused only while it is old, on the node, and has nothing to come', async () => {
    const disuse = { since: '2028-01-01T00:00:00.000Z', nodeId: null };
    const unused = async (changes) =>
      (await store.threads.unused({ ...disuse, ...changes }, 9)).sort();
    expect(await unused()).toEqual(['a', 'b']);
    expect(await unused({ since: AT })).toEqual([]);
    expect(await unused({ nodeId: 'east' })).toEqual([]);

    await store.followups.insert(followup('f1', AT), 'limit');
    await store.automations.save({ automation_id: 'x', next_run_at: null, thread_id: 'b' });
    expect(await unused()).toEqual([]);
    await store.followups.markFired('f1', 'r1');
    expect(await store.threads.isUnused('a', disuse)).toBe(true);
    await store.runs.insert(run('r1', 'a'), null);
    expect(await store.threads.isUnused('a', disuse)).toBe(false);
  });

  test('usage adds up, by day and by agent', async () => {
    const tokens = {
      input_tokens: 3e9,
      output_tokens: 2,
      cache_read_tokens: 0,
      cache_write_tokens: 0,
    };
    const amounts = { ...tokens, runs: 1, unpriced_runs: 0, searches: 0, cost_usd: 0.25 };
    for (const day of ['2027-01-01', '2027-01-01', '2027-01-02', '2027-01-03']) {
      await store.usage.add({ day, agent_id: 'probe', thread_id: 'a' }, amounts);
    }
    const days = { from: '2027-01-01', to: '2027-01-02' };
    expect(await store.usage.total(days)).toMatchObject({ input_tokens: 9e9, cost_usd: 0.75 });
    expect((await store.usage.total({ ...days, agent_id: 'other' })).runs).toBe(0);
    expect(pluck(await store.usage.grouped(days, 'day'), 'runs')).toEqual([2, 1]);
    expect(await store.usage.grouped(days, 'agent')).toMatchObject([{ key: 'probe', runs: 3 }]);
  });

  test("a thread's approvals are looked through by their ids, however large they are", async () => {
    const request = { thread_id: 'a', status: 'pending', server: 'repo', tool: 'push' };
    await store.approvals.save({ ...request, approval_id: 'big', arguments: 'x'.repeat(2 ** 20) });
    await store.approvals.save({ ...request, approval_id: 'other', tool: 'pull' });
    await store.approvals.save({ ...request, approval_id: 'question', questions: [] });
    expect(await store.approvals.idsIn('a', 'pending')).toEqual(['big', 'other', 'question']);
    expect(await store.approvals.idsIn('a', 'pending', request)).toEqual(['big']);
  });

  test('an approval is replaced in place, and found by its status', async () => {
    const approval = { approval_id: 'q', thread_id: 'a', status: 'pending', arguments: AWKWARD };
    await store.approvals.save(approval);
    await store.approvals.save({ ...approval, status: 'denied' });
    expect(await store.approvals.idsIn('a', 'pending')).toEqual([]);
    const { approvals } = await store.approvals.list({ limit: 9, status: 'any', order: 'oldest' });
    expect(approvals).toEqual([{ ...approval, status: 'denied' }]);
  });

  test('the automation that is due first is found, and keeps its newest activity', async () => {
    const times = { paused: null, late: '2027-06-01T00:00:00.000Z', soon: AT };
    for (const [automation_id, next_run_at] of Object.entries(times)) {
      await store.automations.save({ automation_id, next_run_at, prompt: AWKWARD });
    }
    expect(await store.automations.soonest()).toMatchObject({ automation_id: 'soon' });
    for (const missed of [1, 2, 3]) {
      await store.automations.addActivity({ automation_id: 'soon', run_id: null, missed }, 2);
    }
    const { activity } = await store.automations.activity('soon', { limit: 9 });
    expect(pluck(activity, 'missed')).toEqual([3, 2]);
  });

  test('automations that watch a tool come in the order of their next polls', async () => {
    const { automations } = store;
    const save = (automation_id, poll_at) =>
      automations.save({ automation_id, next_run_at: null, watching: poll_at && { poll_at } });
    await save('late', '2027-06-01T00:00:00.000Z');
    await save('timed');
    await save('soon', AT);
    expect(await automations.watching()).toEqual([
      { automation_id: 'soon', poll_at: AT },
      { automation_id: 'late', poll_at: '2027-06-01T00:00:00.000Z' },
    ]);
    await save('soon');
    expect(pluck(await automations.watching(), 'automation_id')).toEqual(['late']);
  });

  test("an automation's queued runs are counted, and no others", async () => {
    const { automations, runs } = store;
    const queuedBy = { r1: 'hook', r2: 'hook', r3: 'hook', r4: 'other' };
    for (const [run_id, automation_id] of Object.entries(queuedBy)) {
      await automations.save({ automation_id, next_run_at: null });
      await runs.insert(run(run_id, 'a'), null);
      await automations.addActivity({ automation_id, run_id }, 9);
    }
    await automations.addActivity({ automation_id: 'hook', run_id: null }, 9);
    await runs.start('r1', 'probe', AT);
    expect(await automations.countQueued('hook')).toBe(2);
    expect(await automations.countQueued('none')).toBe(0);
  });

  test('a token is found by its hash until it expires', async () => {
    const token = { kind: 'session', name: null, created_at: AT };
    await store.tokens.insert({ ...token, token_id: 'old', expires_at: AT }, 'h1');
    await store.tokens.insert({ ...token, token_id: 'lasting', expires_at: null }, 'h2');
    expect((await store.tokens.withHash('h1')).token_id).toBe('old');
    await store.tokens.deleteExpired(AT);
    expect(pluck((await store.tokens.list({ limit: 9 })).tokens, 'token_id')).toEqual(['lasting']);
  });

  test("a node's work is its own, and is stranded once it is down", async () => {
    const node = { node_id: 'east', term: 't', state: 'up', draining: false };
    await store.nodes.save(node);
    for (const id of ['a', 'b']) await store.threads.update(id, { node_id: 'east' });
    await store.runs.insert(run('r1', 'a'), null);
    expect(await store.runs.waitingThreads('west')).toEqual([]);
    expect(await store.nodes.list()).toEqual([{ ...node, running: 0, waiting: 1 }]);
    expect(await store.nodes.get('east')).toEqual(node);
    expect(await store.nodes.strandedThreads()).toEqual([]);
    await store.nodes.save({ ...node, state: 'down' });
    expect(await store.nodes.strandedThreads()).toEqual(['a']);

    await store.threads.update('a', { told_to_wait_seq: 1 });
    expect(await store.nodes.strandedThreads()).toEqual([]);
    await store.threads.update('a', { workspace_kind: 'private' });
    expect(await store.nodes.strandedThreads()).toEqual(['a']);
  });

  test('a deleted thread is hidden at once, with all that could act or be found', async () => {
    await store.runs.insert(run('r1', 'a'), null);
    await store.events.insert([note(1)]);
    await store.followups.insert(followup('f1', AT), 'scheduled');
    await store.approvals.save({ approval_id: 'q', thread_id: 'a', status: 'denied' });
    await store.threads.delete('a', AT);

    expect(await store.threads.deleted()).toMatchObject([{ thread_id: 'a' }]);
    expect(pluck((await store.threads.list({ limit: 9 })).threads, 'thread_id')).toEqual(['b']);
    expect((await store.threads.count()).total).toBe(1);
    expect(await store.threads.advanceSeqs(['a'], 1, AT)).toEqual([]);
    expect((await store.events.search({ q: 'half', limit: 9 })).matches).toEqual([]);
    expect(await store.followups.soonest(9)).toEqual([]);
    const found = [store.threads.get('a'), store.runs.get('r1'), store.approvals.get('q')];
    expect(await Promise.all(found)).toEqual([undefined, undefined, undefined]);
  });

  test("a deleted thread's rows go in slices of bounded size, and no other thread's", async () => {
    for (const n of [1, 2, 3]) await LISTS.runs.add(n);
    await store.runs.insert(run('kept', 'b'), null);
    await store.runs.insert(run('r4', 'a'), null);
    expect(await erase('a')).toBe(2);
    expect(await store.execute('select run_id from runs')).toEqual([{ run_id: 'kept' }]);
    expect(await store.threads.deleted()).toEqual([]);
  });

  test("a deleted thread's site can be kept for its node, without its title", async () => {
    await store.threads.update('a', { title: 'Private' });
    await store.threads.delete('a', AT);
    while (await store.threads.removeSlice('a', { keepSite: true }));
    expect(await store.threads.deleted()).toMatchObject([
      { thread_id: 'a', workspace_dir: '/work' },
    ]);
    expect(await store.execute('select distinct title, folded_title from threads')).toEqual([
      { title: 'null', folded_title: '' },
    ]);
  });

  test('a worktree that is due to be tidied is found, until its thread is deleted', async () => {
    await store.threads.update('a', { worktree_due: true });
    expect(await store.threads.withWorktreeDue(null)).toEqual(['a']);
    expect(await store.threads.withWorktreeDue('west')).toEqual([]);
    await store.threads.delete('a', AT);
    expect(await store.threads.withWorktreeDue(null)).toEqual([]);
  });

  test('deleting a thread takes all but its audit rows', async () => {
    await store.runs.insert(run('r1', 'a'), null);
    await store.events.insert([note(1), toolEnded(2)]);
    await store.followups.insert(followup('f1', AT), 'scheduled');
    await store.toolCalls.insert([call('c1')]);
    await erase('a');

    const all = { limit: 9, order: 'oldest' };
    expect(await store.runs.get('r1')).toBeUndefined();
    expect((await store.events.list('a', all)).events).toEqual([]);
    expect(await store.followups.soonest(9)).toEqual([]);
    expect(await store.threads.advanceSeqs(['a'], 1, AT)).toEqual([]);
    expect((await store.toolCalls.list(all)).tool_calls).toHaveLength(1);
  });
}
