// Every feature of the protocol, from clients of each era to servers of each era and transport.
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { scratchDir } from '../support/scratch.ts';
import { auditOf, check, connect, fixture, httpToolbox, say } from './support.ts';

const SERVERS = [
  'legacy-stdio',
  'modern-stdio',
  'legacy-http',
  'modern-http',
  'sse',
  'guessed-sse',
];
const LOG_LEVEL = 'io.modelcontextprotocol/logLevel';

let gateway;
let modernHost;
const runs = {};

beforeAll(async () => {
  const stdio = (era) => ({ command: 'node', args: [fixture('toolbox.mjs'), era] });
  modernHost = await httpToolbox('modern');
  const mcp_servers = {
    'legacy-stdio': stdio('legacy'),
    'modern-stdio': stdio('modern'),
    'legacy-http': { url: (await httpToolbox('legacy')).url },
    'modern-http': { url: modernHost.url },
    sse: { transport: 'sse', url: (await httpToolbox('sse')).url },
    'guessed-sse': { url: (await httpToolbox('sse')).url },
  };
  gateway = await startTestGateway({ config: { mcp_servers } });
  await check(gateway, ...SERVERS);
  for (const era of ['legacy', 'modern']) runs[era] = await holdRun(gateway);
});

describe.each(['legacy', 'modern'])('a %s client', (era) => {
  describe.each(SERVERS)('and a %s server', (server) => {
    let client;
    let run;
    const heard = [];
    const call = async (name, args = {}, options?) =>
      (await client.callTool({ name, arguments: args }, options)).content[0].text;
    const heardOf = (method) => heard.filter((it) => it.method === `notifications/${method}`);

    beforeAll(async () => {
      run = runs[era];
      // An earlier test may have changed the server's tools, which drops its stored catalogue.
      await check(gateway, server);
      client = await connect(run, server, era, { elicitation: {}, sampling: {} });
      client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
      client.setRequestHandler('elicitation/create', ({ params }) => ({
        action: 'accept',
        content: { say: `${params.message}!` },
      }));
      client.setRequestHandler('sampling/createMessage', () => ({
        role: 'assistant',
        model: 'none',
        content: { type: 'text', text: 'Hello.' },
      }));
    });

    test("shows the server's identity and every page of its tools", async () => {
      expect(client.getServerVersion()).toEqual({ name: 'toolbox', version: '1.2.3' });
      expect(client.getInstructions()).toBe('Use with care.');
      const { tools } = await client.listTools();
      expect(tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(['echo', 'touch']));
    });

    test('carries results and errors as they are', async () => {
      const args = { text: 'a\u2028b 🍐', nested: [null, { n: 1.5 }] };
      const result = await client.callTool({ name: 'echo', arguments: args });
      expect(result.structuredContent).toEqual(args);
      await expect(call('refuse')).rejects.toMatchObject({
        code: -32_050,
        data: { why: 'asked to' },
      });
    });

    test('carries resources, page by page, and completion', async () => {
      expect((await client.listResources()).resources).toHaveLength(25);
      expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(1);
      const { contents } = await client.readResource({ uri: 'note://é' });
      expect(contents[0].text).toBe('Text of note://é');
      const ref = { type: 'ref/prompt', name: 'greet' };
      const { completion } = await client.complete({ ref, argument: { name: 'a', value: 'quin' } });
      expect(completion.values).toEqual(['quince']);
    });

    test('relays progress', async () => {
      const steps = [];
      await call(
        'progress',
        { label: 'a' },
        { onprogress: ({ progress }) => steps.push(progress) },
      );
      expect(steps).toEqual([1, 2]);
    });

    test('relays log messages from the level asked for', async () => {
      if (era === 'legacy') await client.setLoggingLevel('warning');
      await client.callTool({
        name: 'log',
        _meta: era === 'modern' ? { [LOG_LEVEL]: 'warning' } : {},
      });
      await expect
        .poll(() => heardOf('message').map(({ params }) => params.level))
        .toEqual(['warning', 'error']);
    });

    test('passes a cancellation on', async () => {
      const counts = async () => JSON.parse(await call('counts'));
      const before = await counts();
      const controller = new AbortController();
      const waiting = call('wait', {}, { signal: controller.signal }).catch(() => 'cancelled');
      await expect.poll(counts).toMatchObject({ waiting: before.waiting + 1 });
      controller.abort();
      expect(await waiting).toBe('cancelled');
      await expect.poll(counts).toMatchObject({ cancelled: before.cancelled + 1 });
      await expect
        .poll(() => auditOf(gateway, run))
        .toContainEqual(expect.objectContaining({ server, tool: 'wait', outcome: 'cancelled' }));
    });

    test('carries rounds of elicitation as one audited call', async () => {
      expect(await call('interview')).toBe('Name?!, Town?!');
      const rows = await auditOf(gateway, run);
      expect(rows.filter((row) => row.server === server && row.tool === 'interview')).toHaveLength(
        1,
      );
    });

    test('carries sampling, and elicitation for a prompt', async () => {
      expect(await call('sample')).toBe('Hello.');
      expect((await client.listPrompts()).prompts).toEqual([{ name: 'greet' }]);
      const { messages } = await client.getPrompt({ name: 'greet' });
      expect(messages[0].content.text).toBe('Who?!');
    });

    test('fails a call that needs what the client does not offer', async () => {
      expect(await say(run, 'sample', {}, server)).toMatch(/sampling/);
    });

    test("gives the thread's workspace as the roots", async () => {
      const { workspace_dir } = await gateway.client.threads.get(run.threadId);
      expect(await call('roots')).toBe(pathToFileURL(workspace_dir).href);
    });

    test('announces updates to subscribed resources, and changes to lists', async () => {
      const uri = 'note://1';
      if (era === 'legacy') await client.subscribeResource({ uri });
      else await client.listen({ toolsListChanged: true, resourceSubscriptions: [uri] });
      const updated = async () => {
        for (const touched of ['note://2', uri]) await call('touch', { uri: touched });
        return [...new Set(heardOf('resources/updated').map(({ params }) => params.uri))];
      };
      await expect.poll(updated).toEqual([uri]);

      heard.length = 0;
      await call('grow');
      await expect.poll(() => heardOf('tools/list_changed')).not.toEqual([]);
      expect((await client.listTools()).tools.map((tool) => tool.name)).toContain('grown');
      expect(await call('grown')).toBe('grown');
    });
  });
});

