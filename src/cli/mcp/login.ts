// The gateway does the login and keeps the tokens. This command only brings it the address to which
// the browser was sent, either by listening there or from the user's paste.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { systemCodeOf } from '../../base/errors.ts';
import { formatDuration } from '../../base/text.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { systemOf } from '../../system/system.ts';
import { connect } from '../shared/connect.ts';
import { note, print } from '../shared/output.ts';

const WAIT_MS = 600_000;

/** A browser may try either address of localhost. */
const LOOPBACK = new Map([
  ['localhost', ['127.0.0.1', '::1']],
  ['127.0.0.1', ['127.0.0.1']],
  ['[::1]', ['::1']],
]);

export async function login(name: string, flags: { browser: boolean; port?: number }) {
  const { mcpServers } = connect();
  const server = createServer().listen(flags.port ?? 0, '127.0.0.1');
  const servers = [server];
  try {
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    const offered = `http://127.0.0.1:${port}/callback`;
    const { authorization_url } = await mcpServers.beginLogin(name, { redirect_uri: offered });
    // The server's `oauth.redirect_uri` takes the place of the one that we offered.
    const query = new URL(authorization_url).searchParams;
    const redirect = query.get('redirect_uri') ?? offered;
    servers.push(...(await listenAt(new URL(redirect), port)));

    note(`To log in to ${name}, open this address:`);
    print(authorization_url);
    note(
      'On another machine, the browser ends at a page that does not load. Paste its address here.',
    );
    if (flags.browser) openBrowser(authorization_url);

    const callback_url = await awaitCallback(servers, redirect, query.get('state'));
    const { tool_count, last_error } = await mcpServers.finishLogin(name, { callback_url });
    note(`Logged in to ${name}. ${last_error ?? `Tools: ${tool_count ?? 'not listed yet'}.`}`);
  } finally {
    for (const one of servers) one.close().closeAllConnections();
  }
}

/** Listens wherever else the browser may come. Where it cannot, the user can still paste. */
async function listenAt(redirect: URL, ownPort: number): Promise<Server[]> {
  const hosts = redirect.protocol === 'http:' ? LOOPBACK.get(redirect.hostname) : undefined;
  const port = Number(redirect.port || 80);
  const servers: Server[] = [];
  let problem = hosts ? undefined : 'it is not plain HTTP on this machine';
  for (const host of hosts ?? []) {
    if (host === '127.0.0.1' && port === ownPort) continue;
    const server = createServer().listen(port, host);
    try {
      await once(server, 'listening');
      servers.push(server);
    } catch (error) {
      const code = systemCodeOf(error);
      if (code === 'EADDRINUSE') problem = 'another program has that port';
      // A machine without IPv6 has no ::1, and then its browser does not try it.
      else if (host === hosts?.[0]) problem = code;
    }
  }
  if (problem) note(`Garyx cannot listen at ${redirect.origin} (${problem}), so you must paste.`);
  return servers;
}

async function awaitCallback(
  servers: Server[],
  base: string,
  state: string | null,
): Promise<string> {
  const callbackIn = (text: string) => {
    const url = URL.parse(text, base);
    // The address of the login page has the same state, and people paste that one too.
    const isCallback =
      url?.searchParams.get('state') === state && !url.searchParams.has('client_id');
    return isCallback ? url.href : undefined;
  };
  const input = createInterface({ input: process.stdin });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const answer: RequestListener = (request, response) => {
        const url = callbackIn(request.url ?? '');
        response.writeHead(url ? 200 : 404, { 'content-type': 'text/plain' });
        if (url) response.end('You can close this page and return to Garyx.', () => resolve(url));
        else response.end('This is not the login that Garyx is waiting for.');
      };
      for (const server of servers) server.on('request', answer);
      input.on('line', (line) => {
        const url = callbackIn(line.trim());
        if (url) resolve(url);
        else note(`That is not it. Paste the whole address, which starts with ${base}`);
      });
      const late = `Nobody logged in within ${formatDuration(WAIT_MS)}. Run the command again.`;
      timer = setTimeout(() => reject(new GaryxError('unavailable', late)), WAIT_MS);
    });
  } finally {
    clearTimeout(timer);
    input.close();
    process.stdin.destroy();
  }
}

/** Failing is fine: the address is on the screen. */
function openBrowser(url: string): void {
  const opener = process.env.BROWSER || systemOf(process.env).opener;
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
