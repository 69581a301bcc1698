import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MAX_ATTACHMENT_BYTES, MAX_MESSAGE_BYTES } from '../../src/protocol/limits.ts';
import { startTestGateway } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';
import { PUPPET_CONFIG, release, runCli, startCli } from './harness.ts';

let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ config: PUPPET_CONFIG });
});

const send = (args, options) => runCli(gateway.env, ['thread', 'send', ...args], options);
const startSend = (...args) => startCli(gateway.env, ['thread', 'send', ...args]);
const statuses = async ({ thread_id }) =>
  (await gateway.client.threads.runs(thread_id)).runs.map((run) => run.status);

async function holdingThread() {
  const thread = await gateway.client.threads.create();
  const cli = startSend(thread.thread_id, 'hold');
  await cli.shows('begun, ');
  return { thread, cli };
}

test('one command takes a newcomer to a tool call, with only the reply on stdout', async () => {
  const { code, stdout, stderr } = await send(['new', '--agent', 'probe', 'status']);
  const [, threadId] = /^Created (thread::\S+)$/m.exec(stderr);
  expect(code).toBe(0);
  expect(stderr).toMatch(/→ garyx\.status \{\}\n← ok in /);
  const { runs } = await gateway.client.threads.runs(threadId);
  expect(stdout).toBe(`${runs[0].text}\n`);
});

test('`send thread <id>` reads stdin, and --json prints the finished run alone', async () => {
  const { thread_id } = await gateway.client.threads.create();
  const { stdout } = await send(['thread', thread_id, '--json'], { stdin: '\ufeffžluť\n🐎' });
  expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', text: 'heard "žluť\\n🐎"' });
});

test.each([
  ['UTF-16', Buffer.from('\ufeffžluť 蓃', 'utf16le'), 'žluť 蓃'],
  ['Windows-1252', Buffer.from('caf\xe9 \x80', 'latin1'), 'café €'],
  ['UTF-8 that was cut short', Buffer.from('žluť').subarray(0, -1), 'žlu\ufffd'],
])('stdin may be %s', async (_encoding, stdin, prompt) => {
  const { stdout } = await send(['new', '--no-wait', '--json'], { stdin });
  expect(JSON.parse(stdout).prompt).toBe(prompt);
});

test('the reply streams before the run ends, and is printed once', async () => {
  const { thread, cli } = await holdingThread();
  release(thread);
  // The file that releases it is a change in its workspace.
  const stderr = expect.stringMatching(/^Changed 1 file .*\n$/);
  expect(await cli.ended).toEqual({ code: 0, stdout: 'begun, released\n', stderr });
});

test('a failed run exits non-zero with the reason', async () => {
  const { code, stdout, stderr } = await send(['new', 'fail']);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(/Failed: .*the kettle is empty/s);
});

test('Ctrl-C interrupts its own run, queued or running, and no other', async () => {
  const { thread, cli: running } = await holdingThread();
  const queued = startSend(thread.thread_id, '--steer', 'say never');
  await queued.shows('Queued behind');

  queued.child.kill('SIGINT');
  expect(await queued.ended).toMatchObject({ code: 130, stdout: '' });
  expect(await statuses(thread)).toEqual(['running', 'interrupted']);

  running.child.kill('SIGINT');
  expect((await running.ended).code).toBe(130);
  expect(await statuses(thread)).toEqual(['interrupted', 'interrupted']);
});

test('`thread stop` makes a waiting send fail', async () => {
  const { thread, cli } = await holdingThread();
  const stopped = await runCli(gateway.env, ['thread', 'stop', thread.thread_id]);
  expect(stopped.stdout).toMatch(/^Interrupted run/);
  expect(await cli.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Interrupted/) });
});

test('--timeout and --no-wait leave the run going', async () => {
  const thread = await gateway.client.threads.create();
  const late = await send([thread.thread_id, '--timeout', '1', 'hold']);
  expect(late).toMatchObject({ code: 1, stderr: expect.stringContaining('The run goes on') });
  const { stdout } = await send([thread.thread_id, '--no-wait', 'say', 'next']);
  expect(await statuses(thread)).toEqual(['running', 'queued']);

  release(thread);
  expect((await gateway.ended(stdout.trim())).text).toBe('next');
});

test('a closed pipe ends the command quietly', async () => {
  const { thread, cli } = await holdingThread();
  cli.child.stdout.destroy();
  release(thread);
  expect(await cli.ended).toMatchObject({ code: 0, stderr: '' });
});

test('files arrive byte for byte, from paths relative to the user', async () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'a.bin'), Buffer.from([0, 255, 10]));
  writeFileSync(join(cwd, 'b.txt'), 'b');
  const { stdout } = await send(['new', '--file', 'a.bin', '--file', 'b.txt', 'files'], { cwd });
  expect(stdout).toBe('a.bin 00ff0a\nb.txt 62\n');
});

test('a message that cannot be sent says why, and leaves no thread behind', async () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'big'), Buffer.alloc(MAX_ATTACHMENT_BYTES + 1));
  const before = (await gateway.client.status()).threads.total;
  for (const [args, stdin, message] of [
    [['new'], ' \n', /message is empty/],
    [['new'], 'x'.repeat(MAX_MESSAGE_BYTES + 1), /1 MiB at most/],
    [['new', '--file', 'absent', 'hi'], '', /Cannot attach absent: ENOENT/],
    [['new', '--file', 'big', 'hi'], '', /20 MiB in all/],
    [['abc', '--agent', 'probe', 'hi'], '', /are for a new thread/],
  ]) {
    expect(await send(args, { cwd, stdin })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
  }
  expect((await gateway.client.status()).threads.total).toBe(before);
});

test('an agent is not left waiting for itself', async () => {
  const thread = await gateway.client.threads.create();
  const env = { ...gateway.env, GARYX_THREAD_ID: thread.thread_id, GARYX_RUN_ID: 'any' };
  const { stderr } = await runCli(env, ['thread', 'send', thread.thread_id, 'hi']);
  expect(stderr).toContain('--no-wait');
  expect(await statuses(thread)).toEqual([]);
});

test('control sequences reach a pipe, but never a terminal', async () => {
  const text = 'a\x1b[2Jb\x1b]0;title\x07c\rd\u009be';
  expect((await send(['new', `say ${text}`])).stdout).toBe(`${text}\n`);
  const { stdout } = await send(['new', `say ${text}`], { terminal: true });
  expect(stdout).toMatch(/^ab\P{Cc}*cde?\n$/u);
});

test('a send that is queued when the gateway restarts still gets its reply', async () => {
  const { thread, cli: cut } = await holdingThread();
  const queued = startSend(thread.thread_id, 'say after');
  await queued.shows('Queued behind');
  await gateway.restart();

  expect(await cut.ended).toMatchObject({ code: 1, stdout: 'begun, \n' });
  expect(await queued.ended).toMatchObject({ code: 0, stdout: 'after\n' });
});
