import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { uuidOf } from '../../src/protocol/ids.ts';
import { waitUntil } from './wait.ts';

/** Starts a real run that waits, so that a test can act as its agent. */
export async function holdRun(gateway, { threadId, agentId = 'held', text = 'hold' } = {}) {
  const id = threadId ?? (await gateway.newThread(agentId));
  return heldRun(gateway, await gateway.client.threads.send(id, { text }));
}

/** Waits for a run of a held agent to start. */
export async function heldRun(gateway, { thread_id: threadId, run_id: runId }) {
  const file = (name) => join(gateway.env.TMPDIR, `held-${uuidOf(runId)}`, name);
  const read = (name) => readFileSync(file(name), 'utf8');
  await waitUntil(() => existsSync(file('ready')), { interval: 10 });

  const variables = read('env').split('\0').filter(Boolean);
  return {
    threadId,
    runId,
    pid: Number(read('pid')),
    prompt: read('prompt'),
    servers: JSON.parse(read('mcp.json')).mcpServers,
    env: Object.fromEntries(variables.map((entry) => entry.split(/=(.*)/s, 2))),
    /** Replies, and resolves to the ended run. */
    finish(reply = 'done') {
      writeFileSync(file('reply'), reply);
      writeFileSync(file('finish'), '');
      return gateway.ended(runId);
    },
  };
}

/** The thread's run at `index`, once it has been queued and has started. */
export async function wokenRun(gateway, threadId, index = 1) {
  const queued = await waitUntil(async () => (await gateway.runs(threadId))[index]);
  return heldRun(gateway, queued);
}

/** The same for an agent that needs no holding, once the run has ended. */
export async function endedRun(gateway, threadId, index) {
  const queued = await waitUntil(async () => (await gateway.runs(threadId))[index]);
  return gateway.ended(queued.run_id);
}
