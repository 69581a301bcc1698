import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../base/environment.ts';
import type { GaryxClient } from '../client/index.ts';
import { locateGateway } from '../config/access.ts';
import { replaceFile } from '../config/file.ts';
import { locateHome } from '../config/home.ts';
import { mapStrings } from '../config/keys.ts';
import { LiveConfig } from '../config/live.ts';
import { PROBE_AGENT } from '../config/schema/agents.ts';
import { asLiteral } from '../config/variables.ts';
import { qualifiedName } from '../protocol/words/tool-names.ts';
import { clientOf, reachGateway } from './reach-gateway.ts';

const PROMPT =
  'This is a test. Call the garyx status tool, then say in one sentence what it shows.';
const WAIT_SECONDS = 180;

/** One real run of an agent, with the tools that it called. Aborting interrupts it. */
export async function testRun(env: Environment, agentId: string, signal: AbortSignal) {
  const running = await reachGateway(locateHome(env));
  if (running) return ask(running.client, agentId, signal);

  // A short-lived gateway on the real home would start queued work and take chat messages, only
  // to cut them off. So it gets a home of its own, with nothing but the agent.
  const config = new LiveConfig(locateHome(env), env);
  const agent = config.current.agents[agentId];
  const GARYX_HOME = mkdtempSync(join(tmpdir(), 'garyx-onboard-'));
  const ownEnv = {
    ...config.agentEnvironment(agent?.provider_type ?? 'command', agent?.env),
    GARYX_HOME,
  };
  try {
    const agents = agent ? { [agentId]: { ...agent, mcp_servers: [] } } : {};
    const literal = mapStrings({ agents }, asLiteral);
    replaceFile(locateHome(ownEnv).config, JSON.stringify(literal));
    const { startGateway } = await import('../gateway.ts');
    const gateway = await startGateway({ env: ownEnv, listen: { port: 0 } });
    const client = clientOf(locateGateway(ownEnv));
    return await ask(client, agentId, signal).finally(() => gateway.stop({ hurry: true }));
  } finally {
    rmSync(GARYX_HOME, { recursive: true, force: true });
  }
}

async function ask(client: GaryxClient, agent_id: string, signal: AbortSignal) {
  const { thread_id } = await client.threads.create({ agent_id, title: 'Test run' });
  const text = agent_id === PROBE_AGENT ? 'status' : PROMPT;
  const sent = await client.threads.send(thread_id, { text });
  if ('reply' in sent) throw new Error('The test message was taken for a command.');

  const { run_id } = sent;
  await client.runs.get(run_id, { wait: WAIT_SECONDS, signal }).catch(() => {});
  await client.threads.interrupt(thread_id, { all: true });
  const run = await client.runs.get(run_id);
  const { tool_calls } = await client.toolCalls.list({ run_id });
  const tools = tool_calls.map(qualifiedName);
  return { status: run.status, text: run.text, error: run.error, tools };
}
