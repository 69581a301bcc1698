// The commands that only a real agent CLI can show at work.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { runCli, startCli } from '../cli/harness.ts';
import { codex } from './support/clis.ts';
import { startRig } from './support/rig.ts';

let rig;
beforeAll(async () => {
  const loggedOut = { env: { CLAUDE_CODE_OAUTH_TOKEN: undefined } };
  rig = await startRig({ variants: { out: loggedOut } });
});

test('`send --steer` joins the running turn, and prints its text whole', async () => {
  const thread = await rig.gateway.newThread('claude');
  const release = rig.model.hold('a long first thought');
  const first = startCli(rig.gateway.env, ['thread', 'send', thread, 'a long first thought']);
  await first.shows('ECHO');
  const steering = startCli(rig.gateway.env, ['thread', 'send', thread, '--steer', 'and plums']);
  await expect.poll(async () => (await rig.gateway.runs(thread))[1]?.status).toBe('completed');
  release();
  const second = await steering.ended;

  const [joined, steered] = await rig.gateway.runs(thread);
  expect(steered.joined_run_id).toBe(joined.run_id);
  expect(joined.text).toMatch(/ECHO and plums$/);
  expect(second).toMatchObject({ code: 0, stdout: `${joined.text}\n` });
  expect(await first.ended).toEqual(second);
});

test("`thread open` hands the session to the user's own CLI, with the agent's env", async () => {
  const thread = await rig.gateway.newThread('claude');
  await rig.say(thread, 'The code word is quince.');

  // Only the agent's env holds the login and the model's address.
  const opened = await runCli(rig.gateway.env, ['thread', 'open', thread], {
    stdin: 'Carry on by hand.',
  });
  expect(opened).toMatchObject({ code: 0, stdout: expect.stringContaining('Carry on by hand.') });
  expect(rig.model.requestWith('Carry on by hand.').json).toContain('quince');
});

test('a Codex session that is open elsewhere is kept, and the run says to leave it', async () => {
  const { gateway, model, say } = rig;
  const thread = await gateway.newThread('codex');
  await say(thread, 'The code word is quince.');
  const [, threadId] = (await gateway.client.threads.terminal(thread)).args;

  const env = { ...gateway.env, ...codex.env(model.url), ...codex.login(model.url) };
  const other = spawn(codex.command, ['app-server'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void other.kill());
  for (const [method, params] of [
    ['initialize', { clientInfo: { name: 'terminal', version: '0' } }],
    ['thread/resume', { threadId }],
  ]) {
    other.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
  }
  for await (const line of createInterface(other.stdout)) {
    if (JSON.parse(line).id === 'thread/resume') break;
  }
  expect((await gateway.ask(thread, 'hello')).error.message).toContain('Leave that one');

  other.kill();
  await once(other, 'exit');
  expect(await say(thread, 'HISTORY')).toContain('quince');
  expect(await rig.notices(thread)).toEqual([]);
});

test('a logged-out CLI fails the command, which says how to log in', async () => {
  const args = ['thread', 'send', 'new', '--agent', 'claude-out', 'hello'];
  expect(await runCli(rig.gateway.env, args)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Run `claude'),
  });
});
