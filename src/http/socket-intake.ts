import type { Socket } from 'node:net';
import type { WebSocket } from '@fastify/websocket';
import { type Allowance, type Share, SMALL_BODY_BYTES } from '../net/bodies/allowance.ts';
import { MAX_BODY_BYTES } from '../protocol/limits.ts';

/** What a masked ping or pong takes on the wire beside its data. */
const CONTROL_FRAME_BYTES = 6;

interface Options {
  allowance: Allowance;
  /** Must not reject. The message keeps its room until the answer, which may repeat it, has left. */
  answer(message: Buffer): Promise<void>;
  /** The allowance has refused a message, whose rest cannot be skipped. */
  refuse(reason: Error): void;
}

/**
 * Has a WebSocket's messages answered in order, and reads no more while one waits. The library tells
 * of a message only when it is whole, so the bytes under it show when a large one is on its way.
 */
export function takeMessages(socket: WebSocket, wire: Socket, options: Options): void {
  const { allowance, answer, refuse } = options;
  let lastAnswer = Promise.resolve();
  let messageStart = wire.bytesRead;
  let arriving: Share | undefined;
  let pauses = 0;

  const pauseFor = (work: Promise<void>) => {
    pauses++;
    socket.pause();
    void work.then(() => --pauses === 0 && socket.resume());
  };
  const received = () => wire.bytesRead - messageStart;

  wire.on('data', () => {
    if (arriving || received() <= SMALL_BODY_BYTES || socket.readyState !== socket.OPEN) return;
    arriving = allowance.claim({ bytes: MAX_BODY_BYTES, received });
    const { granted, refused } = arriving;
    refused.addEventListener('abort', () => refuse(refused.reason));
    pauseFor(granted);
  });
  wire.once('close', () => arriving?.release());
  for (const control of ['ping', 'pong']) {
    socket.on(control, (data: Buffer) => {
      messageStart += CONTROL_FRAME_BYTES + data.length;
    });
  }

  socket.on('message', (message: Buffer) => {
    const share = arriving;
    arriving = undefined;
    messageStart = wire.bytesRead;
    share?.settle(message.length);
    lastAnswer = lastAnswer.then(() => answer(message)).then(share?.release);
    pauseFor(lastAnswer);
  });
}
