import { expect, test } from 'vitest';
import { indexTools } from '../../src/mcp/combined/search.ts';
import { heldAgent, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { openEditor } from './serve-support.ts';
import { auditOf, check, fixture, post, say, toolNames, unruly } from './support.ts';

const SERVER = 'garyx-tools';
const tool = (name, description) => ({
  name,
  description,
  inputSchema: { type: 'object', properties: { page_id: { type: 'string' } } },
});
const WIKI = [
  tool('listPages', 'Lists the pages of a space.'),
  tool('archive_page', 'Moves a page out of sight.'),
  tool('purge_page', 'Deletes a page for good.'),
  ...Array.from({ length: 80 }, (_, n) => tool(`report_${n}`, 'Gives figures.')),
];

async function setUp(agent) {
  const mcp_servers = {
    wiki: unruly(
      { tools: WIKI },
      { tools: { purge_page: 'deny', archive_page: { rule: 'deny', when: { page_id: 'home' } } } },
    ),
    up: { command: 'node', args: [fixture('mirror.mjs'), 'legacy'] },
  };
  const gateway = await startTestGateway({
    config: { mcp_servers, agents: { held: heldAgent(agent) } },
  });
  await check(gateway, 'wiki', 'up');
  return gateway;
}

test('two tools find and call the rest, and the rules and the audit see the real one', async () => {
  const gateway = await setUp({ tool_loading: 'on_demand' });
  const run = await holdRun(gateway);
  expect(Object.keys(run.servers)).toEqual(['garyx', SERVER]);
  expect(await toolNames(run, SERVER)).toEqual(['find_tools', 'call_tool']);

  const find = async (args) => JSON.parse(await say(run, 'find_tools', args, SERVER)).tools;
  const names = async (args) => (await find(args)).map(({ name }) => name);
  expect((await find({ query: 'archiving pages' }))[0]).toEqual({
    ...WIKI[1],
    name: 'wiki_archive_page',
  });
  expect(await names({ query: 'wiki_report_7', limit: 1 })).toEqual(['wiki_report_7']);
  expect(await names({ query: 'purge for good' })).not.toContain('wiki_purge_page');
  expect(await names({ query: 'page', server: 'up' })).toEqual([]);
  expect(await say(run, 'find_tools', { query: 'page', server: 'Wiki' }, SERVER)).toContain(
    'There is no server "Wiki". The servers: wiki (82)',
  );

  const call = (name, args) => say(run, 'call_tool', { name, arguments: args }, SERVER);
  expect(await call('wiki_archive_page', { page_id: 'old' })).toBe(
    '{"name":"archive_page","args":{"page_id":"old"}}',
  );
  expect(await call('wiki_archive_page', '{"page_id":"home"}')).toContain('when page_id is home');
  expect(await call('wiki_purge_page', {})).toContain('rules deny wiki.purge_page');
  expect(await auditOf(gateway, run)).toMatchObject([
    { server: 'wiki', tool: 'archive_page', arguments: { page_id: 'old' }, outcome: 'ok' },
    { server: 'wiki', tool: 'archive_page', arguments: { page_id: 'home' }, outcome: 'denied' },
    { server: 'wiki', tool: 'purge_page', outcome: 'denied' },
  ]);

  expect(await call('archive', {})).toContain('There is no tool "archive"');
  expect(await say(run, 'call_tool', { name: 'wiki_listPages', page_id: 'a' }, SERVER)).toContain(
    '"page_id"',
  );

  const args = '{"id":12345678901234567891,"n":1.50}';
  const meta = '"_meta":{"mirror/quote":true}';
  const params = `{${meta},"name":"call_tool","arguments":{"name":"up_mirror","arguments":${args}}}`;
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
  const { result } = await (await post(run.servers[SERVER], body)).json();
  expect(result.content[0].text).toContain(args);
});

test('a long list stays whole for a command agent and for a client that defers, and for no other', async () => {
  const gateway = await setUp({});
  expect(Object.keys((await holdRun(gateway)).servers)).toEqual(['garyx', 'wiki', 'up']);
  const count = async (options) => (await (await openEditor(gateway, options)).names()).length;
  expect(await count({ name: 'claude-code' })).toBeGreaterThan(80);
  expect(await count({ args: ['--tool-loading', 'all'] })).toBeGreaterThan(80);
  expect(await count({})).toBe(2);
});

test('a search finds only what its own run has, whatever was indexed before', async () => {
  const listed = (server, ...tools) => tools.map((item) => ({ server, item }));
  const [list, archive, purge] = WIKI;
  const search = async (tools, query) => (await indexTools(tools))(query);

  const all = listed('wiki', list, archive, purge);
  expect(await search(all, 'delete')).toEqual([all[2]]);
  expect(await search(listed('wiki', list, archive), 'delete')).toEqual([]);
  const reworded = listed('wiki', list, archive, { ...purge, description: 'Shreds a page.' });
  expect(await search(reworded, 'delete')).toEqual([]);
  const elsewhere = listed('notes', list, archive, purge);
  expect(await search(elsewhere, 'delete')).toEqual([elsewhere[2]]);
});
