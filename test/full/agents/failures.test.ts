// The provider contract, part 3: each way to fail has its kind, and a line on what to do.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { CLIS, writeFiles } from '../support/clis.ts';
import { TOKENS } from '../support/model/api.ts';
import { startRig, tapped } from '../support/rig.ts';

const HOUR = 3_600_000;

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
      cut: (cli) => tapped(cli, { TAP_SPOIL_GRANT: '1' }),
    },
  });
});

// Most of the time here goes on the CLIs' pauses between retries, so the three run side by side.
describe.concurrent.each(CLIS)('$id', (cli) => {
  const options = { concurrent: false };
  let thread;
  beforeAll(async () => {
    thread = await rig.gateway.newThread(cli.id);
  });

  async function askWith(fault, times?) {
    const marker = crypto.randomUUID();
    rig.model.failOn(marker, fault, times);
    const run = await rig.gateway.ask(thread, marker);
    const attempts = rig.model.requests.filter(({ userTexts }) =>
      userTexts.at(-1)?.includes(marker),
    ).length;
    return { ...run, attempts };
  }

  const askAs = async (variant, text) =>
    rig.gateway.ask(await rig.gateway.newThread(`${cli.id}-${variant}`), text);

  test('not installed', options, async () => {
    expect(await askAs('missing', 'hello')).toMatchObject(failed('not_installed', 'npm install'));
  });

  test('logged out', options, async () => {
    expect(await askAs('out', 'hello')).toMatchObject(failed('logged_out', `Run \`${cli.id}`));
  });

  test('cut off from the gateway, it does not go on without its tools', options, async () => {
    expect(await askAs('cut', 'with no tools')).toMatchObject(failed('mcp_unavailable', 'garyx'));
    expect(rig.model.requestWith('with no tools')).toBeUndefined();
  });

  test('a brief overload is retried', options, async () => {
    await rig.say(thread, 'The code word is quince.');
    expect(await askWith(503, 1)).toMatchObject({ status: 'completed', attempts: 2 });
  });

  test('a refused key', options, async () => {
    expect(await askWith(401)).toMatchObject({
      ...failed('logged_out', `Run \`${cli.id}`),
      text: '',
    });
  });

  test('a rate limit', options, async () => {
    const run = await askWith(429);
    expect(run).toMatchObject(failed('rate_limited', 'Try again'));
    expect(run.attempts).toBeLessThan(10);
  });

  test('a lost connection', options, async () => {
    expect(await askWith('drop')).toMatchObject(failed('network', 'Check your connection'));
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
    expect(await rig.notices(thread)).toEqual([]);
  });
});

describe.each(CLIS)('$id, as time passes', (cli) => {
  test('waits out a usage limit, and later stalls', async () => {
    const clock = new TestClock();
    const { gateway, model, say, notices } = await startRig({
      clock,
      variants: { patient: { on_limit: 'wait' } },
    });
    const thread = await gateway.newThread(`${cli.id}-patient`);
    const resetsAt = Date.now() + HOUR;
    model.failOn('prune', { resetsAt }, 1);

    expect(await gateway.ask(thread, 'prune the roses')).toMatchObject(
      failed('rate_limited', 'Try again after'),
    );
    expect(await notices(thread)).toEqual(['waiting_for_limit']);
    const [{ scheduled_for }] = (await gateway.client.followups.list({ thread_id: thread }))
      .followups;
    expect(Date.parse(scheduled_for) - resetsAt).toSatisfy((late) => late >= 0 && late < 120_000);

    clock.advance(Date.parse(scheduled_for) - clock.now());
    await expect
      .poll(async () => (await gateway.runs(thread))[1])
      .toMatchObject({ status: 'completed', text: expect.stringContaining('prune the roses') });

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
