// Never worse than the bare CLI. Each fault of the model service is put to a CLI twice, once as a
// person would run it and once through the gateway, each with a service and a home of its own.
// What the bare CLI does is asserted too, so that no case passes because both of them fail.
import { execFile } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { IS_LONG, TIMEOUT_MS } from '../../faults/settings.ts';
import { scratchEnvironment, startTestGateway } from '../../support/gateway.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import {
  claudeKey,
  claudePlan,
  codexKey,
  codexPlan,
  geminiKey,
  LOGINS,
} from '../support/logins.ts';
import { ScriptedModel } from '../support/model/server.ts';

const PROMPT = 'quinces';
const REPLY = `ECHO ${PROMPT}`;
const CODEX = [codexKey, codexPlan];

const BARE_ARGS = {
  claude: ['--print', PROMPT],
  codex: ['exec', '--skip-git-repo-check', PROMPT],
  gemini: ['--skip-trust', `--model=${geminiKey.cli.model}`, `--prompt=${PROMPT}`],
};

const once = (fault) => (model) => model.failOn(PROMPT, fault, 1);
const lasting = (fault, seconds) => (model) => model.failFor(PROMPT, fault, seconds);
const upgrade = (fault) => (model) => model.failUpgrades(fault);

/**
 * `defeats` lists the logins on which the bare CLI gives up, and `code` is then our error's.
 * `short` lists those that the short form tries. The slowest faults come first.
 */
const FAULTS = [
  // Bare Codex is left out of this one, since it waits on and on, so there is nothing to compare.
  {
    name: 'a request that hangs',
    inject: once('hang'),
    logins: [claudeKey, claudePlan, geminiKey],
  },
  {
    name: 'a 429 that asks for 5 minutes',
    inject: once({ retryAfterSeconds: 300 }),
    defeats: [claudeKey, claudePlan, geminiKey],
    code: 'rate_limited',
    isMinutesAway: true,
  },
  { name: 'a WebSocket that hangs', inject: upgrade('hang'), logins: CODEX },
  { name: '503 for 100 s', inject: lasting(503, 100), defeats: CODEX, code: 'network' },
  { name: 'refused connections for 60 s', inject: once({ downSeconds: 60 }) },
  {
    name: 'a 429 that asks for 50 s',
    inject: once({ retryAfterSeconds: 50 }),
    defeats: [geminiKey],
    code: 'rate_limited',
  },
  {
    name: '529 for 15 s',
    inject: lasting(529, 15),
    defeats: [claudeKey],
    code: 'network',
    short: [claudePlan],
  },
  { name: '503 for 15 s', inject: lasting(503, 15) },
  { name: 'dropped connections for 15 s', inject: lasting('drop', 15) },
  {
    name: 'a 429 that asks for 12 s',
    inject: once({ retryAfterSeconds: 12 }),
    short: [claudePlan],
  },
  { name: 'a WebSocket refused with 403', inject: upgrade(403), logins: CODEX, short: [codexPlan] },
  { name: 'a WebSocket refused with 401', inject: upgrade(401), logins: CODEX },
  { name: 'a stream dropped in mid-reply', inject: once('cut'), short: [geminiKey] },
  {
    name: 'a usage limit that resets in hours',
    inject: (model) => model.failOn(PROMPT, { resetsAt: Date.now() + 3 * 3_600_000 }),
    defeats: LOGINS,
    code: 'rate_limited',
  },
];

const CASES = FAULTS.flatMap(({ logins = LOGINS, short = [], defeats = [], ...fault }) =>
  (IS_LONG ? logins : short).map((login) => ({
    ...fault,
    login,
    bareFinishes: !defeats.includes(login),
  })),
);

/** A failing service, and a home whose CLI is logged in to it. */
async function setUpSide({ login, inject }) {
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  inject(model);
  const { HOME, TMPDIR, PATH } = scratchEnvironment();
  writeFiles(HOME, login.files(model.url, HOME));
  return { HOME, TMPDIR, PATH, ...login.env(model.url) };
}

function runBare({ id, command }, env, signal) {
  return new Promise((resolve) => {
    const options = { env, cwd: env.TMPDIR, signal };
    execFile(command, BARE_ARGS[id], options, (error, stdout, stderr) =>
      resolve({ finished: !error && stdout.includes(REPLY), output: stdout + stderr }),
    ).stdin.end();
  });
}

let gateway;
const bareEnvironments = [];
beforeAll(async () => {
  const agents = {};
  for (const [index, each] of CASES.entries()) {
    const { provider_type, command, model } = each.login.cli;
    agents[`case-${index}`] = { provider_type, command, model, env: await setUpSide(each) };
    bareEnvironments.push(await setUpSide(each));
  }
  const limits = { max_concurrent_runs: CASES.length, max_warm_agents: 0 };
  gateway = await startTestGateway({ config: { gateway: limits, agents } });
});

for (const [index, { name, login, bareFinishes, isMinutesAway, code }] of CASES.entries()) {
  const finishes = bareFinishes && !isMinutesAway;
  const failure = bareFinishes ? 'does not wait, though' : 'fails, as';
  const outcome = finishes ? 'finishes, as' : failure;

  test.concurrent(`${login.name}, after ${name}: a run ${outcome} the bare CLI does`, {
    timeout: TIMEOUT_MS,
  }, async ({ signal }) => {
    const thread = await gateway.newThread(`case-${index}`);
    const [bare, run] = await Promise.all([
      runBare(login.cli, bareEnvironments[index], signal),
      gateway.ask(thread, PROMPT),
    ]);
    expect(bare.finished, bare.output).toBe(bareFinishes);
    const ending = finishes
      ? { status: 'completed', error: null, text: expect.stringContaining(REPLY) }
      : { status: 'failed', error: { code } };
    expect(run, run.error?.message).toMatchObject(ending);

    const notices = await gateway.events(thread, 'notice');
    const retries = notices.filter((notice) => notice.code === 'retrying');
    // This also shows that the fault struck.
    if (finishes) expect(retries).toHaveLength(1);
  });
}