test('arguments that a modern server marks for headers are sent in headers', async () => {
  await say(runs.modern, 'echo', { region: 'Zürich' }, 'modern-http');
  const { headers } = modernHost.requests.findLast(({ body }) => body?.method === 'tools/call');
  expect(headers['mcp-param-region']).toBe('=?base64?WsO8cmljaA==?=');
});

test("a client's own roots can narrow the workspace, but never widen it", async () => {
  const { workspace_dir } = await gateway.client.threads.get(runs.modern.threadId);
  const inside = `${pathToFileURL(workspace_dir)}/src`;
  const client = await connect(runs.modern, 'modern-http', 'modern', { roots: {} });
  const roots = [inside, 'file:///etc', `${inside}/../..`].map((uri) => ({ uri }));
  client.setRequestHandler('roots/list', () => ({ roots }));
  expect((await client.callTool({ name: 'roots' })).content[0].text).toBe(inside);
});

test.each(['legacy', 'modern'])(
  "a %s server with a root_dir is given that folder, and not the thread's workspace",
  async (era) => {
    const root_dir = scratchDir();
    const up = { command: 'node', args: [fixture('toolbox.mjs'), era], root_dir };
    const tied = await startTestGateway({ config: { mcp_servers: { up } } });
    await check(tied, 'up');
    expect(await say(await holdRun(tied), 'roots')).toBe(pathToFileURL(root_dir).href);
  },
);
