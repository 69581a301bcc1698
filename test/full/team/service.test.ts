// Two healthy nodes as one service.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { GaryxClient } from '../../../src/client/index.ts';
import { PUPPET_CONFIG, release, runCli, startCli } from '../../cli/harness.ts';
import { httpToolbox, say } from '../../mcp/support.ts';
import { middayZone } from '../../support/clock.ts';
import { startDesk } from '../../support/desk.ts';
import { heldAgent, scratchEnvironment, spawnTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun, wokenRun } from '../../support/held-run.ts';
import { PATIENCE_MS } from '../../support/patience.ts';
import { isAlive } from '../../support/processes.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';
import { callTool, WITH_LONG_ID } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';
import { agentConfig, claude } from '../support/clis.ts';
import { ScriptedModel } from '../support/model/server.ts';
import { PASSWORD, query } from '../support/postgres.mjs';
import { nodeConfig, noticeCodes, PATIENT, startTeam, usePostgres } from './support.ts';

const postgres = usePostgres();
let url;
let desk;
let model;
let east;
let west;
beforeAll(async () => {
  url = await postgres.newDatabase();
  desk = await startDesk();
  model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const shared = {
    gateway: { ...PATIENT.gateway, timezone: middayZone() },
    agents: { ...PUPPET_CONFIG.agents, frugal: heldAgent({ budget: { runs_per_day: 1 } }) },
    mcp_servers: { desk: { url: desk.url, tools: { publish: 'ask' } } },
  };
  const western = {
    ...shared,
    mcp_servers: { ...shared.mcp_servers, up: { url: (await httpToolbox('modern')).url } },
    agents: {
      ...shared.agents,
      western: heldAgent({ workspace_dir: '~' }),
      claude: agentConfig(claude, model.url, { mcp_servers: ['desk'] }),
    },
  };
  ({ east, west } = await startTeam(url, { east: shared, west: western }));
});

const threadOn = (node_id, agentId = 'held') => east.newThread(agentId, { node_id });
const nodeOf = async (threadId) => (await east.client.threads.get(threadId)).node_id;

test('new threads go in turn to the nodes that have the agent, unless a folder ties them', async () => {
  const placed = async (...args) => nodeOf(await east.newThread(...args));
  expect([await placed('held'), await placed('held')].sort()).toEqual(['east', 'west']);
  expect([await placed('western'), await placed('western')]).toEqual(['west', 'west']);
  const folder = { workspace_dir: east.env.HOME };
  expect([await placed('held', folder), await placed('held', folder)]).toEqual(['east', 'east']);
  const western = await east.client.threads.create({ agent_id: 'western' });
  const { thread_id } = await east.client.threads.send(western.thread_id, { text: '/newthread' });
  const sameSite = { node_id: 'west', workspace_dir: west.env.HOME };
  expect([western, await east.client.threads.get(thread_id)]).toMatchObject([sameSite, sameSite]);
  await expect(threadOn('north')).rejects.toThrow('There is no node "north"');
  await expect(east.client.threads.get('thread::\0')).rejects.toMatchObject({ code: 'not_found' });
});

test("one node streams another's run live, and takes its attachments", async () => {
  const thread = await east.client.threads.get(await threadOn('west', 'puppet'));
  const cli = startCli(east.env, ['thread', 'send', thread.thread_id, 'hold']);
  await cli.shows('begun, ');
  release(thread);
  expect(await cli.ended).toMatchObject({ code: 0, stdout: 'begun, released\n' });

  const message = { text: 'files', attachments: [{ name: 'a.bin', data: btoa('\0\xff') }] };
  const { run_id } = await east.client.threads.send(thread.thread_id, message);
  expect((await east.ended(run_id)).text).toBe('a.bin 00ff');
  expect(readdirSync(west.home.attachments)).toHaveLength(1);
});

