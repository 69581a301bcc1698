// The provider contract, part 3: each way to fail has its kind, and a line on what to do.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { startChat } from '../../channels/support/rig.ts';
import { TestClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { agentConfig, CLIS, claude } from '../support/clis.ts';
import { TOKENS } from '../support/model/api.ts';
import { startRig, tapped } from '../support/rig.ts';

const HOUR = 3_600_000;
const HOW_TO_LOG_IN = {
  claude: 'Run `claude',
  codex: 'Run `codex login',
  gemini: 'GEMINI_API_KEY.*Vertex AI.*licence',
};

function loggedOut(cli, home) {
  // A Codex that has no provider of its own wants an OpenAI account.
  writeFiles(home, {
    'codex-new/config.toml': 'analytics.enabled = false\nfeatures.plugins = false\n',
  });
  const unset = Object.keys(cli.login('')).map((name) => [name, undefined]);
  return { env: { ...Object.fromEntries(unset), CODEX_HOME: join(home, 'codex-new') } };
}

const failed = (code, advice) => ({
  status: 'failed',
  error: { code, message: expect.stringMatching(new RegExp(`\\n[^\\n]*${advice}[^\\n]*$`)) },
});

let rig;
beforeAll(async () => {
  rig = await startRig({
    variants: {
      missing: { command: 'no-such-cli' },
      out: loggedOut,
      brief: { outage_seconds: 1 },
      cut: (cli) => tapped(cli, { TAP_SPOIL_GRANT: '1' }),
    },
  });
});

// Most of the time here goes on the CLIs' pauses between retries, so the three run side by side.
describe.concurrent.each(CLIS)('$id', (cli) => {
  const options = { concurrent: false };
  let thread;
  beforeAll(async () => {
    thread = await rig.gateway.newThread(`${cli.id}-brief`);
    await rig.say(thread, 'The code word is quince.');
  });

  function askWith(fault) {
    const marker = crypto.randomUUID();
    rig.model.failOn(marker, fault);
    return rig.gateway.ask(thread, marker);
  }

  const askAs = async (variant, text) =>
    rig.gateway.ask(await rig.gateway.newThread(`${cli.id}-${variant}`), text);

  test('not installed', options, async () => {
    expect(await askAs('missing', 'hello')).toMatchObject(failed('not_installed', 'npm install'));
  });

  test('logged out', options, async () => {
    expect(await askAs('out', 'hello')).toMatchObject(failed('logged_out', HOW_TO_LOG_IN[cli.id]));
  });

  test('cut off from the gateway, it does not go on without its tools', options, async () => {
    expect(await askAs('cut', 'with no tools')).toMatchObject(failed('mcp_unavailable', 'garyx'));
    expect(rig.model.requestWith('with no tools')).toBeUndefined();
  });

  test('a refused key', options, async () => {
    expect(await askWith(401)).toMatchObject({
      ...failed('logged_out', HOW_TO_LOG_IN[cli.id]),
      text: '',
    });
  });

  test('a rate limit', options, async () => {
    expect(await askWith(429)).toMatchObject(failed('rate_limited', 'Try again'));
  });

  test('a service that stays unreachable ends the run at outage_seconds', options, async () => {
    const run = await askWith('drop');
    expect(run).toMatchObject(failed('network', 'Check your connection'));
    expect(run.error.message).toContain("after 1 s of retries (the agent's outage_seconds)");
    expect((await rig.gateway.events(thread, 'notice')).at(-1)).toMatchObject({
      run_id: run.run_id,
      code: 'retrying',
      message: expect.stringMatching(/got no answer from its model: .+\nIt is retrying, for 1 s/),
    });
  });

  test('a killed CLI', options, async () => {
    const run = await rig.beginReply(thread, 'a last word');
    process.kill(rig.processOf(thread).pid, 'SIGKILL');
    const ended = await rig.gateway.ended(run.run_id);
    expect(ended).toMatchObject(failed('crashed', 'send the message again'));
    expect(ended.error.message).toContain('SIGKILL');
  });

  test('after all that it remembers, counts right and reaches the new run', options, async () => {
    const history = await rig.gateway.ask(thread, 'HISTORY');
    expect(history.text).toContain('The code word is quince.');
    expect(history.usage.output_tokens).toBe(TOKENS.output);
    const run = await rig.gateway.ask(thread, 'CALL garyx status {}');
    expect(run.text).toContain(run.run_id);
    expect(new Set(await rig.notices(thread))).toEqual(new Set(['retrying']));
  });
});

describe.each(CLIS)('$id, as time passes', (cli) => {
  const clock = new TestClock();
  let timed;
  let thread;
  beforeAll(async () => {
    timed = await startRig({ clock, mcpServers: {}, variants: { patient: { on_limit: 'wait' } } });
    thread = await timed.gateway.newThread(`${cli.id}-patient`);
  });

  /** Lets the thread's follow-up fall due, and resolves to the run that it wakes. */
  async function continuation() {
    const { gateway } = timed;
    const count = (await gateway.runs(thread)).length;
    const { followups } = await gateway.client.followups.list({ thread_id: thread });
    const dueAt = Date.parse(followups[0].scheduled_for);
    clock.advance(dueAt - clock.now());
    await expect.poll(() => gateway.runs(thread)).toHaveLength(count + 1);
    return { ...(await gateway.ended((await gateway.runs(thread))[count].run_id)), dueAt };
  }

  const finished = (text) => ({ status: 'completed', text: expect.stringContaining(text) });

  test('with on_limit "wait", a run is continued when its usage limit resets', async () => {
    const resetsAt = Date.now() + HOUR;
    timed.model.failOn('prune', { resetsAt }, 1);
    const { error } = await timed.gateway.ask(thread, 'prune the roses');
    expect(error).toEqual({ code: 'rate_limited', message: expect.stringContaining('resets at') });
    expect(error.message).not.toContain('on_limit');
    expect(await timed.notices(thread)).toEqual(['waiting_for_limit']);

    const run = await continuation();
    expect(run.dueAt - resetsAt).toSatisfy((late) => late >= 0 && late < 120_000);
    expect(run).toMatchObject(finished('prune the roses'));
  });

  test('with on_limit "wait", a lasting overload outlasts stall_seconds, then parks the run', async () => {
    const recover = timed.model.failOn('water', 503);
    const run = await timed.gateway.client.threads.send(thread, { text: 'water the beans' });
    await timed.untilEvent(run, 'notice');
    clock.advance(3_000_000);
    const { error } = await timed.gateway.ended(run.run_id);
    expect(error).toEqual({
      code: 'network',
      message: expect.stringMatching(/after 50 min of retries.*overloaded/),
    });
    expect(error.message).not.toContain('on_limit');

    recover();
    expect(await continuation()).toMatchObject(finished('water the beans'));
  });

  test('a request that hangs with no word from the CLI ends as stalled', async () => {
    const { gateway, model, say } = timed;
    model.failOn('silence', 'hang', 1);
    const run = await gateway.client.threads.send(thread, { text: 'silence' });
    await expect.poll(() => model.requestWith('silence')).toBeDefined();
    await expect
      .poll(async () => {
        clock.advance(601_000);
        return (await gateway.client.runs.get(run.run_id, { wait: 1 })).error?.code;
      })
      .toBe('stalled');
    expect(await say(thread, 'still there?')).toBe('ECHO still there?');
  });
});

test('Codex, which does not say how long a 429 makes it wait, is given two minutes', async () => {
  const clock = new TestClock();
  const { gateway, model, untilEvent } = await startRig({ clock, mcpServers: {} });
  model.failOn('hello', { retryAfterSeconds: 600 });
  const run = await gateway.client.threads.send(await gateway.newThread('codex'), {
    text: 'hello',
  });
  await untilEvent(run, 'notice');
  clock.advance(121_000);
  expect(await gateway.ended(run.run_id)).toMatchObject(failed('rate_limited', 'Try again later'));
});

test('a chat hears of retries once, though the runs and their causes differ', async () => {
  const { service, gateway, ann, configOf, texts } = await startChat('telegram');
  // The chat's clock runs fast.
  const patient = { timeout_seconds: 1e6, stall_seconds: 1e6, outage_seconds: 1e6 };
  const agents = { claude: agentConfig(claude, rig.model.url, patient) };
  await gateway.writeConfig(configOf({ agent_id: 'claude' }, { agents }));
  rig.model.failOn('sloes', 503, 2);
  rig.model.failOn('medlars', 'drop', 1);

  service.say(ann, 'sloes');
  service.say(ann, 'medlars');
  await texts(ann, 1);
  await expect.poll(async () => (await texts(ann, 3)).at(-1)).toBe('ECHO medlars');
  expect(service.texts(ann)).toEqual([
    expect.stringMatching(
      /^Note: Claude Code found its model overloaded: HTTP 503.*\nIt is retrying/,
    ),
    'ECHO sloes',
    'ECHO medlars',
  ]);
});

test('a thread is told when Claude Code falls back on another model', async () => {
  const thread = await rig.gateway.newThread('claude');
  rig.model.failOn('bullaces', 403, 1);
  await rig.say(thread, 'bullaces');
  expect(await rig.notices(thread)).toEqual(['model_fallback']);
});
