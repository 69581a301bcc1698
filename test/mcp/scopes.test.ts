import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { TestClock } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { isAlive } from '../support/processes.ts';
import { scratchDir } from '../support/scratch.ts';
import {
  check,
  connect,
  detailsOf,
  messagesOf,
  post,
  rpc,
  say,
  toolNames,
  unruly,
} from './support.ts';

describe('scopes', () => {
  let gateway;
  let a;
  let b;
  const nextRun = async (run) => {
    await run.finish();
    return holdRun(gateway, { threadId: run.threadId });
  };

  beforeAll(async () => {
    const placed = unruly({}, { env: { OWN: 'in ${workspaceFolderBasename}' } });
    placed.args.push('${workspaceFolder}/data');
    const mcp_servers = {
      up: unruly(),
      brief: unruly({}, { scope: 'run' }),
      all: unruly({ capabilities: { logging: {} } }, { scope: 'shared' }),
      placed,
      own: { ...placed, direct: true },
      remote: { url: 'http://127.0.0.1:1/mcp', bearer_token_env: 'REMOTE_TOKEN', direct: true },
      off: unruly({}, { enabled: false }),
    };
    const env = { UNRELATED: 'value', REMOTE_TOKEN: 'remote-token' };
    gateway = await startTestGateway({ config: { mcp_servers }, env });
    await check(gateway, 'up', 'all');
    [a, b] = [await holdRun(gateway), await holdRun(gateway)];
  });

  test("thread: one thread's state is hidden from another, and kept for its next run", async () => {
    await say(a, 'set', { value: 'plum' });
    expect(await say(b, 'get')).toBe('nothing');
    a = await nextRun(a);
    expect(await say(a, 'get')).toBe('plum');
  });

  test("thread: tools that one thread brought about are not in another's list", async () => {
    await say(a, 'learn', { name: 'plum_recipe' });
    expect(await toolNames(a)).toContain('plum_recipe');
    expect(await toolNames(await holdRun(gateway))).not.toContain('plum_recipe');
  });

  test('thread: the process ends with its thread', async () => {
    const run = await holdRun(gateway);
    const pid = await say(run, 'pid');
    await run.finish();
    await gateway.client.threads.delete(run.threadId);
    expect(isAlive(pid)).toBe(false);
  });

  test('run: the process ends with its run', async () => {
    const pid = await say(a, 'pid', {}, 'brief');
    a = await nextRun(a);
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await say(a, 'pid', {}, 'brief')).not.toBe(pid);
  });

  test('shared: callers with the same id and progress token each get their own', async () => {
    const hold = async (run, label) => {
      const params = { name: 'hold', arguments: { label }, _meta: { progressToken: 'same' } };
      return messagesOf(await post(run.servers.all, rpc(1, 'tools/call', params)));
    };
    const calls = { a: hold(a, 'a'), b: hold(b, 'b') };
    await expect.poll(() => say(a, 'state', {}, 'all')).toContain('"held":2');
    for (const tool of ['tick', 'log', 'release']) await say(a, tool, {}, 'all');

    for (const [label, call] of Object.entries(calls)) {
      expect(await call).toMatchObject([
        { params: { progressToken: 'same', message: label } },
        { id: 1, result: { content: [{ text: label }] } },
      ]);
    }
  });

  test('shared: the server is offered nothing that would need a certain caller', async () => {
    expect(JSON.parse(await say(a, 'state', {}, 'all')).capabilities).toEqual({});
  });

  test('a process starts in the workspace, with a minimal environment', async () => {
    const workspace_dir = scratchDir();
    const threadId = await gateway.newThread('held', { workspace_dir });
    const run = await holdRun(gateway, { threadId });
    expect(await say(run, 'cwd', {}, 'placed')).toBe(workspace_dir);
    expect(await say(run, 'argv', {}, 'placed')).toBe(`${workspace_dir}/data`);
    const env = JSON.parse(await say(run, 'env', {}, 'placed'));
    // On macOS a process gives itself this one.
    delete env.__CF_USER_TEXT_ENCODING;
    expect(Object.keys(env).sort()).toEqual([
      'GARYX_PROCESS_ID',
      'HOME',
      'LANG',
      'OWN',
      'PATH',
      'TMPDIR',
    ]);
    expect(env.OWN).toBe(`in ${workspace_dir.split('/').at(-1)}`);
  });

  test('a direct server is handed to the agent, and a disabled one to nobody', async () => {
    const { workspace_dir } = await gateway.client.threads.get(b.threadId);
    expect(b.servers.own).toMatchObject({ type: 'stdio', command: 'node' });
    expect(b.servers.own.args.at(-1)).toBe(`${workspace_dir}/data`);
    expect(b.servers.remote.headers).toEqual({ Authorization: 'Bearer remote-token' });
    expect(b.servers.off).toBeUndefined();
    expect(await check(gateway, 'own', 'off')).toMatchObject([
      { state: 'direct', connections: 0 },
      { state: 'disabled', connections: 0 },
    ]);
  });
});

