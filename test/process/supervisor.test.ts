import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Supervisor } from '../../src/process/supervisor.ts';
import { testOnLinux } from '../support/linux.ts';
import { isAlive } from '../support/processes.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';

/** Runs a script that first prints a pid. */
async function start(script, records = scratchDir()) {
  const env = { PATH: process.env.PATH };
  const child = await new Supervisor(records).spawn({
    command: 'sh',
    args: ['-c', script],
    cwd: '/',
    env,
  });
  cleanUpLater(() => child.stop(0));
  const [printed] = await once(child.stdout, 'data');
  return { child, records, printedPid: Number(String(printed)) };
}

test('a child that ignores SIGTERM is killed, with its whole group', async () => {
  const { child, records, printedPid } = await start('trap "" TERM; sleep 600 & echo $!; wait');
  expect(await child.stop(20)).toEqual({ code: null, signal: 'SIGKILL' });
  await expect.poll(() => isAlive(printedPid)).toBe(false);
  expect(readdirSync(records)).toEqual([]);
});

test('what a child leaves running ends with it', async () => {
  const { child, printedPid } = await start('sleep 600 & echo $!; echo why >&2; exit 3');
  expect(await child.exited).toEqual({ code: 3, signal: null });
  expect(child.stderrTail).toBe('why');
  await expect.poll(() => isAlive(printedPid)).toBe(false);
});

test('the tail of stderr does not begin in the middle of a word, which may be a secret', async () => {
  const { child } = await start('echo 1; printf "%09000d why" 7 >&2');
  await child.exited;
  expect(child.stderrTail).toBe('why');
});

testOnLinux('on Linux, a descendant that left the group ends with the child', async () => {
  const { child, printedPid } = await start(`setsid sh -c 'echo $$; exec sleep 600' & wait`);
  await child.stop();
  await expect.poll(() => isAlive(printedPid)).toBe(false);
});

testOnLinux("on Linux, such a descendant's own group ends too, marked or not", async () => {
  const unmarked = 'env -i sh -c "echo \\$\\$; exec sleep 60"';
  const { child, printedPid } = await start(`setsid sh -c '${unmarked} & wait' & wait`);
  await child.stop();
  await expect.poll(() => isAlive(printedPid)).toBe(false);
});

test('a program that cannot start rejects, and leaves no record', async () => {
  const records = scratchDir();
  const options = { command: 'no-such-program', args: [], cwd: '/', env: {} };
  await expect(new Supervisor(records).spawn(options)).rejects.toMatchObject({ code: 'ENOENT' });
  expect(readdirSync(records)).toEqual([]);
});

test('the next supervisor reaps by identity, and spares a process that only has the pid', async () => {
  const { child, records } = await start('echo $$; exec env -i sleep 600');
  const bystander = spawn('sleep', ['600'], { detached: true });
  cleanUpLater(() => bystander.kill());
  writeFileSync(join(records, 'reused-pid'), `${bystander.pid}\nan earlier start`);

  new Supervisor(records).reapOrphans();
  expect(await child.exited).toMatchObject({ signal: 'SIGKILL' });
  expect(isAlive(bystander.pid)).toBe(true);
  expect(readdirSync(records)).toEqual([]);
});
