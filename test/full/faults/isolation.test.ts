// Every run uses the same request id and progress token, on the same connections, at one time.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { IS_LONG, SEED, seededRandom, TIMEOUT_MS } from '../../faults/settings.ts';
import { hostOnHttp } from '../../mcp/fixtures/hosts.mjs';
import { messagesOf, post, rpc } from '../../mcp/support.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';
import { waitingRoom } from './waiting-room.mjs';

const RUNS = IS_LONG ? 600 : 200;
const ROOMS = ['stdio', 'http'];
const UUID = /[0-9a-f]{8}-[0-9a-f-]{27}/g;

/** Hands over its MCP config and sleeps. Hundreds of held agents, which poll, would be a load. */
const SLEEPER = 'cat "$GARYX_MCP_CONFIG" >mcp.json; touch ready; exec sleep 3600';

async function startGateway() {
  const host = await hostOnHttp(waitingRoom, 'modern');
  cleanUpLater(() => host.close());
  const program = fileURLToPath(new URL('waiting-room.mjs', import.meta.url));
  const gateway = await spawnTestGateway({
    config: {
      gateway: { max_concurrent_runs: RUNS + 1 },
      agents: { sleeper: { provider_type: 'command', command: 'sh', args: ['-c', SLEEPER] } },
      mcp_servers: {
        stdio: {
          command: 'node',
          args: [program, 'legacy'],
          scope: 'shared',
          tools: { guarded: 'ask' },
        },
        http: { url: host.url, scope: 'shared' },
      },
    },
  });
  for (const name of ROOMS) await gateway.client.mcpServers.check(name);
  return gateway;
}

async function startRun({ client }) {
  const { thread_id, workspace_dir } = await client.threads.create({ agent_id: 'sleeper' });
  const { run_id } = await client.threads.send(thread_id, { text: 'sleep' });
  await waitUntil(() => existsSync(join(workspace_dir, 'ready')), {
    timeout: TIMEOUT_MS,
    interval: 200,
  });
  const servers = JSON.parse(readFileSync(join(workspace_dir, 'mcp.json'), 'utf8')).mcpServers;
  return { thread_id, run_id, servers };
}

function call(run, server, name, id = 1) {
  const params = { name, arguments: { label: run.run_id }, _meta: { progressToken: 1 } };
  return post(run.servers[server], rpc(id, 'tools/call', params));
}

const wordsOf = (messages) =>
  messages.map(({ params, result }) => params?.message ?? result?.content[0].text);

test(`nothing reaches the wrong one of ${RUNS} runs`, { timeout: TIMEOUT_MS }, async () => {
  const gateway = await startGateway();
  const { client } = gateway;
  const random = seededRandom(SEED);
  const [usher, ...runs] = await Promise.all(
    Array.from({ length: RUNS + 1 }, () => startRun(gateway)),
  );
  const each = (action, some = runs) => Promise.all(some.map(action));
  for (const run of runs) run.fate = random.pick(['allow', 'allow', 'deny', 'interrupt']);

  // A response begins with the first progress report, so these calls are then all in flight.
  await each(async (run) => {
    run.waits = await Promise.all(ROOMS.map((room) => call(run, room, 'wait')));
    run.asking = call(run, 'stdio', 'guarded', 2).then(messagesOf);
  });
  const pending = async () => (await client.approvals.list({ limit: 1000 })).approvals;
  await expect.poll(pending, { interval: 500 }).toHaveLength(RUNS);
  expect((await client.status()).threads.active).toBe(RUNS + 1);

  await each(
    ({ approval_id, run_id, thread_id, arguments: args }) => {
      const run = runs.find((one) => one.run_id === args.label);
      expect({ run_id, thread_id }).toEqual({ run_id: run.run_id, thread_id: run.thread_id });
      return run.fate === 'interrupt'
        ? client.threads.interrupt(thread_id)
        : client.approvals.answer(approval_id, run.fate);
    },
    random.shuffled(await pending()),
  );
  for (const room of ROOMS) {
    const labels = random.shuffled(runs).map((run) => run.run_id);
    expect((await callTool(usher, 'release', { labels }, room)).text).toBe('released');
  }

  await each(async ({ run_id, thread_id, fate, waits, asking, servers }) => {
    const isCut = fate === 'interrupt';
    for (const response of waits) {
      const words = wordsOf(await messagesOf(response)).filter(Boolean);
      expect(words).toEqual(isCut ? [run_id] : [run_id, run_id, run_id]);
    }
    expect(wordsOf(await asking).includes(run_id)).toBe(fate === 'allow');

    const { tool_calls } = await client.toolCalls.list({ thread_id });
    const rows = tool_calls.map((row) => [row.tool, row.outcome, row.run_id, row.arguments.label]);
    const waited = ['wait', isCut ? 'cancelled' : 'ok', run_id, run_id];
    const outcome = { allow: 'ok', deny: 'denied', interrupt: 'cancelled' }[fate];
    expect(rows.sort()).toEqual([['guarded', outcome, run_id, run_id], waited, waited]);

    const status = isCut ? '' : (await callTool({ servers }, 'status')).text;
    const ids = new Set(`${JSON.stringify(await gateway.events(thread_id))} ${status}`.match(UUID));
    const isNamed = (other) => [other.run_id, other.thread_id].some((id) => ids.has(id.slice(-36)));
    expect(runs.filter(isNamed).map((one) => one.run_id)).toEqual([run_id]);
  });
});
