// Inputs that are each within the limits, and together far larger than the gateway's heap.
import { once } from 'node:events';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { holdRun, wokenRun } from '../../support/held-run.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { expectUnharmed, spawnCappedGateway } from './capped.ts';

/** One character beyond Latin-1 doubles the room that a string takes in the heap. */
const text = '€'.padEnd(MiB - 2, 'x');

async function withLongQueue(length) {
  const gateway = await spawnCappedGateway();
  const { threadId } = await holdRun(gateway);
  for (let count = 0; count < length; count++)
    await gateway.client.threads.send(threadId, { text });
  return { gateway, threadId };
}

test('after a crash with a queue of large messages, the gateway starts and can stop them', async () => {
  const { gateway, threadId } = await withLongQueue(150);
  await gateway.kill();
  await gateway.start();
  await wokenRun(gateway, threadId);
  const { run_ids } = await gateway.client.threads.interrupt(threadId, { all: true });
  expect(run_ids).toHaveLength(150);
  await expectUnharmed(gateway);
});

test('readers that stall on a thread of large messages hold little', async () => {
  const { gateway, threadId } = await withLongQueue(40);
  const headers = { accept: 'text/event-stream', authorization: `Bearer ${gateway.token}` };
  for (let count = 0; count < 20; count++) {
    const reading = get(`${gateway.url}/api/threads/${threadId}/events`, { headers });
    cleanUpLater(() => reading.destroy());
    (await once(reading, 'response'))[0].on('error', () => {});
  }
  for await (const { seq } of gateway.client.threads.follow(threadId)) if (seq === 42) break;
  await expectUnharmed(gateway);
});

test('sixteen of the largest uploads at once all arrive', async () => {
  const { gateway, threadId } = await withLongQueue(0);
  const attachments = [{ name: 'a.bin', data: Buffer.alloc(20 * MiB).toString('base64') }];
  const body = Buffer.from(JSON.stringify({ text: 'a file', attachments }));
  const upload = async () =>
    (await gateway.fetch(`/api/threads/${threadId}/messages`, { method: 'POST', body })).status;
  expect(await Promise.all(Array.from({ length: 16 }, upload))).toEqual(Array(16).fill(202));
  await expectUnharmed(gateway);
});
