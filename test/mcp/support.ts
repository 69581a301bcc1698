import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
import { callTool } from '../support/tools.ts';
import { hostOnHttp } from './fixtures/hosts.mjs';
import { toolbox } from './fixtures/toolbox.mjs';

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** The config of the unruly server. */
export function unruly(options = {}, config = {}) {
  return { command: 'node', args: [fixture('unruly.mjs'), JSON.stringify(options)], ...config };
}

/** A file for the unruly server's `starts`, and what it has noted there. */
export function startLog() {
  const path = join(scratchDir(), 'starts');
  const read = () =>
    (existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : []).map((line) => {
      const [pid, cwd] = line.split(' ');
      return { pid: Number(pid), cwd };
    });
  return { path, read };
}

export async function httpToolbox(kind, intercept?) {
  const host = await hostOnHttp(toolbox, kind, intercept);
  cleanUpLater(() => host.close());
  return host;
}

/** The SDK's own client, of one era, acting as a held run's agent. */
export async function connect(run, server, era = 'legacy', capabilities = {}) {
  const { url, headers } = run.servers[server];
  const versionNegotiation = { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' };
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  cleanUpLater(() => client.close());
  return client;
}

/** Calls a tool of the server named `up`, and gives the text of its result. */
export async function say(run, tool, args = {}, server = 'up') {
  const { text, error } = await callTool(run, tool, args, server);
  return text ?? error.message;
}

export async function toolNames(run, server = 'up') {
  const { tools } = await (await connect(run, server)).listTools();
  return tools.map((tool) => tool.name);
}

/** A legacy request with no session, as made by hand. */
export function post({ url, headers }, body, init = {}) {
  return fetch(url, {
    method: 'POST',
    body: typeof body === 'string' ? body : JSON.stringify(body),
    ...init,
    headers: {
      ...headers,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...init.headers,
    },
  });
}

export function rpc(id, method, params = {}) {
  return { jsonrpc: '2.0', id, method, params };
}

/** The messages of a response, whether it is JSON or an event stream. */
export async function messagesOf(response) {
  const body = await response.text();
  const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
  const texts = isStream ? (body.match(/(?<=^data: ).+/gm) ?? []) : [body].filter(Boolean);
  return texts.map((text) => JSON.parse(text));
}

export async function detailsOf(gateway, name = 'up') {
  const { mcp_servers } = await (await gateway.fetch('/api/mcp-servers')).json();
  return mcp_servers.find((server) => server.name === name);
}

/** Lists servers beforehand, so that no test depends on how fast a busy machine starts them. */
export function check(gateway, ...names) {
  const checkOne = async (name) => {
    const response = await gateway.fetch(`/api/mcp-servers/${name}/check`, { method: 'POST' });
    const details = await response.json();
    // The gateway waits only so long, which a starved machine can outlast.
    return details.state === 'starting' ? checkOne(name) : details;
  };
  return Promise.all(names.map(checkOne));
}

export async function noticesOf(gateway, run) {
  const notices = await gateway.events(run.threadId, 'notice');
  return notices.filter((event) => event.run_id === run.runId).map((event) => event.message);
}

export async function auditOf(gateway, run) {
  return gateway.toolCalls({ run_id: run.runId });
}
