import { beforeAll, expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { echo, heldAgent, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { SMALL_AGENT } from '../support/storage.ts';
import { callTool } from '../support/tools.ts';
import { runCli } from './harness.ts';

const agents = {
  patient: { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' },
  echo,
  careful: heldAgent({ tools: { 'garyx.status': 'ask' } }),
};
let gateway;
const night = {};
const garyx = (...args) => runCli(gateway.env, args);
const listed = async (...args) =>
  JSON.parse((await garyx('runs', '--json', ...args)).stdout).runs.map(({ run_id }) => run_id);

beforeAll(async () => {
  gateway = await startTestGateway({ config: { agents } });
  const ask = async (agent, text) => gateway.ask(await gateway.newThread(agent), text);
  const held = await holdRun(gateway, { agentId: 'careful' });
  callTool(held, 'status').catch(() => {});
  await gateway.nextApproval();
  night.asking = { run_id: held.runId, thread_id: held.threadId };
  night.failed = await ask('patient', 'refuse 400');
  night.parked = await ask('patient', 'limit');
  night.finished = await ask('echo', 'All is well.');
});

test('`runs` puts what needs a person first, with each cause', async () => {
  const { asking, failed, parked, finished } = night;
  const row = ({ run_id }, outcome) => `${shortId(run_id)} .* ${outcome} `;
  const lines = [
    `Waiting for you:\n${row(asking, 'waits for approval')}.*\n.*approval list`,
    `Went wrong:\n${row(failed, 'failed')}.*\n.*Refused`,
    `Not finished:\n${row(parked, 'waits out a limit')}.*\n.*usage limit.*\n  It goes on at`,
    `Ended:\n${row(finished, 'completed')}.*All is well`,
  ];
  expect((await garyx('runs', '--since', '12h')).stdout).toMatch(new RegExp(lines.join('.*\n\n')));
});

test('a limit cuts the successes, filters narrow, and what is unfinished is never too old', async () => {
  const { asking, failed, parked, finished } = night;
  expect(await listed('--limit', '2')).toEqual([asking.run_id, failed.run_id]);
  expect(await listed('--agent', 'echo')).toEqual([finished.run_id]);
  expect(await listed('--since', '2999-01-01')).toEqual([asking.run_id, parked.run_id]);
  expect(await garyx('runs', '--since', 'yesterday')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('such as 30m'),
  });
});

test('`status`, `thread list` and /threads say what waits, and how a thread last ended', async () => {
  const { asking, failed, parked, finished } = night;
  const { stdout: status } = await garyx('status');
  const { stdout: list } = await garyx('thread', 'list');
  const { reply } = await gateway.client.threads.send(finished.thread_id, { text: '/threads' });
  const line = ({ thread_id }, state) => new RegExp(`${shortId(thread_id)}.*${state}`);
  for (const text of [status, list, reply]) {
    expect(text).toMatch(line(asking, 'waits for approval'));
    expect(text).toMatch(line(parked, 'waits out a limit'));
  }
  for (const text of [list, reply]) expect(text).toMatch(line(failed, 'last run failed'));
});
