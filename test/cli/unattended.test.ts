import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { TestClock } from '../support/clock.ts';
import { startDesk } from '../support/desk.ts';
import { scratchEnvironment, startTestGateway } from '../support/gateway.ts';
import { LONG_ID } from '../support/tools.ts';
import { PUPPET_CONFIG, runCli, startCli } from './harness.ts';

let gateway;
let desk;
beforeAll(async () => {
  desk = await startDesk();
  const mcp_servers = { desk: { url: desk.url, tools: { publish: 'ask' } } };
  const limits = { budget: { runs_per_day: 500 } };
  gateway = await startTestGateway({
    clock: new TestClock(),
    config: { ...PUPPET_CONFIG, mcp_servers, gateway: limits },
  });
});

const garyx = (...args) => runCli(gateway.env, args);
const json = async (...args) => JSON.parse((await garyx(...args, '--json')).stdout);
const published = () => desk.calls.map(([, args]) => args.page);
const publish = (page) => `desk.publish ${JSON.stringify({ page })}`;

describe('approvals', () => {
  test('without a terminal, `thread send` says how to answer, and a run may not', async () => {
    const cli = startCli(gateway.env, [
      'thread',
      'send',
      await gateway.newThread(),
      publish('a\u202eb'),
    ]);
    await cli.shows('approval allow');
    expect(cli.output.stderr).toContain('probe, working for api, asks to call desk.publish');
    const [, id] = /approval allow (\w+)/.exec(cli.output.stderr);
    expect((await garyx('approval', 'list')).stdout).toContain('"page": "a\\u202eb"');

    const [{ thread_id }] = (await gateway.client.approvals.list()).approvals;
    const inRun = { ...gateway.env, GARYX_RUN_ID: 'x' };
    for (const args of [
      ['approval', 'allow', id],
      ['thread', 'send', thread_id, '/approve'],
      ['automation', 'create'],
    ]) {
      expect((await runCli(inRun, args)).stderr).toContain('is for a person');
    }
    expect(published()).toEqual([]);
    expect((await garyx('approval', 'allow', id)).stdout).toBe('desk.publish was allowed.\n');
    expect([(await cli.ended).code, published()]).toEqual([0, ['a\u202eb']]);
  });

  test('`thread send` asks at a terminal, and takes only a clear answer', async () => {
    const args = ['thread', 'send', await gateway.newThread(), publish('refused')];
    const cli = startCli(gateway.env, args, { terminal: true });
    await cli.shows('Type y');
    cli.child.stdin.write('maybe\nn\n');
    expect((await cli.ended).stderr).toMatch(/Type y.*Type y.*denied/s);
    expect(published()).not.toContain('refused');
  });

  test('a denial carries its reason to the agent, from the terminal or a flag', async () => {
    const send = async (options) =>
      startCli(gateway.env, ['thread', 'send', await gateway.newThread(), publish('no')], options);
    const typed = await send({ terminal: true });
    await typed.shows('Type y');
    typed.child.stdin.write('no, not before Monday\n');
    expect((await typed.ended).stdout).toContain('Their reason: not before Monday');

    const piped = await send();
    await piped.shows('approval deny');
    const [, id] = /approval deny (\w+)/.exec(piped.output.stderr);
    const denied = await garyx('approval', 'deny', id, '--reason', 'Wrong page');
    expect(denied.stdout).toBe('desk.publish was denied (Wrong page).\n');
    expect((await piped.ended).stdout).toContain('Their reason: Wrong page');
  });

  test('what is allowed for a thread is listed, and can be taken back', async () => {
    const thread = await gateway.newThread();
    const first = gateway.ask(thread, publish('first'));
    const { approval_id: id } = await gateway.nextApproval();
    await garyx('approval', 'allow', id, '--for-thread');
    await first;
    const allowed = async () =>
      (await garyx('approval', 'list', '--allowed', '--thread', thread)).stdout;
    expect(await allowed()).toContain(`${id} in ${thread}, allowed for the thread`);

    const revoked = await garyx('approval', 'revoke', shortId(id));
    expect([revoked.stdout, await allowed()]).toEqual(['desk.publish needs approval again.\n', '']);
    const second = gateway.ask(thread, publish('second'));
    await gateway.client.approvals.answer((await gateway.nextApproval()).approval_id, 'deny');
    await second;
    expect(published()).not.toContain('second');
  });

  test('the question, the list, the audit and an export show every digit of an id', async () => {
    const thread = await gateway.newThread();
    const args = ['thread', 'send', thread, `desk.publish {"id": ${LONG_ID}}`];
    const cli = startCli(gateway.env, args, { terminal: true });
    await cli.shows('Type y');
    expect(cli.output.stderr).toContain(`"id": ${LONG_ID}`);
    expect((await garyx('approval', 'list', '--json')).stdout).toContain(`"id": ${LONG_ID}`);

    cli.child.stdin.write('y\n');
    await cli.ended;
    expect((await garyx('mcp', 'calls')).stdout).toContain(`{"id":${LONG_ID}}`);
    const exported = await garyx('thread', 'history', thread, '--format', 'markdown');
    expect(exported.stdout).toContain(`{\n  "id": ${LONG_ID}\n}`);
  });

  test('`chat` can allow a tool for the thread, and a new thread asks again', async () => {
    const cli = startCli(gateway.env, ['chat', await gateway.newThread()], { terminal: true });
    const timesAsked = () => cli.output.stderr.split('Type y').length - 1;
    await cli.shows('Ctrl-C interrupts');
    cli.child.stdin.write(`${publish('one')}\r`);
    await cli.shows('Type y');
    cli.child.stdin.write(`a\r${publish('two')}\r`);
    await expect.poll(published).toContain('two');
    expect([published().at(-2), timesAsked()]).toEqual(['one', 1]);

    cli.child.stdin.write(`/newthread\r${publish('three')}\r`);
    await expect.poll(timesAsked).toBe(2);
    cli.child.stdin.write('y\r');
    await expect.poll(published).toContain('three');
  });
});

