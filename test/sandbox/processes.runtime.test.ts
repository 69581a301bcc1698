import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { testOnLinux as test } from '../support/linux.ts';
import { scratchSandbox, writeFile } from './support.ts';

/** It says on which address it was reached. */
function echoingDoor(overrides = {}) {
  const listeners = [];
  return {
    url: 'http://127.0.0.1:4000',
    forwards: [],
    env: {},
    withheld: [],
    files: {},
    serve(listener, forward) {
      listeners.push(listener.on('connection', (socket) => socket.end(`${forward?.port} `)));
    },
    isCurrent: () => true,
    close: vi.fn(() => listeners.map((listener) => listener.close())),
    ...overrides,
  };
}

test('the door and its forwards answer inside, but for one on a port that root alone may have', async () => {
  const forwards = [80, 5432].map((port) => ({ host: '127.0.0.1', port }));
  const door = echoingDoor({ forwards });
  const ask = (port) => `node -e "net.connect(${port}, '127.0.0.1').pipe(process.stdout)"`;
  const script = [4000, 5432, 80].map(ask).join(';');
  expect(await scratchSandbox().inside(script, { door })).toBe('undefined 5432 ');
  await expect.poll(() => door.close).toHaveBeenCalled();
});

test('a program that is not there fails as it would outside, and its door is closed', async () => {
  const { sandbox, confinementOf, workspace } = scratchSandbox();
  const door = echoingDoor();
  const start = (command) =>
    sandbox.spawn({ command, args: [], cwd: workspace, env: {} }, confinementOf({ door }));
  await expect(start('absent')).rejects.toMatchObject({ code: 'ENOENT' });
  await expect(start(writeFile(join(workspace, 'text')))).rejects.toMatchObject({ code: 'EACCES' });
  expect(door.close).toHaveBeenCalledTimes(2);
});

test('variables go in by name alone, and the door has the last word', async () => {
  const { inside, outside } = scratchSandbox({ CI: 'ci', KEY: 'key', OTHER: 'other', URL: 'real' });
  const door = echoingDoor({ withheld: ['KEY'], env: { URL: 'door' } });
  const script = 'echo $LANG $CI $KEY $OTHER $URL $NODE_CHANNEL_FD';
  const settings = { env: ['CI', 'KEY', 'URL'] };
  expect(await inside(script, { settings, door })).toBe('C.UTF-8 ci door\n');
  expect(await outside(script)).toBe('C.UTF-8 ci key other real\n');
});

test("bubblewrap's own environment and command line hold none of the program's variables", async () => {
  const { start } = scratchSandbox({ CI: 'canary' });
  const { pid, stdout } = await start('echo $CI; read line', { settings: { env: ['CI'] } });
  expect(String(await once(stdout, 'data'))).toBe('canary\n');
  for (const file of ['environ', 'cmdline']) {
    expect(readFileSync(`/proc/${pid}/${file}`, 'utf8')).not.toContain('canary');
  }
});

test('no descriptor of a real file or of the channel is left inside, or in the gateway', async () => {
  const { inside, sandbox } = scratchSandbox();
  await sandbox.problem();
  const before = readdirSync('/proc/self/fd').length;
  const listing = await inside('ls -l /proc/$$/fd/ /proc/1/fd/', { door: echoingDoor() });
  expect(listing).toContain(' 1 -> socket');
  expect(listing).not.toMatch(/ ([3-9]|\d\d+) -> (?!\/dev\/null|anon_inode:\[eventfd)/);
  await expect.poll(() => readdirSync('/proc/self/fd').length).toBeLessThanOrEqual(before);
});

test("a program has no capability, is not root, and may not change the kernel's settings", async () => {
  const script = `cat /proc/self/status; test -w /proc/sys/kernel/core_pattern && echo settings
    test -r /etc/shadow && echo passwords; test -w /usr && echo system`;
  const status = await scratchSandbox().inside(script);
  expect(status).toMatch(/^CapEff:\t0+$/m);
  expect(status).toMatch(/^Uid:\t[1-9]/m);
  expect(status).toMatch(/^NoNewPrivs:\t1$/m);
  expect(status).not.toMatch(/^(settings|passwords|system)$/m);
});

test('the calls that reach past the namespaces are refused', async () => {
  const { inside, outside } = scratchSandbox();
  const [ioctl, socket, keyctl] = process.arch === 'x64' ? [16, 41, 250] : [29, 198, 219];
  // Each has an argument that is wrong, so that outside it fails too, but for that reason.
  const calls = [
    [ioctl, -1, 0x5412],
    [ioctl, -1, 0x5401],
    [socket, 40, -1],
    [socket, 2, -1],
    [keyctl, 0, 0],
  ];
  const errors = calls.map((call) => `syscall(${call}, 0); print $! + 0 == 38 ? "x" : "."`);
  const script = `/usr/bin/perl -e '${errors.join(';')}'`;
  expect(await inside(script)).toBe('x.x.x');
  expect(await outside(script)).toMatch(/^\.{4}/);
});

test('a program that is stopped has time to finish', async () => {
  const script = 'trap "sleep 0.1; exit 7" TERM; echo ready; while :; do sleep 1; done';
  const child = await scratchSandbox().start(script, { door: echoingDoor() });
  await once(child.stdout, 'data');
  expect(await child.stop(30_000)).toEqual({ code: 7, signal: null });
});

test('what a program leaves running is known as a job, and the program is not', async () => {
  const child = await scratchSandbox().start('(sleep 654 &); read line');
  const jobs = async () => (await child.jobs()).map(({ command }) => command);
  await expect.poll(jobs).toEqual(['sleep 654']);
});

test("a program can borrow this process's terminal, and gives its exit code", async () => {
  const { sandbox, confinementOf, workspace, inHome } = scratchSandbox();
  const script = `touch made; test -e ${writeFile(inHome('secret'))} || exit 3`;
  const door = echoingDoor();
  const program = { command: 'sh', args: ['-c', script], cwd: workspace, env: {} };
  expect(await sandbox.attach(program, confinementOf({ door }))).toEqual({ code: 3, signal: null });
  expect(readdirSync(workspace)).toEqual(['made']);
  expect(door.close).toHaveBeenCalled();
});
