import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GaryxClient } from '../../dist/client.js';
import { benchFile, scratchDir, startServer, until } from './processes.mjs';

const token = 'a-token-for-benchmarks-only';

/** An agent that hands over its MCP config, then keeps its run alive and does nothing. */
const HAND_OVER = 'cp "$GARYX_MCP_CONFIG" new && mv new "$HOME/$GARYX_RUN_ID" && exec sleep 3600';
const idle = { provider_type: 'command', command: 'sh', args: ['-c', HAND_OVER] };

/** The built gateway, on a database of its own unless it is given the `home` of an earlier one. */
export async function startGateway(
  config = {},
  { home = scratchDir(), nodeArgs = [], program = benchFile('../bin.js') } = {},
) {
  const gateway = { auth_token: token, shutdown_grace_seconds: 0, ...config.gateway };
  const agents = { ...config.agents, idle: { ...idle, ...config.agents?.idle } };
  mkdirSync(join(home, '.garyx'), { mode: 0o700, recursive: true });
  writeFileSync(join(home, '.garyx/garyx.json'), JSON.stringify({ ...config, gateway, agents }));
  const argsFor = (port) => [...nodeArgs, program, 'gateway', 'run', '--port', port];
  const { pid, url, stop } = await startServer(argsFor, home);
  const client = new GaryxClient({ url, token });

  /** Starts a real run, and gives the servers that its agent was given. */
  async function startRun() {
    const { thread_id } = await client.threads.create({ agent_id: 'idle' });
    const { run_id } = await client.threads.send(thread_id, { text: 'wait' });
    const handedOver = join(home, run_id);
    await until('a run to start', () => existsSync(handedOver));
    return JSON.parse(readFileSync(handedOver, 'utf8')).mcpServers;
  }

  /** The reply to a message. */
  async function ask(threadId, text) {
    const { run_id } = await client.threads.send(threadId, { text });
    const run = await client.runs.get(run_id, { wait: 120 });
    if (run.error) throw new Error(run.error.message);
    return run.text;
  }
  return { pid, url, token, home, client, startRun, ask, stop };
}
