import { hash, randomBytes } from 'node:crypto';
import { createServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { listening } from '../../support/listening.ts';
import { startWithDoors } from './support.ts';

test('a tunnel carries every byte both ways, to a reader that falls behind', async () => {
  const echo = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket));
  const host = `127.0.0.1:${await listening(echo)}`;
  const door = await (await startWithDoors()).openDoor({ hosts: [host] });
  const { socket } = await door.connect(host);

  const sent = randomBytes(48 * 2 ** 20);
  socket.end(sent);
  const received = [];
  for await (const chunk of socket) {
    received.push(chunk);
    for (let turn = 0; turn < 20; turn++) await nextTurn();
  }
  expect(hash('sha256', Buffer.concat(received))).toBe(hash('sha256', sent));
});
