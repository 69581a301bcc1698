import { existsSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { startGateway } from '../../../src/gateway.ts';
import { runCli } from '../../cli/harness.ts';
import { auditOf, say, unruly } from '../../mcp/support.ts';
import { scratchEnvironment, spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { isAlive } from '../../support/processes.ts';
import { callTool } from '../../support/tools.ts';

test('after kill -9 the cut run is interrupted, and those behind it run once, in order', async () => {
  const gateway = await spawnTestGateway();
  const cut = await holdRun(gateway);
  const { threadId } = cut;
  const alpha = await gateway.client.threads.send(threadId, { text: 'alpha' });
  const beta = await gateway.client.threads.send(threadId, { text: 'beta' });
  await gateway.kill();
  expect(isAlive(cut.pid)).toBe(true);

  await gateway.start();
  await expect.poll(() => isAlive(cut.pid)).toBe(false);
  expect(existsSync(cut.env.GARYX_MCP_CONFIG)).toBe(false);
  expect((await callTool(cut, 'status')).status).toBe(401);
  for (const queued of [alpha, beta]) {
    const run = await heldRun(gateway, queued);
    await run.finish(`did ${run.prompt}`);
  }

  expect(await gateway.runs(threadId)).toMatchObject([
    { status: 'interrupted', error: { code: 'gateway_crashed' } },
    { status: 'completed', text: 'did alpha' },
    { status: 'completed', text: 'did beta' },
  ]);
  const started = await gateway.events(threadId, 'run_started');
  expect(started.map((event) => event.run_id)).toEqual([cut.runId, alpha.run_id, beta.run_id]);
});

test('a call that a crash cut off is in the audit, with its outcome unknown', async () => {
  const gateway = await spawnTestGateway({ config: { mcp_servers: { up: unruly() } } });
  const run = await holdRun(gateway);
  const call = say(run, 'hold', { to: 'staging' }).catch(() => 'cut off');
  await expect.poll(() => say(run, 'state')).toContain('"held":1');
  await gateway.kill();
  expect(await call).toBe('cut off');

  await gateway.start();
  expect((await gateway.client.toolCalls.list({ tool: 'hold' })).tool_calls).toMatchObject([
    {
      run_id: run.runId,
      server: 'up',
      arguments: { to: 'staging' },
      outcome: 'error',
      error: expect.stringContaining('outcome is unknown'),
    },
  ]);
});

test('a cut-off call is audited with its approval, and as not made if it had none yet', async () => {
  const config = { mcp_servers: { up: unruly({}, { tools: { hold: 'ask', echo: 'ask' } }) } };
  const gateway = await spawnTestGateway({ config });
  const run = await holdRun(gateway);
  const ask = async (tool) => {
    say(run, tool).catch(() => {});
    return (await gateway.nextApproval()).approval_id;
  };
  const allowed = await ask('hold');
  await gateway.client.approvals.answer(allowed, 'allow_for_thread');
  say(run, 'hold').catch(() => {});
  await expect.poll(() => say(run, 'state')).toContain('"held":2');
  const unanswered = await ask('echo');
  await gateway.kill();

  await gateway.start();
  const rows = (await auditOf(gateway, run)).filter(({ tool }) => tool !== 'state');
  const unknown = {
    outcome: 'error',
    approval_id: allowed,
    error: expect.stringContaining('unknown'),
  };
  expect(rows).toMatchObject([
    unknown,
    unknown,
    { outcome: 'cancelled', approval_id: unanswered, error: expect.stringContaining('not made') },
  ]);
});

test('a run that a crash cut off ends at its last sign of life', async () => {
  const gateway = await spawnTestGateway();
  const run = await holdRun(gateway);
  await callTool(run, 'status');
  const { at } = (await gateway.events(run.threadId)).at(-1);
  await gateway.kill();

  await gateway.start();
  expect(await gateway.ended(run.runId)).toMatchObject({ status: 'interrupted', ended_at: at });
  expect(await gateway.events(run.threadId, 'run_ended')).toMatchObject([{ at }]);
});

test('a stopping gateway lets a run finish, with its tools, and keeps the queue', async () => {
  const gateway = await startTestGateway({ config: { gateway: { shutdown_grace_seconds: 600 } } });
  const run = await holdRun(gateway);
  const stopped = gateway.stop();
  const queued = await gateway.client.threads.send(run.threadId, { text: 'later' });
  expect((await callTool(run, 'status')).status).toBe(200);
  const finished = run.finish();
  await stopped;

  await gateway.start();
  await finished.catch(() => {});
  expect((await gateway.ended(run.runId)).status).toBe('completed');
  expect((await heldRun(gateway, queued)).prompt).toBe('later');
});

test('past the grace period SIGTERM interrupts runs, and leaves no process', async () => {
  const gateway = await spawnTestGateway();
  const run = await holdRun(gateway);
  expect(await gateway.stop()).toBe(0);
  expect(isAlive(run.pid)).toBe(false);
  expect(readdirSync(gateway.home.children)).toEqual([]);

  await gateway.start();
  expect((await gateway.ended(run.runId)).error.code).toBe('gateway_stopped');
});

/** In one step, since the gateway may write there again before a deletion is through. */
function takeAwayRunFolder({ home, env }) {
  renameSync(dirname(home.address), join(env.TMPDIR, 'deleted'));
}

test('when run/ is deleted, runs go on and the CLI finds the gateway again', async () => {
  const gateway = await spawnTestGateway();
  const run = await holdRun(gateway);
  takeAwayRunFolder(gateway);
  expect((await gateway.ask(await gateway.newThread(), 'status')).status).toBe('completed');
  expect((await run.finish()).status).toBe('completed');

  await expect.poll(() => existsSync(gateway.home.address)).toBe(true);
  const { stdout } = await runCli(gateway.env, ['gateway', 'token', '--json']);
  expect(JSON.parse(stdout).url).toBe(gateway.url);
});

test('an agent whose record was deleted with run/ is still ended after a crash', async () => {
  const gateway = await spawnTestGateway();
  const run = await holdRun(gateway);
  takeAwayRunFolder(gateway);
  await expect.poll(() => existsSync(gateway.home.address)).toBe(true);
  await gateway.kill();
  expect(isAlive(run.pid)).toBe(true);
  await gateway.start();
  await expect.poll(() => isAlive(run.pid)).toBe(false);
});

test('a second gateway on the same home or port is refused, and harms no run', async () => {
  const gateway = await spawnTestGateway();
  const run = await holdRun(gateway);
  await expect(startGateway({ env: gateway.env, listen: { port: 0 } })).rejects.toThrow(
    /Another gateway is already running/,
  );
  const listen = { port: Number(new URL(gateway.url).port) };
  await expect(startGateway({ env: scratchEnvironment(), listen })).rejects.toThrow(
    /is taken.*gateway\.port/,
  );
  expect(existsSync(gateway.home.address)).toBe(true);
  expect((await run.finish()).status).toBe('completed');
});

test("after a reload in mid-run both runs' tools work, and the old grant is refused", async () => {
  const gateway = await startTestGateway();
  const first = await holdRun(gateway);
  await gateway.writeConfig({ gateway: { max_concurrent_runs: 3 } });
  expect((await callTool(first, 'status')).status).toBe(200);
  await first.finish();

  const second = await holdRun(gateway, { threadId: first.threadId });
  const { current_context } = (await callTool(second, 'status')).structuredContent;
  expect(current_context.run_id).toBe(second.runId);
  expect((await callTool(first, 'status')).status).toBe(401);
});
