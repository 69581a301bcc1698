import { readdirSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { GaryxClient } from '../../src/client/index.ts';
import { echo, startTestGateway } from '../support/gateway.ts';
import { upload } from '../support/storage.ts';

const CONFLICT = { code: 'conflict', status: 409, message: expect.stringMatching(/Use a new key/) };

let gateway;
let threads;
beforeAll(async () => {
  gateway = await startTestGateway({ config: { default_agent: 'echo', agents: { echo } } });
  threads = gateway.client.threads;
});

test('a key that comes with another file of the same name and size is a conflict', async () => {
  const threadId = await gateway.newThread('echo');
  const send = (content) => {
    const attachments = [upload('a.txt', 'same'), upload('b.txt', content)];
    return threads.send(threadId, { text: 'Look.', attachments }, { idempotencyKey: 'k' });
  };
  const { run_id } = await send('one');
  await expect(send('two')).rejects.toMatchObject(CONFLICT);
  expect(await send('one')).toMatchObject({ run_id });
});

test('a key that comes with another slash command is a conflict', async () => {
  const threadId = await gateway.newThread('echo');
  const send = (text) => threads.send(threadId, { text }, { idempotencyKey: 'k' });
  await send('/help');
  await expect(send('/stop')).rejects.toMatchObject(CONFLICT);
});

test('requests with one key create one thread and one workspace, even at the same time', async () => {
  const count = async () => [
    (await gateway.client.status()).threads.total,
    readdirSync(gateway.home.workspaces).length,
  ];
  await threads.create();
  const before = await count();
  const create = () => threads.create({ title: 'Once' }, { idempotencyKey: 'together' });
  const made = await Promise.all([create(), create(), create()]);
  await gateway.restart();
  expect([...made, await create()]).toEqual(Array(4).fill(made[0]));
  expect(await count()).toEqual(before.map((number) => number + 1));
});

test('a key that comes with another request for a thread is a conflict', async () => {
  const create = (title) => threads.create({ title }, { idempotencyKey: 'titled' });
  await create('One');
  await expect(create('Two')).rejects.toMatchObject(CONFLICT);
});

test('a request for a thread that was refused does not use up its key', async () => {
  const create = (agent_id) => threads.create({ agent_id }, { idempotencyKey: 'refused' });
  await expect(create('nobody')).rejects.toMatchObject({ code: 'unknown_agent' });
  expect(await create('echo')).toMatchObject({ agent_id: 'echo' });
});

test('two members who choose the same key each get a thread', async () => {
  const { token } = await gateway.client.tokens.create({ name: 'member' });
  const member = new GaryxClient({ url: gateway.url, token });
  const [mine, theirs] = await Promise.all(
    [threads, member.threads].map((api) => api.create({}, { idempotencyKey: '1' })),
  );
  expect(mine.thread_id).not.toBe(theirs.thread_id);
});
