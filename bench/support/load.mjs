// MCP clients of both eras, as light as they can be, since they share the machine with the server.
import { Client } from 'undici';
import { cleanUpLater, cpuMs } from './processes.mjs';

const LEGACY = '2025-11-25';
const MODERN = '2026-07-28';
const clientInfo = { name: 'bench', version: '1' };
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': clientInfo,
};

let lastId = 0;

/** `connections` callers, spread over the endpoints. A legacy client has one session with each. */
export async function connectCallers(endpoints, era, connections) {
  const targets = [];
  for (const { url, headers: own } of endpoints) {
    const accept = 'application/json, text/event-stream';
    const headers = { ...own, accept, 'content-type': 'application/json' };
    const session = era === 'legacy' ? await initialize(url, headers) : {};
    targets.push({ url: new URL(url), headers: { ...headers, ...session } });
  }
  return Array.from({ length: connections }, (_, index) =>
    callerOf(targets[index % targets.length], era),
  );
}

/** Makes that many calls, each caller one at a time, and gives what they cost the process. */
export async function measureCalls({ pid, callers }, count, call) {
  const [cpuBefore, startedAt] = [cpuMs(pid), performance.now()];
  let left = count;
  const work = async (caller) => {
    while (left-- > 0) await call(caller);
  };
  await Promise.all(callers.map(work));
  const seconds = (performance.now() - startedAt) / 1000;
  return { cpuMs: (cpuMs(pid) - cpuBefore) / count, perSecond: count / seconds };
}

async function initialize(url, headers) {
  const post = async (message, session) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    const response = await fetch(url, {
      method: 'POST',
      headers: { ...headers, ...session },
      body,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${url} refused ${message.method}: ${text}`);
    return response.headers.get('mcp-session-id');
  };
  const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo };
  const id = await post({ id: ++lastId, method: 'initialize', params });
  const session = { 'mcp-protocol-version': LEGACY, ...(id && { 'mcp-session-id': id }) };
  await post({ method: 'notifications/initialized' }, session);
  return session;
}

/** A function that calls a tool on a connection of its own, and throws unless the text is right. */
function callerOf({ url, headers }, era) {
  const connection = new Client(url.origin);
  cleanUpLater(() => connection.destroy());
  const isModern = era === 'modern';
  const eraHeaders = (name) =>
    isModern && { 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': name };

  const call = async (name, args, expected) => {
    const id = ++lastId;
    const params = { name, arguments: args, _meta: isModern ? ENVELOPE : undefined };
    const body = await exchange(connection, {
      method: 'POST',
      path: url.pathname,
      headers: { ...headers, ...eraHeaders(name) },
      body: JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params }),
    });
    const reply = JSON.parse(body[0] === '{' ? body : body.slice(body.lastIndexOf('data: {') + 6));
    const text = reply.result?.content?.[0]?.text;
    const isRight = typeof expected === 'function' ? expected(text) : text === expected;
    if (reply.id !== id || !isRight) {
      throw new Error(`A wrong reply from ${url.origin}: ${body.slice(0, 300)}`);
    }
  };
  return Object.assign(call, { hangUp: () => connection.destroy() });
}

function exchange(connection, request) {
  return new Promise((resolve, reject) => {
    const chunks = [];
    connection.dispatch(request, {
      onRequestStart() {},
      onResponseData: (_controller, chunk) => chunks.push(chunk),
      onResponseEnd: () => resolve(Buffer.concat(chunks).toString()),
      onResponseError: (_controller, error) => reject(error),
    });
  });
}