test('an idle process is ended, a busy one is not, and the next call starts another', async () => {
  const clock = new TestClock();
  const config = { gateway: { mcp_idle_seconds: 100 }, mcp_servers: { up: unruly() } };
  const gateway = await startTestGateway({ config, clock });
  const [idle, busy] = [await holdRun(gateway), await holdRun(gateway)];
  const pid = await say(idle, 'pid');
  const held = say(busy, 'hold', { label: 'done' });
  await expect.poll(() => say(busy, 'state')).toContain('"held":1');

  clock.advance(70_000);
  expect(await say(idle, 'pid')).toBe(pid);
  clock.advance(70_000);
  expect((await detailsOf(gateway)).connections).toBe(2);
  clock.advance(40_000);
  await expect.poll(() => isAlive(pid)).toBe(false);
  await say(busy, 'release');
  expect(await held).toBe('done');
  expect(await say(idle, 'pid')).not.toBe(pid);
});

test('at the cap the idlest process makes way, and if all are busy the call says so', async () => {
  const clock = new TestClock();
  const config = { gateway: { max_mcp_processes: 2 }, mcp_servers: { up: unruly() } };
  const gateway = await startTestGateway({ config, clock });
  const runs = await Promise.all([1, 2, 3].map(() => holdRun(gateway)));
  const pids = [];
  for (const run of runs) {
    pids.push(await say(run, 'pid'));
    clock.advance(1000);
  }
  expect(pids.map(isAlive)).toEqual([false, true, true]);

  for (const run of runs.slice(1)) {
    void say(run, 'hold').catch(() => {});
    await expect.poll(() => say(run, 'state')).toContain('"held":1');
  }
  const refused = say(runs[0], 'pid');
  await expect.poll(() => detailsOf(gateway)).toMatchObject({ connections: 3 });
  clock.advance(10_000);
  expect(await refused).toMatch(
    /all 2 processes that gateway.max_mcp_processes allows.*did not run/s,
  );
  expect(pids.map(isAlive)).toEqual([false, true, true]);
});

test('a reload adds, changes and removes servers while a run goes on', async () => {
  const before = { up: unruly(), same: unruly(), gone: unruly() };
  const gateway = await startTestGateway({ config: { mcp_servers: before } });
  await check(gateway, 'up');
  const run = await holdRun(gateway);
  const [up, same, gone] = await Promise.all(
    Object.keys(before).map((it) => say(run, 'pid', {}, it)),
  );
  const client = await connect(run, 'up');
  const heard = [];
  client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
  const controller = new AbortController();
  const held = client
    .callTool({ name: 'hold' }, { signal: controller.signal })
    .catch(() => 'cancelled');
  await expect.poll(() => say(run, 'state')).toContain('"held":1');

  const changed = unruly({}, { env: { MODE: 'new' } });
  const mcp_servers = { up: changed, same: unruly({}, { timeout_seconds: 99 }), added: unruly() };
  await gateway.writeConfig({ mcp_servers });
  expect(await say(run, 'env')).toContain('"MODE":"new"');
  await expect.poll(() => heard).toContain('notifications/tools/list_changed');
  expect(await say(run, 'pid', {}, 'same')).toBe(same);
  expect(await say(run, 'pid', {}, 'gone')).toMatch(/removed from the config.*did not run/s);
  await expect.poll(() => isAlive(gone)).toBe(false);

  // The old process lives for as long as its call does.
  expect(isAlive(up)).toBe(true);
  controller.abort();
  expect(await held).toBe('cancelled');
  await expect.poll(() => isAlive(up)).toBe(false);
  expect(await say(await holdRun(gateway), 'get', {}, 'added')).toBe('nothing');
});

test("a call that waits for a server's start goes to the new one if its entry changes", async () => {
  const neverStarts = unruly({ waitFor: join(scratchDir(), 'never') });
  const gateway = await startTestGateway({ config: { mcp_servers: { up: neverStarts } } });
  const answer = say(await holdRun(gateway), 'env');
  await expect.poll(() => detailsOf(gateway)).toMatchObject({ state: 'starting' });

  await gateway.writeConfig({ mcp_servers: { up: unruly({}, { env: { MODE: 'new' } }) } });
  expect(await answer).toContain('"MODE":"new"');
});

test('a workspace that is deleted and made again gets a new server at the next run', async () => {
  const workspace_dir = scratchDir();
  const gateway = await startTestGateway({ config: { mcp_servers: { up: unruly() } } });
  const threadId = await gateway.newThread('held', { workspace_dir });
  const pidInARun = async () => {
    const run = await holdRun(gateway, { threadId });
    return say(run, 'pid').finally(() => run.finish());
  };
  const first = await pidInARun();
  expect(await pidInARun()).toBe(first);

  rmSync(workspace_dir, { recursive: true });
  mkdirSync(workspace_dir);
  expect(await pidInARun()).not.toBe(first);
});
