import { setImmediate as nextLoopTurn } from 'node:timers/promises';

let lastTurn = Promise.resolve();

/**
 * Await this before a long step that cannot be split. The callers each get a turn of the event loop
 * to themselves, so a request that comes meanwhile waits for one such step, and not for their sum.
 */
export function ownLoopTurn(): Promise<void> {
  lastTurn = lastTurn.then(() => nextLoopTurn());
  return lastTurn;
}