test('an automation is made, changed, run and deleted', async () => {
  const when = ['--daily-time', '09:30', '--weekday', 'Monday,fri', '--timezone', 'Asia/Tokyo'];
  const created = await garyx('automation', 'create', '--prompt', 'say hello', ...when);
  expect(created.stdout).toContain('mon, fri at 09:30 (Asia/Tokyo)');
  expect(created.stdout.match(/\d{4}-\d\d-\d\d 09:30:00/g)).toHaveLength(3);
  const [, id] = /automation::(\w+)/.exec(created.stdout);

  const threadId = await gateway.newThread('puppet');
  expect(
    await json('automation', 'update', id, '--every-hours', '6', '--thread', threadId),
  ).toMatchObject({
    label: 'say hello',
    schedule: { kind: 'interval', every_hours: 6 },
    thread_id: threadId,
  });
  expect(await json('automation', 'update', id, '--thread', '', '--agent', 'puppet')).toMatchObject(
    {
      thread_id: null,
      agent_id: 'puppet',
    },
  );
  await garyx('automation', 'pause', id);
  expect((await garyx('automation', 'list')).stdout).toMatch(/every 6 h +paused/);

  const { run_id } = await json('automation', 'run', id);
  expect((await gateway.ended(run_id)).text.trim()).toBe('hello');
  expect((await garyx('automation', 'activity', id)).stdout).toMatch(/completed.*Run by hand/);
  await garyx('automation', 'delete', id);
  expect((await gateway.client.automations.list()).automations).toEqual([]);
});

test('an automation is given a webhook, and then a tool to watch', async () => {
  const when = ['--when', 'action=opened', '--when', 'action=re*'];
  const { stdout } = await garyx('automation', 'create', '--prompt', 'x', '--webhook', ...when);
  expect(stdout).toContain('on a webhook, if action is opened or re*\n');
  const [, url, id, secret] = /Address +(\S+::(\S+))\nSecret +(\S+)/.exec(stdout);
  const headers = { authorization: `Bearer ${secret}` };
  const reply = await fetch(url, { method: 'POST', headers, body: '{"action":"reopened"}' });
  await gateway.ended((await reply.json()).run_id);
  expect((await garyx('automation', 'activity', id)).stdout).toContain('Started by its webhook');
  expect((await garyx('automation', 'get', id)).stdout).not.toContain('Secret');
  expect((await garyx('automation', 'update', id, '--new-secret')).stdout).toContain('Secret');

  const watch = ['--watch', 'desk.read', '--arguments', '{"build": 4}'];
  expect((await json('automation', 'update', id, ...watch)).schedule).toEqual({
    kind: 'watch',
    server: 'desk',
    tool: 'read',
    arguments: { build: 4 },
    every_seconds: 60,
  });
  await garyx('automation', 'delete', id);
});

test.each([
  [['--prompt', 'x', '--when', 'a=b', '--every-hours', '1'], 'goes with --webhook'],
  [['--prompt', 'x'], 'one of --every-hours'],
  [['--prompt', 'x', '--cron', '* * * * *', '--every-hours', '1'], 'just one of'],
  [['--prompt', 'x', '--weekday', 'mon', '--every-hours', '1'], 'goes with --daily-time'],
])('`automation create %s` is refused', async (args, reason) => {
  const { code, stderr } = await garyx('automation', 'create', ...args);
  expect([code, stderr]).toEqual([1, expect.stringContaining(reason)]);
});

test('`usage` says where dollars are unknown, and shows the budgets', async () => {
  await gateway.ask(await gateway.newThread('puppet'), 'say hi');
  const { stdout } = await garyx('usage', '--by', 'agent');
  expect(stdout).toMatch(/puppet +\d+ +0 +unknown/);
  expect(stdout).toMatch(/runs_per_day +the gateway +\d+ of 500/);
});

test('a shortcut is in use as soon as it is set', async () => {
  await garyx('commands', 'set', '/Greet', '--prompt', 'say hi $ARGUMENTS');
  expect((await garyx('thread', 'send', 'new', '/greet you')).stdout).toBe('hi you\n');
  expect((await garyx('thread', 'send', 'new', '/help')).stdout).toContain('/greet');
});

test('shortcuts are managed with the gateway down', async () => {
  const env = scratchEnvironment();
  const commands = (...args) => runCli(env, ['commands', ...args]);
  await commands('set', 'one', '--prompt', 'first');
  await commands('set', 'two', '--prompt', 'second');
  await commands('set', 'two', '--description', 'The other');
  expect((await commands('set', 'stop', '--prompt', 'x')).stderr).toContain('already a command');
  await commands('delete', 'one');

  expect((await commands('get', 'two')).stdout).toBe('second\n');
  expect(JSON.parse(readFileSync(`${env.GARYX_HOME}/garyx.json`)).commands).toEqual([
    { name: 'two', prompt: 'second', description: 'The other' },
  ]);
});
