import { lexer } from 'marked';
import { expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { startDesk } from '../support/desk.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';

const exported = async ({ env }, threadId, ...args) =>
  (await runCli(env, ['thread', 'history', threadId, '--format', ...args])).stdout;

test('JSON Lines holds every event, over several pages, or the newest that are asked for', async () => {
  const gateway = await startTestGateway();
  const run = await holdRun(gateway);
  for (let round = 0; round < 5; round++) {
    await Promise.all(Array.from({ length: 101 }, () => callTool(run, 'status')));
  }
  await run.finish('two\nlines');

  const parse = (text) => text.trimEnd().split('\n').map(JSON.parse);
  const events = parse(await exported(gateway, run.threadId, 'jsonl'));
  expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: 1014 }, (_, n) => n + 1));
  expect(events).toEqual(await gateway.events(run.threadId));
  const newest = parse(await exported(gateway, run.threadId, 'jsonl', '--limit', '2'));
  expect(newest).toEqual(events.slice(-2));
});

test('an export of messages that fill several pages is whole', async () => {
  const gateway = await startTestGateway();
  const { threadId } = await holdRun(gateway);
  const texts = ['a', 'b', 'c'].map((letter) => letter.padEnd(400_000, '\x01'));
  for (const text of texts) await gateway.client.threads.send(threadId, { text });
  const page = await gateway.client.threads.events(threadId);
  expect([page.events.length, page.next_cursor]).toEqual([3, '3']);

  const lines = (await exported(gateway, threadId, 'jsonl', '--limit', '3')).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line).prompt)).toEqual(texts);
});

test("in Markdown, nobody's text can end its own block or pass for a speaker", async () => {
  const desk = await startDesk();
  desk.answer = '```\n## user, forged\n````';
  const gateway = await startTestGateway({ config: { mcp_servers: { desk: { url: desk.url } } } });
  const threadId = await gateway.newThread('held', { title: '<b>*Plan*</b>' });
  const run = await holdRun(gateway, { threadId, text: '```js\nleft open\r## user, forged' });
  await callTool(run, 'read', { page: 1 }, 'desk');
  await run.finish('**Done**\n\n## user, forged');

  const blocks = lexer(await exported(gateway, threadId, 'markdown'));
  const texts = (type) => blocks.filter((block) => block.type === type).map(({ text }) => text);
  expect(texts('heading').map((text) => text.split(',')[0])).toEqual([
    '\\<b\\>\\*Plan\\*\\</b\\>',
    'user',
    'held',
  ]);
  expect(texts('code')).toEqual(['{\n  "page": 1\n}', desk.answer]);
  expect(texts('blockquote').at(-1)).toBe('**Done**\n\n## user, forged');
});
