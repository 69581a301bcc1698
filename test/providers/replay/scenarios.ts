// What the adapters must make of their CLIs' traffic. The recorder runs these against the real CLIs
// and the quick suite against the recordings, so each expectation has held for both. The messages
// are lines for the scripted model, and `model` does nothing in a replay.
import { describe, expect, test } from 'vitest';

const COMMAND = 'mkdir plums && echo planted';
const RESETS_AT = Date.UTC(2100, 0, 1);
const UNKNOWN_SESSION = '00000000-0000-4000-8000-000000000000';

const CLIS = [
  {
    id: 'claude',
    provider_type: 'claude_code',
    package: '@anthropic-ai/claude-code',
    shellTool: 'Bash',
    runCommand: `SHELL ${COMMAND}`,
    // The model is named, so that the price does not move with the CLI's default.
    model: 'claude-sonnet-5-6',
    usdPerRequest: 0.0000925,
    steersAtOnce: false,
  },
  {
    id: 'codex',
    provider_type: 'codex_app_server',
    package: '@openai/codex',
    shellTool: 'shell',
    runCommand: `TOOL exec_command ${JSON.stringify({
      cmd: COMMAND,
      sandbox_permissions: 'require_escalated',
      justification: 'It writes.',
    })}`,
    usdPerRequest: null,
    steersAtOnce: true,
  },
];

/** The turn must have counted that many of the scripted model's requests, and no more. */
function expectRequestsCounted(cli, turn, requests) {
  const reports = turn.events('usage').map(({ usage }) => usage);
  const sum = (field) =>
    reports.reduce((total, usage) => (usage[field] === null ? total : total + usage[field]), null);
  expect(Object.fromEntries(Object.keys(reports[0] ?? {}).map((key) => [key, sum(key)]))).toEqual({
    input_tokens: 11 * requests,
    output_tokens: 7 * requests,
    cache_read_tokens: 5 * requests,
    cache_write_tokens: 0,
    cost_usd: cli.usdPerRequest && expect.closeTo(cli.usdPerRequest * requests, 9),
  });
}

