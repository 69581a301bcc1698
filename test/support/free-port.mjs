// Ports for a server that is started later, or stopped and started again. While such a port is
// unbound nobody else takes it: it lies below those that the system hands out by itself (from 32768
// on Linux, 49152 on macOS), in a block that belongs to this process.

import { once } from 'node:events';
import { createServer } from 'node:net';

const FIRST_PORT = 20_000;
const LAST_PORT = 32_767;
const BLOCK_SIZE = 200;

let claim;
let turn = 0;

/** Goes round the block, so that a port comes up again as late as it can. */
export async function freePort() {
  claim ??= claimBlock();
  const block = await claim;
  for (let tried = 1; tried < BLOCK_SIZE; tried++) {
    const port = block + 1 + (turn++ % (BLOCK_SIZE - 1));
    const probe = await tryListening(port);
    if (!probe) continue;
    await once(probe.close(), 'close');
    return port;
  }
  throw new Error(`All ${BLOCK_SIZE} ports from ${block} are in use.`);
}

/** A block belongs to whoever listens on its first port, so it is freed when that process ends. */
async function claimBlock() {
  for (let block = FIRST_PORT; block + BLOCK_SIZE <= LAST_PORT; block += BLOCK_SIZE) {
    const holder = await tryListening(block);
    if (!holder) continue;
    holder.unref();
    return block;
  }
  throw new Error(`No block of ports is free between ${FIRST_PORT} and ${LAST_PORT}.`);
}

async function tryListening(port) {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (error.code !== 'EADDRINUSE') throw error;
  }
}
