// A made-up /proc, since a real process cannot be made to change in the middle of a listing.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Procfs } from '../../src/system/procfs.ts';
import { scratchDir } from '../support/scratch.ts';

const MARKED = 'HOME=/\0GARYX_PROCESS_ID=ours\0';

function madeUp() {
  const root = scratchDir();
  function run(pid, name, environ) {
    const stat = `${pid} (${name}) S 1 ${pid} ${pid}${' 0'.repeat(15)} 100 0`;
    mkdirSync(join(root, pid), { recursive: true });
    for (const [file, text] of Object.entries({ stat, environ, cmdline: `${name}\0` })) {
      writeFileSync(join(root, pid, file), text);
    }
  }
  const end = (pid) => rmSync(join(root, pid), { recursive: true });
  return { procfs: new Procfs(root), run, end };
}

test('a slow listing lets other work go on, and finds the child of a process that ends meanwhile', async () => {
  const { procfs, run, end } = madeUp();
  let time = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (time += 10));
  onTestFinished(() => clock.mockRestore());
  run('10', 'starter', MARKED);
  setImmediate(() => {
    end('10');
    run('11', 'daemon', MARKED);
  });
  expect(await procfs.list()).toMatchObject([{ pid: 11, owner: 'ours' }]);
});

test("a stranger's environment is read again only when it changes programs", async () => {
  const { procfs, run } = madeUp();
  run('10', 'editor', 'HOME=/\0');
  await procfs.list();
  run('10', 'editor', MARKED);
  expect(await procfs.list()).toMatchObject([{ owner: undefined }]);
  run('10', 'window', MARKED);
  expect(await procfs.list()).toMatchObject([{ owner: 'ours' }]);
});

test('a process whose environment read as empty is looked at again', async () => {
  const { procfs, run } = madeUp();
  run('10', 'server', '');
  await procfs.list();
  run('10', 'server', MARKED);
  expect(await procfs.list()).toMatchObject([{ owner: 'ours' }]);
});
