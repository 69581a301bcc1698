// The provider contract, part 1: what a turn does, cold and warm.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { CLIS } from '../support/clis.ts';
import { TOKENS } from '../support/model/api.ts';
import { startRig } from '../support/rig.ts';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const OWN_TIMERS =
  /ScheduleWakeup|Cron(Create|List|Delete)|RemoteTrigger|\bMonitor\b|clock\.sleep|goals\./;

let rig;
beforeAll(async () => {
  rig = await startRig({ variants: { full: { permission_mode: 'full' } } });
});

describe.each(CLIS)('$id', (cli) => {
  let thread;
  const send = (text, options = {}) =>
    rig.gateway.client.threads.send(thread, { text, ...options });
  const eventsOf = async ({ run_id }) =>
    (await rig.gateway.events(thread)).filter((event) => event.run_id === run_id);

  beforeAll(async () => {
    thread = await rig.gateway.newThread(cli.id);
  });

  test('streams its reply, and stores it whole', async () => {
    const delta = await rig.beginReply(thread, 'one long reply, with ü and 🍐');
    expect((await rig.gateway.client.runs.get(delta.run_id)).status).toBe('running');

    delta.release();
    const { text } = await rig.gateway.ended(delta.run_id);
    expect(text).toBe('ECHO one long reply, with ü and 🍐');
    expect(text).toContain(delta.text);
    expect(delta.text).not.toBe(text);
  });

  test("is told of the thread, and has neither timers nor the user's own servers", async () => {
    await rig.say(thread, 'hello');
    const { json, tools } = rig.model.requests.at(-1);
    expect(json).toContain(`on the thread ${thread}`);
    expect(tools.join()).toContain('schedule_followup');
    expect(tools.join()).not.toMatch(OWN_TIMERS);
    expect(existsSync(join(rig.home, 'own-server-ran'))).toBe(false);
  });

  test("stays warm, and reaches each run's own endpoint", async () => {
    const { pid } = rig.processOf(thread);
    for (const _ of ['first', 'second']) {
      const run = await rig.gateway.ask(thread, 'CALL garyx status {}');
      expect(run.text).toContain(run.run_id);
    }
    expect(rig.processOf(thread).pid).toBe(pid);
  });

  test('calls an upstream, which is recorded once', async () => {
    const run = await rig.gateway.ask(thread, 'CALL notes shout {"text": "plum"}');
    expect(run.text).toContain('PLUM');
    expect(await rig.toolCalls(run)).toMatchObject([
      { server: 'notes', tool: 'shout', outcome: 'ok' },
    ]);
    const started = (await eventsOf(run)).filter(({ tool }) => tool?.includes('shout'));
    expect(started).toMatchObject([{ server: 'notes', arguments: { text: 'plum' } }]);
  });

  test('schedules a follow-up with its sandbox on, and is woken in the same session', async () => {
    await rig.say(thread, 'Look at build 412 again.');
    await rig.say(thread, 'CALL garyx schedule_followup {"delay_seconds": 1, "prompt": "HISTORY"}');
    expect(rig.processOf(thread).argv).not.toMatch(/dangerously|bypass|yolo/i);

    const wakings = async () =>
      (await rig.gateway.runs(thread)).filter(({ origin }) => origin === 'followup');
    await expect
      .poll(wakings)
      .toMatchObject([{ status: 'completed', text: expect.stringContaining('build 412') }]);
    expect(await rig.notices(thread)).toEqual([]);
  });

  test('takes slashes and at-signs as text', async () => {
    const { workspace_dir } = await rig.gateway.client.threads.get(thread);
    writeFileSync(join(workspace_dir, 'diary.txt'), 'the contents of the diary');
    for (const text of ['/init', '/clear', 'see @diary.txt']) {
      expect(await rig.say(thread, text)).toBe(`ECHO ${text}`);
    }
    expect(rig.model.requests.at(-1).json).not.toContain('the contents of the diary');
    expect(await rig.say(thread, 'HISTORY')).toContain('/init');
  });

  test('sees an attached image, and may read an attached file', async () => {
    const attachments = [
      { name: 'dot.png', data: PNG },
      { name: 'list.txt', data: Buffer.from('three quinces').toString('base64') },
    ];
    const run = await rig.gateway.ended((await send('What are these?', { attachments })).run_id);
    expect(run.text).toBe('ECHO What are these?');
    const { json } = rig.model.requests.at(-1);
    expect(json).toMatch(/iVBORw0KGgo/);
    expect(json).toContain(run.attachments[1].path);
    expect(await rig.say(thread, cli.read(run.attachments[1].path))).toContain('three quinces');
  });

  test('is steered where it can be, and otherwise queues', async () => {
    const first = await rig.beginReply(thread, 'a long first thought');
    const second = await send('a second thought', { when_busy: 'steer' });
    first.release();
    expect(second.run_id === first.run_id).toBe(cli.id !== 'gemini');
    expect((await rig.gateway.ended(second.run_id)).text).toMatch(/(^|\n\n)ECHO a second thought$/);
    expect(await rig.gateway.ended(first.run_id)).toMatchObject({
      status: 'completed',
      text: expect.stringMatching(/^ECHO a/),
    });
  });

  test('is steered in the middle of a tool call', async () => {
    const gate = join(rig.home, `${cli.id}-steered`);
    const first = await send(`CALL notes hold ${JSON.stringify({ gate })}`);
    await expect.poll(() => existsSync(gate)).toBe(true);
    const second = await send('also the medlars', { when_busy: 'steer' });
    rmSync(gate);
    expect(second.run_id === first.run_id).toBe(cli.id !== 'gemini');
    expect((await rig.gateway.ended(second.run_id)).status).toBe('completed');
    expect((await rig.gateway.ended(first.run_id)).status).toBe('completed');
    expect(rig.model.requests.at(-1).json).toContain('also the medlars');
  });

  test('is interrupted, keeps what it had said, and stays warm', async () => {
    const { pid } = rig.processOf(thread);
    const run = await rig.beginReply(thread, 'a long and winding answer that is never finished');
    await rig.gateway.client.threads.interrupt(thread);
    const ended = await rig.gateway.ended(run.run_id);
    expect(ended).toMatchObject({
      status: 'interrupted',
      text: expect.stringMatching(/^ECHO a long/),
    });
    expect(ended.text).not.toContain('finished');

    const next = await rig.gateway.ask(thread, 'CALL garyx status {}');
    expect(next.text).toContain(next.run_id);
    expect(rig.processOf(thread).pid).toBe(pid);
  });

  test("gives its shell the current run's variables, warm too", async () => {
    const shellThread = await rig.gateway.newThread(`${cli.id}-full`);
    for (const _ of ['cold', 'warm']) {
      const run = await rig.gateway.ask(
        shellThread,
        'SHELL echo $GARYX_THREAD_ID $GARYX_RUN_ID $GARYX_CHANNEL $GARYX_AGENT_ID "[$NODE_OPTIONS]"',
      );
      expect(run.text).toContain(`${shellThread} ${run.run_id} api ${cli.id}-full []`);
    }
  });

  test('tries to reach no other host', () => {
    expect(rig.model.refusedHosts).toEqual([]);
  });
});

test("a subagent's words are not the reply, but its tokens count", async () => {
  const thread = await rig.gateway.newThread('claude');
  const task = { description: 'Echo', prompt: 'an aside', subagent_type: 'general-purpose' };
  const run = await rig.gateway.ask(thread, `TOOL Agent ${JSON.stringify(task)}`);
  expect(await rig.gateway.events(thread, 'text')).toMatchObject([
    { text: expect.stringMatching(/^RESULT .*ECHO an aside/s) },
  ]);
  expect(run.usage.output_tokens).toBe(3 * TOKENS.output);
});
