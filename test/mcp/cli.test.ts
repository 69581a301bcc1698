import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { scratchEnvironment, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { scratchDir } from '../support/scratch.ts';
import { say, unruly } from './support.ts';

let gateway;
const garyx = (...args) => runCli(gateway.env, ['mcp', ...args]);

beforeAll(async () => {
  const mcp_servers = {
    up: unruly({ tools: [{ name: 'get.item', inputSchema: { type: 'object' } }] }),
    broken: unruly({ failUnless: 'licence' }),
    thrown: { command: 'node', args: ['-e', 'throw new Error("no " + "key")'] },
    off: unruly({}, { enabled: false }),
    mistaken: { url: 'not a url' },
  };
  gateway = await startTestGateway({ config: { mcp_servers } });
});

test('list checks the servers that were never used, and says what is wrong', async () => {
  const unchecked = JSON.parse((await garyx('list', '--no-check', '--json')).stdout);
  expect(unchecked.mcp_servers[0]).toMatchObject({ name: 'up', state: 'idle', tool_count: null });

  const { stdout, code } = await garyx('list');
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^up +idle +1 +stdio +thread\nbroken +failed +- .*\nthrown +failed.*\noff +disabled.*\nmistaken +failed/m,
  );
  expect(stdout).toMatch(/get\.item was renamed: agents call it get_item_\w{6},/);
  expect(stdout).toContain('Last error: It exited with code 3.\n  | No licence for you');
  expect(stdout).toContain('| Error: no key\n  | Node.js');
});

test('calls shows the latest calls, filtered', async () => {
  const run = await holdRun(gateway);
  for (const n of [1, 2, 3]) await say(run, 'get.item', { n });
  await say(run, 'nothing');

  const { stdout } = await garyx(
    'calls',
    '--thread',
    run.threadId.slice(0, 16),
    '--outcome',
    'ok',
    '--limit',
    '2',
  );
  expect(stdout).toMatch(/^TIME.*\n.* up\.get\.item +ok +\d+ +\{"n":2\}\n.*\{"n":3\}\n$/);
  const { tool_calls } = JSON.parse((await garyx('calls', '--tool', 'nothing', '--json')).stdout);
  expect(tool_calls).toMatchObject([{ run_id: run.runId, outcome: 'error' }]);
});

test('login refuses a server that has none', async () => {
  expect(await garyx('login', 'up')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('with a url'),
  });
  await expect(gateway.client.mcpServers.check('__proto__')).rejects.toMatchObject({
    code: 'not_found',
  });
});

test('list shows the config when the gateway is down', async () => {
  await gateway.stop();
  const { stdout, stderr } = await garyx('list');
  expect(stdout).toMatch(/^up +idle +- /m);
  expect(stderr).toContain('the gateway is down');
});

test('add pins down the paths that are here, and points out a word that may be one', async () => {
  const cwd = scratchDir();
  for (const folder of ['docs', 'my notes']) mkdirSync(join(cwd, folder));
  const words = ['docs/', './my notes', 'my notes/', '..', '.', './', 'docs', 'no/such'];
  const env = scratchEnvironment();
  const { stderr } = await runCli(env, ['mcp', 'add', 'fs', '--', 'serve', ...words], { cwd });
  expect(stderr).toMatch(/^Added fs\.\n.* write \.\/docs\.\n$/);

  const saved = JSON.parse(readFileSync(join(env.GARYX_HOME, 'garyx.json'), 'utf8'));
  const pinned = ['docs', 'my notes', 'my notes', '..'].map((path) => join(cwd, path));
  expect(saved.mcp_servers.fs.args).toEqual([...pinned, '.', './', 'docs', 'no/such']);
});
