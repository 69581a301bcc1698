// The same requests go to the SDK serving a server, and through the gateway to that server.
import { createMcpHandler } from '@modelcontextprotocol/server';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recognizeToolCall } from '../../src/mcp/serve/short-path.ts';
import { META, MODERN_VERSION } from '../../src/mcp/wire.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { toolbox } from './fixtures/toolbox.mjs';
import { check, httpToolbox, messagesOf } from './support.ts';

const ABSENT = undefined;

/** For each part of a request, the values that it is spoilt or varied with. */
const VARIANTS = {
  'headers content-type': ['application/json; charset=utf-8', 'APPLICATION/JSON', 'text/plain'],
  'headers accept': ['application/json', 'text/event-stream', '*/*'],
  'headers mcp-protocol-version': [
    ABSENT,
    '2025-03-26',
    '2025-11-25',
    MODERN_VERSION,
    '2027-01-01',
    '1999',
  ],
  'headers mcp-method': [ABSENT, 'tools/call', 'tools/list'],
  'headers mcp-name': [ABSENT, 'other', '=?base64?ZWNobw==?=', '=?base64?!?='],
  'body jsonrpc': [ABSENT, '1.0', 2],
  'body id': [ABSENT, null, 0, -1, 1.5, 2 ** 60, '', 'seven', {}],
  'body extra': [1],
  'body result': [{}],
  'body params': [ABSENT, null, [], 'text'],
  'body params name': [ABSENT, 5, 'refuse', 'progress'],
  'body params arguments': [ABSENT, null, [], 'text', {}, { label: '\ud83c' }],
  'body params extra': [1],
  'body params _meta': [ABSENT, null, [], {}],
  'body params _meta progressToken': [1, 'token', {}, 1.5],
  [`body params _meta ${META.version}`]: [ABSENT, 5, '2025-11-25', '2027-01-01'],
  [`body params _meta ${META.capabilities}`]: [
    ABSENT,
    null,
    [],
    { sampling: 5 },
    { sampling: {} },
    { roots: [] },
    { elicitation: { form: 1 } },
    { extensions: { a: 1 } },
    { experimental: 1 },
    { tasks: 1 },
  ],
  [`body params _meta ${META.clientInfo}`]: [
    5,
    null,
    {},
    { name: 'a' },
    { name: 'a', version: '1' },
  ],
  [`body params _meta ${META.logLevel}`]: ['info', 'loud', null],
  'body params _meta io.modelcontextprotocol/related-task': [5, { taskId: 'a' }],
};
const CHANGES = Object.entries(VARIANTS).flatMap(([path, values]) =>
  values.map((value) => [path, value]),
);

function build(era, changes) {
  const modern = era === 'modern';
  const request = {
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': modern ? MODERN_VERSION : '2025-06-18',
      ...(modern && { 'mcp-method': 'tools/call', 'mcp-name': 'echo' }),
    },
    body: {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: {
        name: 'echo',
        arguments: { label: 'a' },
        _meta: modern ? { [META.version]: MODERN_VERSION, [META.capabilities]: {} } : {},
      },
    },
  };
  for (const [path, value] of changes) {
    const keys = path.split(' ');
    const parent = keys.slice(0, -1).reduce((node, key) => node?.[key], request);
    if (parent && typeof parent === 'object') parent[keys.at(-1)] = structuredClone(value);
    if (path === 'body params name' && modern) request.headers['mcp-name'] = String(value);
  }
  return JSON.parse(JSON.stringify(request));
}

/** All but the wording of errors. */
async function outcomeOf(response) {
  const messages = await messagesOf(response);
  const answer = messages.find((message) => !message.method);
  return {
    status: response.status,
    id: answer?.id,
    result: answer?.result,
    error: answer?.error && [answer.error.code, answer.error.code === -32_050 && answer.error.data],
    progress: messages.filter(({ params }) => params?.progressToken !== undefined),
  };
}

test('the short path answers as the SDK does', async () => {
  const up = { url: (await httpToolbox('modern')).url };
  const gateway = await startTestGateway({ config: { mcp_servers: { up } } });
  await check(gateway, 'up');
  const { url, headers: grant } = (await holdRun(gateway)).servers.up;
  const sdk = createMcpHandler(toolbox(() => {}));
  const paths = { short: 0, sdk: 0 };

  const compare = async (era, changes) => {
    const { headers, body } = build(era, changes);
    paths[recognizeToolCall(headers, body) ? 'short' : 'sdk']++;
    const init = { method: 'POST', headers: { ...grant, ...headers }, body: JSON.stringify(body) };
    const expected = await outcomeOf(await sdk.fetch(new Request(url, init)));
    expect(await outcomeOf(await fetch(url, init))).toEqual(expected);
  };
  const eras = ['legacy', 'modern'];
  const examples = eras.flatMap((era) => [[], ...CHANGES.map((it) => [it])].map((it) => [era, it]));
  const changes = fc.array(fc.constantFrom(...CHANGES), { minLength: 2, maxLength: 3 });
  await fc.assert(fc.asyncProperty(fc.constantFrom(...eras), changes, compare), {
    seed: 1,
    examples,
    numRuns: examples.length + 300,
  });
  expect(Math.min(paths.short, paths.sdk)).toBeGreaterThan(80);
});
