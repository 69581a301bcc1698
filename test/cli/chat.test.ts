import { beforeAll, expect, test } from 'vitest';
import { startTestGateway } from '../support/gateway.ts';
import { PUPPET_CONFIG, release, runCli, startCli } from './harness.ts';

const CTRL_C = '\x03';
const CTRL_D = '\x04';

let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ config: PUPPET_CONFIG });
});

const runsOf = async ({ thread_id }) => (await gateway.client.threads.runs(thread_id)).runs;

async function chatAtTerminal(thread) {
  const cli = startCli(gateway.env, ['chat', thread.thread_id], { terminal: true });
  await cli.shows('Ctrl-C interrupts');
  return { ...cli, type: (keys) => cli.child.stdin.write(keys) };
}

test('piped lines are answered in order, and a failure shows in the exit code', async () => {
  const stdin = 'say one\r\n\nfail\nsay two';
  const { code, stdout, stderr } = await runCli(gateway.env, ['chat'], { stdin });
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'one\ntwo\n' });
  expect(stderr).toContain('the kettle is empty');
});

test('Ctrl-C clears a draft, then interrupts the run, then leaves', async () => {
  const thread = await gateway.client.threads.create();
  const chat = await chatAtTerminal(thread);
  chat.type('hold\r');
  await chat.shows('begun, ');

  chat.type(`a draft${CTRL_C}say queued\r`);
  await chat.shows('Queued behind');
  expect((await runsOf(thread)).map((run) => run.status)).toEqual(['running', 'queued']);

  chat.type(CTRL_C);
  await expect.poll(async () => (await runsOf(thread)).at(-1).text).toBe('queued');
  await expect.poll(() => chat.output.stderr).toMatch(/Interrupted.*> /s);
  chat.type(CTRL_C);
  expect(await chat.ended).toMatchObject({ code: 0, stdout: 'begun, \nqueued\n' });
});

test('a paste of several lines is one message', async () => {
  const thread = await gateway.client.threads.create();
  const chat = await chatAtTerminal(thread);
  chat.type('see \x1b[200~first\r\r\tthird\x1b[201~!\r');
  await chat.shows('heard');
  chat.type(CTRL_D);
  expect((await chat.ended).code).toBe(0);
  expect((await runsOf(thread)).map((run) => run.prompt)).toEqual(['see first\n\n\tthird!']);
});

test('follow-ups appear as they fire, but silent ones do not', async () => {
  const thread = await gateway.client.threads.create();
  const chat = await chatAtTerminal(thread);
  chat.type('later 1 say NO_REPLY\rlater 1 say green\r');
  await expect.poll(() => chat.output.stdout).toContain('green');

  expect((await runsOf(thread)).filter((run) => run.silent)).toHaveLength(1);
  expect(chat.output.stdout).toBe('scheduled\nscheduled\ngreen\n');
  await chat.shows('Woken by a follow-up');
  expect(chat.output.stderr.match(/Woken/g)).toHaveLength(1);
});

test('joining a busy thread shows its run whole', async () => {
  const thread = await gateway.client.threads.create();
  await gateway.ask(thread.thread_id, 'say earlier');
  await gateway.client.threads.send(thread.thread_id, { text: 'hold' });
  const chat = await chatAtTerminal(thread);
  await chat.shows('user: hold');
  release(thread);
  await expect.poll(() => chat.output.stdout).toBe('begun, released\n');
});

test('a chat ends, saying why, when its thread is deleted', async () => {
  const thread = await gateway.client.threads.create();
  const chat = await chatAtTerminal(thread);
  await gateway.client.threads.delete(thread.thread_id);
  expect(await chat.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('no thread') });
});
