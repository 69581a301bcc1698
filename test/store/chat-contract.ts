// The part of the store contract that the chat channels rely on. Threads `a` and `b` exist.
import { expect, test } from 'vitest';

const at = (minute) => `2027-01-01T00:0${minute}:00.000Z`;
const AWKWARD = `nul \0 half \ud800 '; drop table inbox; -- 😀`;
const account = 'telegram:main';
const home = { account, chat: '1' };
const topic = { account, chat: '-2/7' };

const outgoing = (delivery_id, fields = {}) => ({
  delivery_id,
  ...home,
  room: '1',
  thread_id: 'a',
  ref: null,
  summary: AWKWARD,
  status: 'pending',
  sent_parts: 0,
  created_at: at(1),
  ...fields,
});
const text = { kind: 'text', text: AWKWARD, markdown: true };

export function chatContract(getStore) {
  test("an account's state is replaced whole", async () => {
    const { accounts } = getStore();
    await accounts.save({ name: account, state: 'connecting' });
    await accounts.save({ name: account, state: 'failed', last_error: AWKWARD });
    expect(await accounts.list()).toEqual([
      { name: account, state: 'failed', last_error: AWKWARD },
    ]);
    await accounts.delete(account);
    expect(await accounts.list()).toEqual([]);
  });

  test('a chat has one thread, and a thread keeps its last chat and its creator', async () => {
    const { bindings, threads } = getStore();
    await bindings.bind(home, 'a', 'ann');
    await bindings.bind(home, 'b', 'ann');
    expect(await bindings.threadOf(home)).toBe('b');
    expect(await bindings.chatOf('a')).toEqual(home);

    await bindings.bind(topic, 'a', null);
    expect(await bindings.chatOf('a')).toEqual(topic);
    await bindings.bind(home, 'a', null);
    expect(await bindings.createdBy(account, 'ann', 9)).toEqual(['a', 'b']);
    expect(await bindings.createdBy('slack:main', 'ann', 9)).toEqual([]);
    expect((await bindings.list({ account, limit: 9 })).bindings).toEqual([
      { ...home, thread_id: 'a' },
      { ...topic, thread_id: 'a' },
    ]);

    await threads.delete('a', '2027-01-01T00:00:00.000Z');
    expect(await bindings.threadOf(home)).toBeUndefined();
  });

  test("a chat's bindings and unsent messages move to its new id", async () => {
    const { chats, bindings, outbox } = getStore();
    const moved = { account, chat: '-9' };
    await chats.save(home, { seen: '7', seen_by: 'a' });
    await chats.save(home, { moved_to: moved.chat });
    expect(await chats.get(home)).toEqual({ seen: '7', seen_by: 'a', moved_to: '-9' });

    await bindings.bind(home, 'a', 'ann');
    await bindings.move(home, moved.chat);
    expect([await bindings.threadOf(home), await bindings.threadOf(moved)]).toEqual([
      undefined,
      'a',
    ]);
    await bindings.bind(home, 'b', 'ann');
    await bindings.move(home, moved.chat);
    expect(await bindings.threadOf(moved)).toBe('a');

    await outbox.add(outgoing('sent', { status: 'sent' }), text);
    await outbox.add(outgoing('owed'), text);
    await outbox.readdress(home, moved.chat);
    expect(await outbox.next(account, '-9')).toMatchObject({ delivery_id: 'owed', ...moved });
    expect(await outbox.get('sent')).toMatchObject(home);
  });

  test('a delivery is found by each message that it became, until it is pruned', async () => {
    const { outbox } = getStore();
    await outbox.add(outgoing('d1'), text);
    await outbox.update('d1', { status: 'sending', message_id: 'm1' });
    await outbox.update('d1', { status: 'sent', message_id: 'm2' });
    const found = async (room, id) => (await outbox.findPosted(account, room, id))?.delivery_id;
    expect([await found('1', 'm1'), await found(null, 'm2')]).toEqual(['d1', 'd1']);
    expect(await found('2', 'm1')).toBeUndefined();
    await outbox.prune(at(2));
    expect(await found('1', 'm1')).toBeUndefined();
  });

  test('a pairing request expires, and a pairing does not', async () => {
    const { pairings } = getStore();
    const request = (sender) => ({ account, sender, sender_name: AWKWARD, expires_at: at(2) });
    for (const sender of ['ann', 'bob', 'eve']) await pairings.save(request(sender));
    await pairings.save({ ...request('ann'), expires_at: null });
    await pairings.delete(account, 'eve');
    expect(await pairings.list(at(1))).toMatchObject([{ sender: 'ann' }, request('bob')]);
    expect(await pairings.list(at(2))).toMatchObject([{ sender: 'ann' }]);

    await pairings.prune(at(2));
    expect(await pairings.get(account, 'bob')).toBeUndefined();
    expect(await pairings.get(account, 'ann')).toMatchObject({ expires_at: null });
  });

  test('the inbox takes a key once, until it is finished and pruned', async () => {
    const { inbox } = getStore();
    const add = (key, to = account) => inbox.add(to, { key, chat: '1', text: AWKWARD }, at(1));
    expect([await add('k1'), await add('k2'), await add('k1')]).toEqual([true, true, false]);
    expect(await add('k1', 'slack:main')).toBe(true);
    expect(await inbox.waitingChats(account)).toEqual(['1']);

    await inbox.finish(account, ['k1']);
    expect(await inbox.waiting(home, 9)).toEqual([{ key: 'k2', chat: '1', text: AWKWARD }]);
    expect(await add('k1')).toBe(false);
    await inbox.prune(at(2));
    expect([await add('k1'), await add('k2')]).toEqual([true, false]);
  });

  test('cursors come most recently moved first', async () => {
    const { inbox } = getStore();
    await inbox.setCursor(account, 'x', '1', at(1));
    await inbox.setCursor(account, 'y', '2', at(2));
    await inbox.setCursor(account, 'x', '3', at(3));
    expect([...(await inbox.cursors(account, 1))]).toEqual([['x', '3']]);
    expect(await inbox.cursor(account, 'y')).toBe('2');
  });

  test("a delivery's file is deleted when the delivery ends", async () => {
    const { outbox, files } = getStore();
    const file = { file_id: 'f', name: 'f', media_type: 'text/plain', bytes: 1, sha256: '' };
    await outbox.add(outgoing('d1'), { kind: 'file', name: 'f', file_id: 'f' });
    await files.insert({ ...file, content: Buffer.from('f') }, { delivery_id: 'd1' });
    await outbox.update('d1', { status: 'sending' });
    expect([await files.get('f'), await files.orphans(9)]).toEqual([file, []]);
    await outbox.update('d1', { status: 'failed' });
    expect(await files.get('f')).toBeUndefined();
  });

  test("a deleted thread's deliveries are forgotten, but only once all have been sent", async () => {
    const { outbox, threads } = getStore();
    await outbox.add(outgoing('sent', { status: 'sent' }), text);
    await outbox.add(outgoing('owed'), text);
    await outbox.add(outgoing('of-b', { status: 'sent', thread_id: 'b' }), text);
    await outbox.add(outgoing('of-none', { status: 'sent', thread_id: null }), text);
    await threads.delete('a', at(5));
    while (await threads.removeSlice('a'));
    expect(await outbox.pruneOrphans(9)).toBe(0);
    await outbox.update('owed', { status: 'sent' });
    expect(await outbox.pruneOrphans(9)).toBe(2);
    const { deliveries } = await outbox.list({ limit: 9 });
    expect(deliveries.map((one) => one.delivery_id)).toEqual(['of-none', 'of-b']);
  });

  test("the outbox gives a room's entries in order, and drops what it has sent", async () => {
    const { outbox } = getStore();
    await outbox.add(outgoing('d1', { ref: 'r' }), text);
    await outbox.add(outgoing('d2'), { kind: 'amend', target: 'r', text: null });
    await outbox.add(outgoing('d3', { room: '2', created_at: at(3) }), text);
    expect((await outbox.waitingRooms(account)).sort()).toEqual(['1', '2']);
    expect(await outbox.countUnsent(account)).toBe(2);

    await outbox.update('d1', { status: 'sending', sent_parts: 1 });
    expect(await outbox.next(account, '1')).toMatchObject({ delivery_id: 'd1', sent_parts: 1 });
    expect(await outbox.content('d1')).toEqual(text);
    await outbox.update('d1', { status: 'sent', message_id: 'm' });
    expect(await outbox.content('d1')).toBeUndefined();
    expect(await outbox.next(account, '1')).toMatchObject({ delivery_id: 'd2' });
    expect(await outbox.find(account, 'r')).toMatchObject({ message_id: 'm', summary: AWKWARD });

    const listed = async (query) =>
      (await outbox.list({ limit: 9, ...query })).deliveries.map((one) => one.delivery_id);
    expect(await listed({ account, thread_id: 'a' })).toEqual(['d3', 'd1']);
    expect(await listed({ status: 'sent' })).toEqual(['d1']);
    await outbox.prune(at(2));
    expect(await listed()).toEqual(['d3']);
  });
}
