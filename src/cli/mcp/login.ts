// The gateway does the login and keeps the tokens. This command only brings it the address to which
// the browser was sent, either by listening there or from the user's paste.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { formatDuration } from '../../base/text.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { connect } from '../shared/context.ts';
import { note, print } from '../shared/output.ts';

const WAIT_MS = 600_000;

export async function login(name: string, flags: { browser: boolean; port?: number }) {
  const { mcpServers } = connect();
  const server = createServer().listen(flags.port ?? 0, '127.0.0.1');
  try {
    await once(server, 'listening');
    const redirect_uri = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
    const { authorization_url } = await mcpServers.beginLogin(name, { redirect_uri });

    note(`To log in to ${name}, open this address:`);
    print(authorization_url);
    note(
      'On another machine, the browser ends at a page that does not load. Paste its address here.',
    );
    if (flags.browser) openBrowser(authorization_url);

    const state = new URL(authorization_url).searchParams.get('state');
    const callback_url = await awaitCallback(server, redirect_uri, state);
    const { tool_count, last_error } = await mcpServers.finishLogin(name, { callback_url });
    note(`Logged in to ${name}. ${last_error ?? `Tools: ${tool_count ?? 'not listed yet'}.`}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

async function awaitCallback(server: Server, base: string, state: string | null): Promise<string> {
  const ours = (text: string) => {
    const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
    return (
      url?.searchParams.get('state') === state && !url.searchParams.has('client_id') && url.href
    );
  };
  const input = createInterface({ input: process.stdin });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      server.on('request', (request, response) => {
        const url = ours(request.url ?? '');
        response.writeHead(url ? 200 : 404, { 'content-type': 'text/plain' });
        if (url) response.end('You can close this page and return to Garyx.', () => resolve(url));
        else response.end('This is not the login that Garyx is waiting for.');
      });
      input.on('line', (line) => {
        const url = ours(line.trim());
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
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
