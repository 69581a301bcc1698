import { copyFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { isAlive } from '../support/processes.ts';
import { scratchDir } from '../support/scratch.ts';
import {
  check,
  connect,
  detailsOf,
  fixture,
  noticesOf,
  say,
  startLog,
  toolNames,
  unruly,
} from './support.ts';

async function setUp(mcp_servers) {
  const clock = new TestClock();
  const gateway = await startTestGateway({ config: { mcp_servers }, clock });
  return { gateway, clock, run: await holdRun(gateway) };
}

test('ten servers that a run does not call cost it no process, even after a restart', async () => {
  const starts = startLog();
  const names = Array.from({ length: 10 }, (_, n) => `server${n}`);
  const { gateway, run } = await setUp(
    Object.fromEntries(names.map((name) => [name, unruly({ starts: starts.path })])),
  );
  const listAll = (run) => Promise.all(names.map((name) => toolNames(run, name)));
  expect(starts.read()).toEqual([]);
  for (const tools of await listAll(run)) expect(tools).toContain('echo');
  await expect.poll(() => starts.read().some(({ pid }) => isAlive(pid))).toBe(false);

  await run.finish();
  await gateway.restart();
  const next = await holdRun(gateway);
  for (const tools of await listAll(next)) expect(tools).toContain('echo');
  expect(starts.read()).toHaveLength(10);
  await say(next, 'echo', {}, 'server3');
  expect(starts.read()).toHaveLength(11);
});

test('what a server lists inside one workspace is never shown to another', async () => {
  const { gateway, run } = await setUp({ up: unruly({ describeCwd: true }) });
  const { workspace_dir } = await gateway.client.threads.get(run.threadId);
  const describedTo = async (run) =>
    (await (await connect(run, 'up')).listTools()).tools[0].description;
  await say(run, 'echo');
  await run.finish();
  await gateway.restart();

  expect(await describedTo(await holdRun(gateway))).toBe(`Works in ${gateway.home.mcp}/common`);
  const again = await holdRun(gateway, { threadId: run.threadId });
  expect(await describedTo(again)).toBe(`Works in ${workspace_dir}`);
});

test('a server that only starts inside a workspace is listed there', async () => {
  const { gateway, run } = await setUp({ up: unruly({ failUnless: 'project.toml' }) });
  const { workspace_dir } = await gateway.client.threads.get(run.threadId);
  writeFileSync(join(workspace_dir, 'project.toml'), '');
  expect(await toolNames(run)).toContain('echo');
  expect(await noticesOf(gateway, run)).toEqual([]);
  expect(await detailsOf(gateway)).toMatchObject({ state: 'ready', last_error: null });
});

test('the cache yields to an edited script, a changed config, a damaged file and age', async () => {
  const starts = startLog();
  const script = join(scratchDir(), 'server.mjs');
  copyFileSync(fixture('unruly.mjs'), script);
  const up = { command: 'node', args: [script, JSON.stringify({ starts: starts.path })] };
  const { gateway, clock } = await setUp({ up });
  const startsAfterListing = async () => {
    const run = await holdRun(gateway);
    expect(await toolNames(run)).toContain('echo');
    await run.finish();
    return starts.read().length;
  };
  expect([await startsAfterListing(), await startsAfterListing()]).toEqual([1, 1]);

  utimesSync(script, 1, 1);
  expect(await startsAfterListing()).toBe(2);
  await gateway.writeConfig({ mcp_servers: { up: { ...up, env: { MODE: 'new' } } } });
  expect(await startsAfterListing()).toBe(3);
  await gateway.stop();
  writeFileSync(join(gateway.home.mcp, 'catalogues', 'up.json'), '[{"offer":');
  await gateway.start();
  expect(await startsAfterListing()).toBe(4);
  clock.advance(25 * 3_600_000);
  await expect.poll(startsAfterListing).toBe(5);
});

test('a run goes on without a slow, a missing and a broken server, and is told why', async () => {
  const ready = join(scratchDir(), 'ready');
  const { gateway, clock, run } = await setUp({
    up: unruly(),
    slow: unruly({ waitFor: ready }),
    missing: { command: 'no-such-program' },
    broken: unruly({ failUnless: 'licence' }),
    mistaken: { scope: 'everywhere', command: 'node' },
  });
  expect(await toolNames(run)).toContain('echo');
  expect(await toolNames(run, 'broken')).toEqual([]);
  const connecting = connect(run, 'slow');
  await expect.poll(() => detailsOf(gateway, 'slow')).toMatchObject({ state: 'starting' });
  clock.advance(3000);
  const slow = await connecting;
  expect((await slow.listTools()).tools).toEqual([]);
  expect(await noticesOf(gateway, run)).toEqual([
    'The MCP server "missing" cannot start: its command "no-such-program" was not found, or is not executable.',
    expect.stringMatching(/^The MCP server "mistaken" has a bad config: .*scope/),
    'The MCP server "broken" exited with code 3. It said: No licence for you',
    'The MCP server "slow" is still starting, so this run begins without its tools.',
  ]);

  // The clock stands still, so this would never end if a later run waited again.
  expect(await toolNames(await holdRun(gateway), 'slow')).toEqual([]);

  const announced = new Promise((resolve) => {
    slow.setNotificationHandler('notifications/tools/list_changed', resolve);
  });
  writeFileSync(ready, '');
  await announced;
  expect((await slow.listTools()).tools).not.toEqual([]);
});

test('a server that fails to start is left alone for longer each time', async () => {
  const starts = startLog();
  const licence = join(scratchDir(), 'licence');
  const { gateway, clock, run } = await setUp({
    up: unruly({ starts: starts.path, failUnless: licence }),
  });
  const startsAfter = async (milliseconds) => {
    clock.advance(milliseconds);
    expect(await say(run, 'get')).toMatch(/exited with code 3.*No licence.*did not run/s);
    return starts.read().length;
  };
  const counts = [];
  for (const wait of [0, 999, 1, 1999, 1]) counts.push(await startsAfter(wait));
  expect(counts).toEqual([1, 1, 2, 2, 3]);
  expect(await detailsOf(gateway)).toMatchObject({ state: 'failed', stderr: 'No licence for you' });

  writeFileSync(licence, '');
  expect(await check(gateway, 'up')).toMatchObject([{ state: 'idle', last_error: null }]);
  clock.advance(4000);
  expect(await say(run, 'get')).toBe('nothing');
});

test('prompts that are never listed do not hold up the tools', async () => {
  const { clock, run } = await setUp({ up: unruly({ capabilities: { prompts: {} } }) });
  expect(await clock.runDuring(say(run, 'get'))).toBe('nothing');
  const listing = connect(run, 'up').then((client) => client.listPrompts());
  expect((await clock.runDuring(listing)).prompts).toEqual([]);
});