/** By the name of its recording: each scenario's promise, and its steps on a newly opened thread. */
const SCENARIOS = {
  text: [
    'streams a reply in pieces, then gives it whole',
    async ({ thread }) => {
      const turn = await thread.say('quinces 🍐');
      expect(turn.texts('text_delta')).toEqual(['ECHO', ' qui', 'nces', ' 🍐']);
      expect(turn.texts()).toEqual(['ECHO quinces 🍐']);
    },
  ],

  warm: [
    "counts a warm turn's tokens and cost apart from the first's",
    async ({ cli, thread }) => {
      expectRequestsCounted(cli, await thread.say('one'), 1);
      expect(thread.session.reusable).toBe(true);
      expectRequestsCounted(cli, await thread.say('two'), 1);
    },
  ],

  'gateway-tool': [
    'neither asks about nor reports a call that crosses the gateway',
    async ({ cli, thread }) => {
      const turn = await thread.say('CALL garyx status {}');
      expect(turn.texts()).toEqual(['RESULT ripe']);
      expect([...turn.requests, ...turn.events('tool_started')]).toEqual([]);
      expectRequestsCounted(cli, turn, 2);
    },
  ],

  allowed: [
    "runs and reports the CLI's own tool once a person allows it",
    async ({ cli, thread }) => {
      const turn = await thread.say(cli.runCommand, { allowed: true });
      const call = {
        tool: cli.shellTool,
        arguments: { command: expect.stringContaining(COMMAND) },
      };
      expect(turn.requests).toMatchObject([call]);
      const id = turn.requests[0].callId;
      expect(turn.events('tool_started')).toMatchObject([{ id, server: null, ...call }]);
      expect(turn.events('tool_ended')).toMatchObject([
        { id, outcome: 'ok', result: expect.stringMatching(/^planted\n?$/) },
      ]);
    },
  ],

  denied: [
    "reports the CLI's own tool as denied when a person refuses it",
    async ({ cli, thread }) => {
      const turn = await thread.say(cli.runCommand, { allowed: false, message: 'Not today.' });
      const id = turn.requests[0].callId;
      expect(turn.events('tool_ended')).toMatchObject([{ id, outcome: 'denied' }]);
    },
  ],

  resume: [
    'resumes a session in a new process, and does not count its past again',
    async ({ cli, thread }) => {
      const [{ token }] = (await thread.say('damsons')).events('resume_token');
      await thread.open({ resumeToken: token, instructions: 'Mind the bees.' });
      const turn = await thread.say('HISTORY');
      expect(turn.texts()).toEqual(['HISTORY ["damsons"]']);
      expectRequestsCounted(cli, turn, 1);
    },
  ],

  stale: [
    'fails as stale_session when the CLI does not know the session',
    async ({ thread }) => {
      await thread.open({ resumeToken: UNKNOWN_SESSION });
      await expect(thread.say('hello')).rejects.toMatchObject({ kind: 'stale_session' });
    },
  ],

  steer: [
    'keeps a steered turn open until the new message is answered',
    async ({ cli, thread, model }) => {
      const release = model.hold('a first thought');
      const turn = thread.start('a first thought');
      await turn.firstWords;
      expect(await thread.session.steer({ text: 'a second', attachments: [] })).toBe(true);
      if (!cli.steersAtOnce) release();
      await turn.done;
      const first = cli.steersAtOnce ? 'ECHO ' : 'ECHO a first thought';
      expect(turn.texts()).toEqual([first, 'ECHO a second']);
    },
  ],

  interrupt: [
    'ends an interrupted turn without a failure, and takes the next on the same process',
    async ({ thread, model }) => {
      model.hold('a long thought');
      const turn = thread.start('a long thought');
      await turn.firstWords;
      turn.interrupt();
      await turn.done;
      expect(turn.texts('text_delta')).toEqual(['ECHO ']);
      expect((await thread.say('next')).texts()).toEqual(['ECHO next']);
    },
  ],

  'refused-key': [
    'fails as logged_out when the key is refused, and says how to log in',
    async ({ cli, thread, model }) => {
      model.failOn('hello', 401);
      const turn = thread.start('hello');
      await expect(turn.done).rejects.toMatchObject({
        kind: 'logged_out',
        message: expect.stringContaining(`Run \`${cli.id} `),
      });
      expect(turn.texts()).toEqual([]);
    },
  ],

  retries: [
    'lets the CLI retry a broken stream, with one notice for all its attempts',
    async ({ thread, model }) => {
      model.failOn('hello', 'cut', 2);
      const turn = await thread.say('hello');
      expect(turn.events('retry')).toHaveLength(2);
      expect(turn.events('notice')).toMatchObject([{ code: 'retrying' }]);
      expect(turn.texts().at(-1)).toBe('ECHO hello');
    },
  ],

  'usage-limit': [
    'fails as rate_limited at a usage limit, with the time at which it lifts',
    async ({ thread, model }) => {
      model.failOn('hello', { resetsAt: RESETS_AT });
      const turn = thread.start('hello');
      await expect(turn.done).rejects.toMatchObject({
        kind: 'rate_limited',
        outlook: { resetsAt: RESETS_AT },
      });
      expect(turn.texts()).toEqual([]);
    },
  ],
};

/** Declares a test for each CLI and scenario. `stage` sets one up, and calls `perform` on it. */
export function testScenarios(stage) {
  for (const cli of CLIS) {
    describe(cli.id, () => {
      for (const [name, [title, steps]] of Object.entries(SCENARIOS)) {
        test(`${title} (${name})`, () =>
          stage(cli, name, async (thread, model) => {
            await thread.open();
            await steps({ cli, thread, model });
            await thread.close();
          }));
      }
    });
  }
}
