import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { cleanUpLater } from './processes.mjs';

const QUIET_MS = 15;
const PREPARED = /(statement \d+)\0([a-z][^\0]*)?/g;

/**
 * Another URL of a database, on which each transaction under the team's lock is written down as a
 * list of round trips. Statements are held back until the client falls silent, so each is one wait.
 */
export async function countingRoundTrips(url) {
  const address = new URL(url);
  const port = Number(address.port);
  const transactions = [];
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host: '127.0.0.1', noDelay: true });
    let [sent, trips, timer] = [[]];
    // A prepared statement's text is sent once, and afterwards only its name.
    const texts = new Map();
    const spelledOut = (_match, name, text = texts.get(name)) => texts.set(name, text).get(name);
    const pass = () => {
      const bytes = Buffer.concat(sent.splice(0));
      if (bytes.includes('pg_advisory_xact_lock(hashtext')) {
        trips = [];
        transactions.push(trips);
      }
      const trip = bytes.toString().replace(PREPARED, spelledOut);
      trips?.push(trip);
      if (/(commit|rollback)\0/.test(bytes)) trips = undefined;
      server.write(bytes);
    };
    client.on('data', (bytes) => {
      sent.push(bytes);
      clearTimeout(timer);
      timer = setTimeout(pass, QUIET_MS);
    });
    server.pipe(client);
    for (const socket of [client, server]) socket.on('error', () => {});
    client.on('close', () => server.destroy());
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  cleanUpLater(() => proxy.close());
  address.port = proxy.address().port;
  return { url: address.href, transactions };
}
