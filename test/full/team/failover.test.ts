import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { runCli } from '../../cli/harness.ts';
import { startDesk } from '../../support/desk.ts';
import { heldRun, holdRun, wokenRun } from '../../support/held-run.ts';
import { isAlive } from '../../support/processes.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';
import { noticeCodes, PATIENT, proxied, startTeam, untilNodeIs, usePostgres } from './support.ts';

const postgres = usePostgres();

test('the work of a frozen node goes on elsewhere, and it wakes to do no more of it', async () => {
  const desk = await startDesk();
  const config = { mcp_servers: { desk: { url: desk.url } } };
  const url = await postgres.newDatabase();
  const { east, west } = await startTeam(url, {
    east: { ...config, ...PATIENT },
    west: config,
  });
  const run = await holdRun(west, { threadId: await west.newThread('held', { node_id: 'west' }) });
  await callTool(run, 'schedule_followup', { delay_seconds: 5, prompt: 'carry on' });
  await callTool(run, 'publish', { page: 'in time' }, 'desk');
  const tied = await west.newThread('probe', { workspace_dir: west.env.HOME });

  process.kill(west.pid, 'SIGSTOP');
  cleanUpLater(() => west.kill());
  const lateCall = callTool(run, 'publish', { page: 'too late' }, 'desk').then(
    ({ status }) => status,
    () => 'hung up',
  );
  const waiting = await east.client.threads.send(tied, { text: 'status' });
  await untilNodeIs('down', 'west', east);
  expect(await east.ended(run.runId)).toMatchObject({ status: 'interrupted' });

  const woken = await wokenRun(east, run.threadId);
  expect(woken.prompt).toContain('carry on');
  expect(await noticeCodes(east, run.threadId)).toContain('thread_moved');
  await woken.finish();
  await expect.poll(() => noticeCodes(east, tied)).toEqual(['waiting_for_node']);
  await runCli(east.env, ['thread', 'move', tied, 'east', '--workspace-dir', east.env.HOME]);
  expect((await east.ended(waiting.run_id)).text).toContain(east.env.HOME);

  const history = await east.events(run.threadId);
  process.kill(west.pid, 'SIGCONT');
  await untilNodeIs('up', 'west', east);
  expect([401, 'hung up']).toContain(await lateCall);
  expect(isAlive(run.pid)).toBe(false);
  expect(desk.calls).toEqual([['publish', { page: 'in time' }]]);
  expect(await east.events(run.threadId)).toEqual(history);
  const again = await east.ask(await east.newThread('probe', { node_id: 'west' }), 'status');
  expect(again.status).toBe('completed');

  // With nobody left to evict it, a dead node can still be replaced from another home.
  await Promise.all([east.kill(), west.kill()]);
  const replace = () => startTeam(url, { west: config }).catch((error) => error.message);
  await expect.poll(replace, { interval: 2000 }).toHaveProperty('west');
});

test('runs ride out a crash of Postgres, and nodes a long outage', async () => {
  const url = await postgres.newDatabase();
  const { east, west } = await startTeam(url, { east: PATIENT, west: {} });
  const threadOn = (node_id) => east.newThread('held', { node_id });
  const kept = await holdRun(east, { threadId: await threadOn('east') });
  const lost = await holdRun(west, { threadId: await threadOn('west') });

  await postgres.stop('SIGQUIT');
  const call = callTool(kept, 'status');
  const sending = east.client.threads.send(kept.threadId, { text: 'meanwhile' });
  await expect.poll(() => isAlive(lost.pid)).toBe(false);
  const log = () => readFileSync(join(east.home.logs, 'gateway.log'), 'utf8');
  const faults = await waitUntil(() => log().match(/"message":"[^"]*REFUSED[^"]*"/g));
  expect(faults).toEqual([...new Set(faults)]);
  await postgres.start();

  expect((await call).isError).toBeFalsy();
  expect((await kept.finish()).status).toBe('completed');
  await (await heldRun(east, await sending)).finish();
  expect((await east.ended(lost.runId)).status).toBe('interrupted');
  // If it was slow to come back it was evicted meanwhile, and new work would move the thread.
  await untilNodeIs('up', 'west', east);
  const after = await east.client.threads.send(lost.threadId, { text: 'again' });
  await heldRun(west, after);
  await east.client.threads.interrupt(lost.threadId);
  expect((await east.ended(after.run_id)).error.code).toBe('interrupted');
});

test('a run is stopped at once while Postgres is away', async () => {
  const { east } = await startTeam(await postgres.newDatabase(), { east: PATIENT });
  const run = await holdRun(east);

  await postgres.stop('SIGQUIT');
  const stopping = east.client.threads.interrupt(run.threadId).catch(() => {});
  await expect.poll(() => isAlive(run.pid)).toBe(false);
  await postgres.start();
  await stopping;
  expect((await east.ended(run.runId)).error.code).toBe('interrupted');
});

test('a node that is cut off half way through a write holds up the others only until it is down', async () => {
  const url = await postgres.newDatabase();
  let isCutOff = false;
  const database_url = await proxied(url, (client, server) => {
    client.on('data', (data) => {
      isCutOff ||= client.bytesRead > 4 * MiB;
      if (!isCutOff) server.write(data);
    });
    client.on('close', () => isCutOff || server.end());
  });
  const { east, west } = await startTeam(url, {
    east: PATIENT,
    west: { gateway: { database_url } },
  });
  cleanUpLater(() => west.kill());
  const run = await holdRun(west, { threadId: await west.newThread('held', { node_id: 'west' }) });

  const attachments = [{ name: 'large.bin', data: Buffer.alloc(5 * MiB).toString('base64') }];
  west.client.threads.send(run.threadId, { text: 'unconfirmed', attachments }).catch(() => {});
  await expect.poll(() => isCutOff).toBe(true);
  await untilNodeIs('down', 'west', east);
  expect(await east.runs(run.threadId)).toMatchObject([{ status: 'interrupted' }]);
  await expect.poll(() => isAlive(run.pid)).toBe(false);
});

test('a node can be removed only once it is down, and a refusal says what to do', async () => {
  const nodes = { east: PATIENT, west: PATIENT, north: {} };
  const { east, west, north } = await startTeam(await postgres.newDatabase(), nodes);
  const remove = (nodeId) => east.client.nodes.remove(nodeId);

  await expect(remove('west')).rejects.toThrow('is up. Stop it');
  await Promise.all([west.stop(), north.stop()]);
  await expect(remove('west')).rejects.toThrow(/is stopped\. Try again .* 120 s/);

  await untilNodeIs('down', 'north', east);
  await remove('north');
  const left = (await east.client.status()).nodes.map(({ node_id }) => node_id);
  expect(left.sort()).toEqual(['east', 'west']);
});
