// A company's network on loopback: a real forward proxy that wants a login, and services with a
// private certificate, under names that only the proxy can resolve.
import dns from 'node:dns';
import { once } from 'node:events';
import { connect, isIP } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { RequestError, Server } from 'proxy-chain';
import { vi } from 'vitest';
import { issueCertificate } from './certificates.mjs';
import { cleanUpLater, scratchDir } from './scratch.ts';

export const PROXY_PASSWORD = 'canary/of the@proxy';
const HOSTS = ['mcp', 'login', 'search', 'chat'].map((name) => `${name}.corp.test`);
const LOOPBACK = { address: '127.0.0.1', family: 4 };
const realLookup = dns.lookup;

/** For this test, names resolve to what `addressesOf` gives, and no query leaves the process. */
export function resolveNames(addressesOf = (_name) => []) {
  vi.spyOn(dns, 'lookup').mockImplementation((name, ...rest) => {
    if (isIP(name)) return realLookup(name, ...rest);
    const [found, done] = [addressesOf(name), rest.at(-1)];
    const unknown = Object.assign(new Error(`no ${name}`), { code: 'ENOTFOUND' });
    setImmediate(() => (found.length > 0 ? done(null, found) : done(unknown)));
  });
}

/** It refuses every host but the company's. `asked` has each request that came with the login. */
export async function startProxy() {
  const asked = [];
  const dnsLookup = (_name, { all }, done) =>
    setImmediate(() => (all ? done(null, [LOOPBACK]) : done(null, LOOPBACK.address, 4)));
  const server = new Server({
    host: LOOPBACK.address,
    port: 0,
    prepareRequestFunction({ request, hostname, username, password }) {
      if (username !== 'ann' || password !== PROXY_PASSWORD) return { requestAuthentication: true };
      asked.push(`${request.method} ${hostname}`);
      if (!HOSTS.includes(hostname)) throw new RequestError('Not a host of ours.', 403);
      return { dnsLookup };
    },
  });
  await server.listen();
  cleanUpLater(() => server.close(true));
  const address = `${LOOPBACK.address}:${server.port}`;
  return { asked, address, url: `http://ann:${encodeURIComponent(PROXY_PASSWORD)}@${address}` };
}

export async function startCompanyNetwork() {
  resolveNames();
  const proxy = await startProxy();
  const { authority, key, cert } = issueCertificate(scratchDir(), HOSTS);
  return {
    proxy,
    env: { HTTPS_PROXY: proxy.url, http_proxy: proxy.url, NODE_EXTRA_CA_CERTS: authority },

    /** The address within the company of a plain server on loopback. */
    async publish(local, name, scheme = 'https') {
      const { port, origin } = new URL(local);
      const at = (number) => local.replace(origin, `${scheme}://${name}.corp.test:${number}`);
      if (scheme === 'http') return at(port);
      const front = createServer({ key, cert }, (socket) => {
        pipeline(socket, connect(port, LOOPBACK.address), socket, () => {});
      });
      await once(front.listen(0, LOOPBACK.address), 'listening');
      cleanUpLater(() => void front.close());
      return at(front.address().port);
    },
  };
}