test("one node approves, interrupts and deletes another's work", async () => {
  const run = await holdRun(west, { threadId: await threadOn('west') });
  expect(run.servers.garyx.url).toContain(west.url);
  const call = callTool(run, 'publish', { page: 'news' }, 'desk');
  const approval = await east.nextApproval();
  await east.client.approvals.answer(approval.approval_id, 'allow');
  expect((await call).isError).toBeFalsy();

  const { workspace_dir } = await east.client.threads.get(run.threadId);
  expect(await east.client.threads.interrupt(run.threadId)).toEqual({ run_ids: [run.runId] });
  expect([(await east.ended(run.runId)).status, isAlive(run.pid)]).toEqual(['interrupted', false]);
  await east.client.threads.delete(run.threadId);
  await expect.poll(() => existsSync(workspace_dir)).toBe(false);
});

test("one node streams and lists another's question with every digit of an id", async () => {
  const run = await holdRun(west, { threadId: await threadOn('west') });
  const client = new GaryxClient({ url: east.url, token: east.token, exactArguments: true });
  let call;
  for await (const event of client.threads.follow(run.threadId)) {
    // The stream is open by now, so the question comes as the other node's news.
    if (event.type === 'run_started') call = callTool(run, 'publish', WITH_LONG_ID, 'desk');
    if (event.type !== 'approval_requested') continue;
    expect(event.arguments.text).toBe(WITH_LONG_ID.text);
    break;
  }
  const [approval] = (await client.approvals.list({ thread_id: run.threadId })).approvals;
  expect(approval.arguments.text).toBe(WITH_LONG_ID.text);
  await client.approvals.answer(approval.approval_id, 'deny');
  await call;
  await run.finish();
});

test("one node steers another's turn", async () => {
  const threadId = await threadOn('west', 'claude');
  const { threads, approvals } = east.client;
  const first = await threads.send(threadId, { text: 'CALL desk publish {}' });
  const asked = async () => (await approvals.list({ thread_id: threadId })).approvals[0];
  const { approval_id } = await waitUntil(asked);

  await threads.send(threadId, { text: 'also the medlars', when_busy: 'steer' });
  const joined = { status: 'completed', joined_run_id: first.run_id };
  await expect.poll(() => east.runs(threadId)).toMatchObject([{ status: 'running' }, joined]);
  await approvals.answer(approval_id, 'allow');
  expect((await east.ended(first.run_id)).status).toBe('completed');
  expect(model.requests.at(-1).json).toContain('also the medlars');
});

test('a budget is for the whole team', async () => {
  await (await holdRun(east, { threadId: await threadOn('east', 'frugal') })).finish();
  const refused = await west.ask(await threadOn('west', 'frugal'), 'once more');
  expect(refused.error.code).toBe('budget_exceeded');
});

test("an automation fires once, in its folder's node, and a watch on its thread's", async () => {
  // On a slow machine, its time may have passed before it is made.
  const { automation_id } = await vi.waitFor(
    () =>
      west.client.automations.create({
        label: 'once',
        prompt: 'say hello',
        agent_id: 'puppet',
        workspace_dir: west.env.HOME,
        schedule: { kind: 'once', at: new Date(Date.now() + 3000).toISOString() },
      }),
    PATIENCE_MS,
  );
  const run = await holdRun(west, { threadId: await threadOn('west') });
  const watch = { server: 'desk', tool: 'read', every_seconds: 1 };
  await callTool(run, 'schedule_followup', { delay_seconds: 600, prompt: 'look', watch });
  await run.finish();

  const activity = async () => (await east.client.automations.activity(automation_id)).activity;
  await expect.poll(activity).toMatchObject([{ run_status: 'completed' }]);
  expect(await nodeOf((await activity())[0].thread_id)).toBe('west');

  desk.answer = 'passed';
  await (await wokenRun(west, run.threadId)).finish();
  expect([await east.runs(run.threadId), await activity()].map((all) => all.length)).toEqual([
    2, 1,
  ]);
  const stateOf = async ({ client }) => (await client.status()).mcp_servers[0].state;
  expect(await stateOf(west)).not.toBe(await stateOf(east));
});

