import { beforeAll, expect, test } from 'vitest';
import { parseRequest } from '../../src/providers/probe/request.ts';
import { startTestGateway } from '../support/gateway.ts';

const call = (server, tool, args = {}) => ({ type: 'call', server, tool, arguments: args });
const mistake = (words) => ({ type: 'mistake', message: expect.stringContaining(words) });

test.each([
  ['status', call('garyx', 'status')],
  [' Status \n', call('garyx', 'status')],
  ['wiki.get.item {"id":\n 7}', call('wiki', 'get.item', { id: 7 })],
  ['wiki.v2.find{"a": []}', call('wiki.v2', 'find', { a: [] })],
  ['status-page.list', call('status-page', 'list')],
  [
    '[Waited.]\n[A follow-up. Reason: see [1].]\n\nwiki.find {"a": [1]}',
    call('wiki', 'find', { a: [1] }),
  ],
  ['status of the build?', { type: 'list' }],
  ['Hello.', { type: 'list' }],
  ['see notes.txt please', { type: 'list' }],
  ['wiki.find {a: 1}', mistake('wiki.find {"key": "value"}')],
  ['wiki.find [1]', mistake('not an object')],
  ['wiki.find pears', mistake('as JSON')],
  ['constructor.find {}', mistake('This run has: garyx, wiki')],
  ['example.com', { type: 'list' }],
])('reads %j', (prompt, request) => {
  expect(parseRequest(prompt, ['garyx', 'wiki', 'wiki.v2', 'status-page'])).toEqual(request);
});

let gateway;
let thread;
beforeAll(async () => {
  const mcp_servers = { broken: { command: 'no-such-server', direct: true } };
  gateway = await startTestGateway({ config: { mcp_servers } });
  thread = await gateway.newThread('probe');
});

test('says that it has no model, and lists the tools despite a broken server', async () => {
  const { text } = await gateway.ask(thread, 'Hello there');
  expect(text).toContain('no model');
  expect(text).toContain('garyx.schedule_followup {delay_seconds, prompt, reason?');
  expect(text).toMatch(/broken is unavailable: .*ENOENT/);
});

test('indents a result that is JSON', async () => {
  const { text } = await gateway.ask(thread, 'status');
  expect(JSON.parse(text).current_context.thread_id).toBe(thread);
  expect(text).toContain('\n  "current_context": {\n    "thread_id": ');
});

test('shows a failed call as one', async () => {
  const { text } = await gateway.ask(
    thread,
    'garyx.schedule_followup {"delay_seconds": 0, "prompt": "x"}',
  );
  expect(text).toMatch(/^garyx\.schedule_followup failed: .*delay_seconds/s);
  expect((await gateway.ask(thread, 'garyx.nothing')).text).toMatch(/^garyx\.nothing failed: /);
});

test("acts on a follow-up's own prompt", async () => {
  await gateway.ask(
    thread,
    'garyx.schedule_followup {"delay_seconds": 1, "prompt": "status", "reason": "a [test]"}',
  );
  const woken = async () =>
    (await gateway.runs(thread)).find(({ origin, text }) => origin === 'followup' && text);
  await expect.poll(woken).toBeDefined();
  const { text, run_id } = await woken();
  expect(text).toContain(run_id);
});
