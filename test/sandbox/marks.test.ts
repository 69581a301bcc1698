// What the gateway does with a folder that a sandboxed agent has been able to change.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import {
  inWorktree,
  newRepository,
  noticesIn,
  runScript,
  shellAgent,
} from '../core/files/support.ts';
import { startTestGateway } from '../support/gateway.ts';
import { testOnLinux as test } from '../support/linux.ts';
import { scratchDir } from '../support/scratch.ts';
import { writeFile } from './support.ts';

async function start(more = {}) {
  const agents = { open: shellAgent(), boxed: shellAgent({ sandbox: true }), ...more };
  const gateway = await startTestGateway({ config: { agents } });
  const { threads } = gateway.client;
  const run = (thread, script = 'true') => runScript(gateway, thread, script);
  const workIn = async (agent_id, workspace_dir) => {
    const thread = await threads.create({ agent_id, workspace_dir });
    await run(thread);
    return thread;
  };
  const warningsOf = (thread) => noticesIn(gateway, thread, 'workspace_exposed');
  return {
    gateway,
    threads,
    run,
    workIn,
    warningsOf,
    isMarked: async (folder) => (await warningsOf(await workIn('open', folder))).length > 0,
    letOut: ({ thread_id }) => threads.update(thread_id, { agent_id: 'open', sandboxed: false }),
  };
}

test("a link in place of a clone's sub-folder does not make its target the workspace", async () => {
  const { gateway, run } = await start();
  const { HOME } = gateway.env;
  writeFile(join(HOME, 'diary'));
  const thread = await inWorktree(gateway, 'boxed', join(newRepository(gateway).root, 'app'));
  const swap = `fs.rmSync('app', { recursive: true }); fs.symlinkSync('${HOME}', 'app')`;
  await run(thread, `cd .. && node -e "${swap}"`);

  const { error, files } = await gateway.ask(thread.thread_id, "echo '![](diary)'");
  expect(files).toBeUndefined();
  expect(error.message).toContain('a link that an agent could have changed');
});

test('a thread is told, once, when a sandboxed agent has come to its folder since its last run', async () => {
  const { run, workIn, warningsOf } = await start();
  const folder = scratchDir();
  const mine = await workIn('open', folder);
  await workIn('boxed', folder);
  await run(mine);
  await run(mine);
  expect(await warningsOf(mine)).toEqual([expect.stringContaining(folder)]);
});

test("--no-sandbox trusts the thread's folder, links and all, and no project below it", async () => {
  const { threads, workIn, isMarked, letOut } = await start();
  const outer = scratchDir();
  const [inner, link] = [join(outer, 'project'), join(outer, 'link')];
  mkdirSync(inner);
  symlinkSync(scratchDir(), link);
  await workIn('boxed', inner);
  const thread = await workIn('boxed', outer);
  const linked = await threads.create({ agent_id: 'boxed', workspace_dir: link });

  await letOut(thread);
  expect([await isMarked(outer), await isMarked(inner)]).toEqual([false, true]);
  await workIn('boxed', linked.workspace_dir);
});

test("--no-sandbox leaves the mark while another thread's sandbox is open there", async () => {
  const { threads, workIn, isMarked, letOut } = await start();
  const folder = scratchDir();
  const [mine, theirs] = [await workIn('boxed', folder), await workIn('boxed', folder)];
  await threads.send(theirs.thread_id, {
    text: 'touch started; node -e "setInterval(() => {}, 1000)"',
  });
  await expect.poll(() => existsSync(join(folder, 'started'))).toBe(true);

  await letOut(mine);
  expect(await isMarked(folder)).toBe(true);
});

test('a folder that the sandbox refuses to write gets no mark', async () => {
  const tools = scratchDir();
  const { run, threads, isMarked } = await start({
    greedy: shellAgent({ sandbox: { write: [tools] }, env: { XDG_CONFIG_HOME: tools } }),
  });
  await expect(run(await threads.create({ agent_id: 'greedy' }))).rejects.toThrow(
    `The sandbox cannot have ${tools}`,
  );
  expect(await isMarked(tools)).toBe(false);
});
