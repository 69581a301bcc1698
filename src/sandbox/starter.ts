// A sandbox's network is a loopback of its own. Before its program runs, a short Node script
// listens there and hands the sockets out, and the gateway serves them from outside. So nothing
// stays behind to relay, and a connection's socket says which sandbox made it.
//
// The program waits for the script, though that costs a start of Node. Run side by side, its first
// connection could come before anything listens.
import type { ChildProcess } from 'node:child_process';
import { Server } from 'node:net';
import type { Door } from '../core/agents/sandbox.ts';

/** A forward that cannot listen, as on a port below 1024, is still reached through the proxy. */
const SCRIPT = `process.once('message', () => process.exit());
JSON.parse(process.argv[1]).forEach((address, index) => {
  const server = require('node:net').createServer();
  server.on('error', (error) => { if (index === 0) throw error; process.send(index); });
  server.listen(address, () => process.send(index, server));
});`;

/** The channel is descriptor 3. Only the script has it, and the script has none of the variables. */
const SHELL = '/usr/bin/env -i NODE_CHANNEL_FD=3 "$1" -e "$2" "$3" && shift 3 && exec "$@" 3>&-';

/** What goes before the program's own command line. */
export function starterFor({ url, forwards }: Door): string[] {
  const addresses = [{ host: '127.0.0.1', port: Number(new URL(url).port) }, ...forwards];
  return ['/bin/sh', '-c', SHELL, 'sandbox', process.execPath, SCRIPT, JSON.stringify(addresses)];
}

/** Resolves once the door has every socket, and the program has been let go. */
export function connectDoor(sandbox: ChildProcess, door: Door): Promise<void> {
  return new Promise((resolve) => {
    let awaited = 1 + door.forwards.length;
    sandbox.on('message', function receive(index, listener) {
      if (listener instanceof Server) door.serve(listener, door.forwards[Number(index) - 1]);
      if (--awaited > 0) return;
      sandbox.off('message', receive);
      // If it has gone, its exit says why.
      sandbox.send('go', () => {});
      resolve();
    });
  });
}
