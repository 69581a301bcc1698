import { once } from 'node:events';
import { cleanUpLater } from './scratch.ts';

/** Serves on a free port of loopback until the test ends, and gives that port. */
export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUpLater(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return server.address().port;
}
