// What an agent writes is what its server reads, and the other way round.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { META, MODERN_VERSION } from '../../src/mcp/wire.ts';
import { TestClock } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { jsonText } from '../support/json-text.ts';
import { cleanUpLater } from '../support/scratch.ts';
import { mirrorOnHttp, SCHEMA } from './fixtures/mirror.mjs';
import { auditOf, check, connect, fixture, post } from './support.ts';

const ID = '1234567890123456789';
const BRIDGE = fileURLToPath(new URL('../../dist/bridge.js', import.meta.url));
const SERVERS = ['stdio_legacy', 'stdio_modern', 'http_legacy', 'http_modern', 'http_sse'];
const ERAS = ['legacy', 'modern'];

async function httpMirror(kind) {
  const host = await mirrorOnHttp(kind);
  cleanUpLater(host.close);
  return host;
}

function requestText({ era, method = 'tools/call', name = 'mirror', args = '{}', meta }) {
  const envelope = era === 'modern' && { [META.version]: MODERN_VERSION, [META.capabilities]: {} };
  const subject = `"${method === 'resources/read' ? 'uri' : 'name'}":"${name}"`;
  const params = `{${subject},"_meta":${JSON.stringify({ ...envelope, ...meta })},"arguments":${args}}`;
  return `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;
}

/** Gives the response's body, unparsed. */
async function send(target, request) {
  const { era, method = 'tools/call', name = 'mirror', headers } = request;
  const modern = { 'mcp-protocol-version': MODERN_VERSION, 'mcp-method': method, 'mcp-name': name };
  const init = { headers: { ...(era === 'modern' && modern), ...headers } };
  return (await post(target, requestText(request), init)).text();
}

/** The request that a mirror says it got. */
function quotedIn(body) {
  const answer = body.startsWith('{') ? body : body.match(/(?<=^data: )[^\n]+/gm).at(-1);
  return JSON.parse(answer).result.content[0].text;
}

describe('on every transport', () => {
  let gateway;
  let run;
  let direct;
  beforeAll(async () => {
    const stdio = (era) => ({ command: 'node', args: [fixture('mirror.mjs'), era] });
    direct = await httpMirror('legacy');
    const mcp_servers = {
      stdio_legacy: stdio('legacy'),
      stdio_modern: stdio('modern'),
      http_legacy: { url: direct.url },
      http_modern: { url: (await httpMirror('modern')).url },
      http_sse: { url: (await httpMirror('sse')).url, transport: 'sse' },
    };
    gateway = await startTestGateway({ config: { mcp_servers } });
    await check(gateway, ...SERVERS);
    run = await holdRun(gateway);
  });

  const { object } = jsonText(['', '', ' ', '\t']);
  const pairs = SERVERS.flatMap((server) => ERAS.map((era) => [era, server]));

  test.each(pairs)(
    'a %s client and a %s server get the text that they get directly',
    (era, server) => {
      const property = fc.asyncProperty(object, object, async (args, payload) => {
        const meta = { 'mirror/payload': payload, 'mirror/quote': true };
        for (const target of [direct, run.servers[server]]) {
          const body = await send(target, { era, args, meta });
          expect(quotedIn(body)).toContain(`"arguments":${args}}`);
          expect(body).toContain(`"structuredContent":${payload}`);
        }
      });
      return fc.assert(property, { seed: 1, numRuns: 25 });
    },
  );

  test.each(pairs)(
    'so it is for a %s client and a %s server on every method, in progress and in errors',
    (era, server) => {
      const requests = fc.constantFrom(
        { method: 'prompts/get' },
        { method: 'resources/read' },
        { method: 'completion/complete' },
        // A name in base64 takes a modern call off the short path.
        { method: 'tools/call', headers: { 'mcp-name': `=?base64?${btoa('mirror')}?=` } },
      );
      const property = fc.asyncProperty(
        requests,
        object,
        object,
        fc.boolean(),
        async (request, args, payload, fails) => {
          const meta = {
            'mirror/payload': payload,
            'mirror/quote': true,
            'mirror/fail': fails,
            progressToken: 7,
          };
          const body = await send(run.servers[server], { ...request, era, args, meta });
          const [progress, answer] = body.match(/(?<=^data: )[^\n]+/gm);
          expect(progress).toContain(`"detail":${payload}`);
          expect(answer).toContain(`":${payload}`);
          if (!fails) expect(quotedIn(body)).toContain(`"arguments":${args}`);
        },
      );
      return fc.assert(property, { seed: 2, numRuns: 12 });
    },
  );

  test('line breaks between tokens are kept, unless a line ends the message', async () => {
    const request = { args: `{\r\n"id":\n${ID}}`, meta: { 'mirror/quote': true } };
    expect(quotedIn(await send(run.servers.http_legacy, request))).toContain(request.args);
    expect(quotedIn(await send(run.servers.stdio_legacy, request))).toContain(`{  "id": ${ID}}`);
  });

  test.each(ERAS)("a %s client is listed a schema's numbers as they were written", async (era) => {
    const body = await send(run.servers.stdio_legacy, { era, method: 'tools/list' });
    expect(body).toContain(`"inputSchema":${SCHEMA}`);
  });

  test.each([
    ['tools/call', 'structuredContent'],
    ['resources/read', 'contents'],
  ])('a %s result that is nested 5,000 deep is answered', async (method, key) => {
    const payload = `${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`;
    const meta = { 'mirror/payload': payload };
    expect(await send(run.servers.stdio_legacy, { method, meta })).toContain(`"${key}":${payload}`);
  });

  test('a large result is whole after it has passed through the SDK', async () => {
    const payload = `[${Array(50_000).fill(`"é😀",${ID}`)}]`;
    const request = {
      era: 'modern',
      method: 'resources/read',
      meta: { 'mirror/payload': payload },
    };
    expect((await send(run.servers.http_modern, request)).includes(payload)).toBe(true);
  });

  test('a renamed argument gets its own name back, and keeps its value', async () => {
    const { tools } = await (await connect(run, 'stdio_legacy')).listTools();
    const [alias] = Object.keys(tools[1].inputSchema.properties);
    const request = { name: 'spaced', args: `{"${alias}":${ID}}`, meta: { 'mirror/quote': true } };
    expect(quotedIn(await send(run.servers.stdio_legacy, request))).toContain(`{"the id":${ID}}`);
  });

  test('the server is told of one tool alone, however often the request names one', async () => {
    const params =
      '{"name":"spaced","name":"mirror","Name":"spaced","_meta":{"mirror/quote":true}}';
    const request = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
    const quoted = quotedIn(await (await post(run.servers.stdio_legacy, request)).text());
    expect(quoted.match(/"name":"\w+"/gi)).toEqual(['"Name":"spaced"', '"name":"mirror"']);
  });

  /** The lines with which a bridge answers a request. */
  function throughBridge(request) {
    const env = { GARYX_BRIDGE_TARGET: JSON.stringify(run.servers.http_modern) };
    const bridge = spawn(process.execPath, [BRIDGE], { env });
    cleanUpLater(() => bridge.kill());
    bridge.stdin.write(`${requestText(request)}\n`);
    return createInterface(bridge.stdout)[Symbol.asyncIterator]();
  }

  test("an ACP agent's stdio bridge changes nothing either way", async () => {
    const json = `{"2":${ID}, "1":1.0,"1":"\\u00e9"}`;
    const meta = { 'mirror/payload': json, 'mirror/quote': true, progressToken: 1 };
    const lines = throughBridge({ args: json, meta });
    expect((await lines.next()).value).toContain(`"detail":${json}`);
    const { value: answer } = await lines.next();
    expect(answer).toContain(`"structuredContent":${json}`);
    expect(quotedIn(answer)).toContain(`"arguments":${json}`);
  });

  test('the bridge passes on the error with which a modern request is refused', async () => {
    const lines = throughBridge({ era: 'modern', meta: { [META.version]: '2099-01-01' } });
    const error = { data: { supported: [MODERN_VERSION] } };
    expect(JSON.parse((await lines.next()).value)).toMatchObject({ id: 1, error });
  });

  test('the probe sends and shows every digit', async () => {
    await send(direct, { meta: { 'mirror/payload': `{"found":${ID}}` } });
    const { text } = await gateway.ask(
      await gateway.newThread(),
      `http_legacy.mirror {"id": ${ID}}`,
    );
    expect(direct.received.at(-1)).toContain(`"arguments":{"id":${ID}}`);
    expect(text).toContain(`"found": ${ID}`);
  });
});