test('a drained node finishes its run, and its threads move or wait', async () => {
  const running = await holdRun(west, { threadId: await threadOn('west') });
  const tied = await west.newThread('probe', { workspace_dir: west.env.HOME });
  const drain = startCli(east.env, ['node', 'drain', 'west']);
  await drain.shows('Waiting for 1 run');
  const next = await east.client.threads.send(running.threadId, { text: 'next' });
  const waiting = await east.client.threads.send(tied, { text: 'status' });

  expect((await running.finish()).status).toBe('completed');
  expect((await drain.ended).stdout).toContain('west (up, draining): 0 of 8 running');
  await (await heldRun(east, next)).finish();
  expect(await noticeCodes(east, running.threadId)).toContain('thread_moved');
  await expect.poll(() => noticeCodes(east, tied)).toEqual(['waiting_for_node']);
  expect((await runCli(east.env, ['status'])).stdout).toMatch(
    /Nodes +east \(up\).*\n +west \(up, dr/,
  );

  await runCli(east.env, ['node', 'resume', 'west']);
  expect((await east.ended(waiting.run_id)).status).toBe('completed');
});

test("a thread's MCP servers start again in the folder that it moves to", async () => {
  const threadId = await threadOn('west');
  const rootOfNextRun = async () => {
    const run = await holdRun(west, { threadId });
    return say(run, 'roots').finally(() => run.finish());
  };
  expect(await rootOfNextRun()).toContain(west.home.workspaces);
  const workspace_dir = scratchDir();
  await runCli(east.env, ['thread', 'move', threadId, 'west', '--workspace-dir', workspace_dir]);
  expect(await rootOfNextRun()).toContain(workspace_dir);
});

test("a member's token works on every node, until any node revokes it", async () => {
  const { token, token_id } = await east.client.tokens.create({ name: 'reviewer' });
  const headers = { authorization: `Bearer ${token}`, accept: 'text/event-stream' };
  const stream = await west.fetch(`/api/threads/${await threadOn('east')}/events`, { headers });
  await east.client.tokens.revoke(token_id);
  expect(await stream.text()).toContain(': open');
  expect((await west.fetch('/api/status', { headers })).status).toBe(401);
});

test('a name that is in use, or a wrong password, is refused without showing the password', async () => {
  const start = (config) => spawnTestGateway({ config }).catch((error) => error.message);
  expect(await start(nodeConfig(url, 'east'))).toContain('The node "east" is up already');
  const refusal = await start(nodeConfig(url.replace(PASSWORD, `${PASSWORD}x`), 'north'));
  expect(refusal).toContain('password authentication failed');
  expect(refusal + readFileSync(join(east.home.logs, 'gateway.log'))).not.toContain(PASSWORD);
  expect((await east.ask(await threadOn('east', 'probe'), 'status')).status).toBe('completed');
});

test('a copy of a machine does not take the place of the original', async () => {
  const env = scratchEnvironment({ GARYX_HOME: scratchDir() });
  writeFileSync(join(env.GARYX_HOME, 'garyx.json'), JSON.stringify(nodeConfig(url, 'west')));
  const origin = JSON.stringify({ origin: `${hostname()}:${env.GARYX_HOME}` });
  await query(url, `update nodes set node = node::jsonb || '${origin}' where node_id = 'west'`);
  await startCli(env, ['gateway', 'run', '--port', '0']).shows('The node "west" is up already');
});

test('a node whose port is taken does not join', async () => {
  const env = scratchEnvironment({ GARYX_HOME: scratchDir() });
  writeFileSync(join(env.GARYX_HOME, 'garyx.json'), JSON.stringify(nodeConfig(url, 'north')));
  const { stderr } = await runCli(env, ['gateway', 'run', '--port', new URL(east.url).port]);
  expect(stderr).toContain('is taken');
  expect((await east.client.status()).nodes.map((node) => node.node_id)).toEqual(['east', 'west']);
});

test('a run starts though its node was not listening when it was queued', async () => {
  const threadId = await threadOn('west', 'probe');
  const deafened = await query(
    url,
    `select pg_terminate_backend(pid) from pg_stat_activity
      where application_name = 'garyx west' and query ilike '%listen%'`,
  );
  expect(deafened).not.toEqual([]);
  expect((await east.ask(threadId, 'status')).status).toBe('completed');
});
