import { beforeAll, expect, test } from 'vitest';
import { middayZone } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { SMALL_AGENT } from '../support/storage.ts';
import { ROOT, runCli, startCli } from './harness.ts';

const asking = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT, '--load', '--warm'] };
const small = { ...asking, permission_mode: 'full' };

let gateway;
beforeAll(async () => {
  const agents = {
    small,
    asking,
    keen: { ...small, effort: 'high' },
    out: { ...small, args: [SMALL_AGENT, '--logged-out'] },
  };
  const commands = ['greet', 'diff'].map((name) => ({ name, prompt: 'settings' }));
  gateway = await startTestGateway({ config: { default_agent: 'small', agents, commands } });
});
const garyx = (...args) => runCli(gateway.env, args);

test("a thread's model and effort come from flags, and give way to a new agent's own", async () => {
  const id = (
    await garyx('thread', 'create', '--model', 'large', '--effort', 'high')
  ).stdout.trim();
  expect((await gateway.ask(id, 'settings')).text).toBe('large, high, turn 1');
  const updated = await garyx('thread', 'update', id, '--effort', 'default');
  expect(updated.stdout).toMatch(/Model +large\nStatus/);
  expect((await gateway.ask(id, 'settings')).text).toBe('large, low, turn 2');
  await garyx('thread', 'update', id, '--agent', 'keen');
  expect((await gateway.ask(id, 'settings')).text).toBe('small, high, turn 1');
});

test.each([
  [{ model: '--yolo' }, "must be a model's name"],
  [{ effort: 'very high' }, 'must be one word'],
  [{ agent_id: 'probe', model: 'large' }, 'is a plain program'],
])('%j is refused', async (body, message) => {
  await expect(gateway.client.threads.create(body)).rejects.toThrow(message);
});

test("the chat runs a CLI's own command, but the same words from a run are text", async () => {
  const stdin = '/model large\nsettings\n/ship it\n';
  expect((await runCli(gateway.env, ['chat'], { stdin })).stdout).toMatch(
    /^The model is large.*\nlarge, low, turn 1\nRan \/ship it\n$/,
  );
  const inRun = { ...gateway.env, GARYX_RUN_ID: 'any' };
  expect((await runCli(inRun, ['thread', 'send', 'new', '/ship it'])).stdout).toBe('Only text.\n');
});

test.each(['/greet', '/diff'])('a run can send the shortcut %s', async (text) => {
  const inRun = { ...gateway.env, GARYX_RUN_ID: 'any' };
  const args = ['thread', 'send', 'new', '--model', 'default', text];
  expect((await runCli(inRun, args)).stdout).toBe('small, low, turn 1\n');
});

test('an unknown agent that must ask for approval is sent no command but /compact', async () => {
  const id = await gateway.newThread('asking');
  expect((await gateway.client.threads.offer(id)).commands).toMatchObject([{ name: 'compact' }]);
  expect((await gateway.ask(id, '/ship it')).text).toBe('Only text.');
});

test('/help still answers when the CLI cannot be asked, and says why as /model does', async () => {
  const id = await gateway.newThread('out');
  const reply = async (text) => (await gateway.client.threads.send(id, { text })).reply;
  expect(await reply('/help')).toMatch(/\/status.*could not be asked/s);
  expect(await reply('/model')).toMatch(/could not be asked what it offers.*Log in/s);
});

test('a chat in an empty folder says so, and offers the folder that it was started in', async () => {
  const chat = startCli(gateway.env, ['chat'], { terminal: true });
  const here = ROOT.replace(/\/$/, '');
  await chat.shows(`To work in this one, send: /newthread ${here}`);
  chat.child.stdin.write(`/newthread ${here}\r`);
  await chat.shows(`with small in ${here}`);
});

test.each([
  ['mon-fri', ['mon', 'tue', 'wed', 'thu', 'fri']],
  ['Friday-Mon,wed', ['fri', 'sat', 'sun', 'mon', 'wed']],
])('--weekday %s is a range', async (range, days) => {
  const when = ['--daily-time', '09:00', '--weekday', range, '--timezone', middayZone(), '--json'];
  const { stdout } = await garyx('automation', 'create', '--prompt', 'x', ...when);
  expect(JSON.parse(stdout).schedule.weekdays.toSorted()).toEqual(days.toSorted());
});