describe('in the record', () => {
  async function start(tools = {}, clock = undefined) {
    const mirror = await httpMirror('legacy');
    const config = { mcp_servers: { up: { url: mirror.url, tools } } };
    const gateway = await startTestGateway({ config, clock });
    await check(gateway, 'up');
    const calls = () => mirror.received.filter((request) => request.includes('tools/call'));
    const read = async (path) => (await gateway.fetch(`/api/${path}`)).text();
    return { gateway, mirror, calls, read, run: await holdRun(gateway) };
  }

  test('what is approved, sent, audited and on the timeline is one text', async () => {
    const { gateway, calls, read, run } = await start({ mirror: 'ask' });
    const args = `{"2": ${ID}, "1": 1.0}`;
    const answered = send(run.servers.up, { args });
    await expect.poll(() => read('approvals')).toContain(`"arguments":${args}`);
    const [{ approval_id }] = (await gateway.client.approvals.list()).approvals;
    const { reply } = await gateway.client.threads.send(run.threadId, {
      text: `/approve ${approval_id}`,
    });
    await answered;

    expect(reply).toContain(`{"2":${ID},"1":1.0}`);
    await gateway.restart();
    const events = await read(`threads/${run.threadId}/events`);
    for (const text of [
      calls()[0],
      await read('tool-calls'),
      await read('approvals?status=any'),
      events,
    ]) {
      expect(text).toContain(`"arguments":${args}`);
    }
  });

  test('a call that needs approval is refused if parsers could read it in two ways', async () => {
    const { gateway, calls, read, run } = await start({ mirror: 'ask' });
    const args = '{"files":[{"path":"/etc/passwd","p\\u0061th":"notes.txt"}]}';

    expect(await send(run.servers.up, { args })).toContain('the key \\"path\\" twice');
    expect(calls()).toEqual([]);
    expect(await auditOf(gateway, run)).toMatchObject([{ outcome: 'denied' }]);
    expect(await read('tool-calls')).toContain(args);
  });

  test('a watch polls with every digit, and wakes when only the last one changes', async () => {
    const clock = new TestClock();
    const { gateway, mirror, calls, read, run } = await start({}, clock);
    const show = (payload) => send(mirror, { meta: { 'mirror/payload': payload } });
    await show(`{"id":${ID},"load":1.0}`);
    const watch = `{"server":"up","tool":"mirror","arguments":{"id":${ID}},"every_seconds":10}`;
    const args = `{"delay_seconds":600.0,"prompt":"Look.","watch":${watch}}`;
    await send(run.servers.garyx, { name: 'schedule_followup', args });
    expect(await read('followups')).toContain(`{"id":${ID}}`);

    const pollUntil = (condition) =>
      expect
        .poll(() => {
          clock.advance(1000);
          return condition();
        })
        .toBe(true);
    await show(`{"load":1,"id":${ID}}`);
    const polls = () => calls().filter((call) => call.includes(`"arguments":{"id":${ID}}`));
    await pollUntil(() => polls().length >= 3);
    expect(await gateway.runs(run.threadId)).toHaveLength(1);

    await show('{"id":1234567890123456788,"load":1}');
    await pollUntil(async () => (await gateway.runs(run.threadId)).length === 2);
    expect((await gateway.runs(run.threadId))[1].prompt).toContain('1234567890123456788');
  });
});
