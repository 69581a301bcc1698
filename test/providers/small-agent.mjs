// A small ACP agent on the official SDK, with a real MCP client that speaks only stdio.
// Its flags choose its capabilities, and the last line of a prompt is its command.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const has = (flag) => process.argv.includes(`--${flag}`);
const fileOf = (sessionId) => join(process.env.HOME, `session-${sessionId}.json`);
const text = (words) => ({ type: 'text', text: words });

const { pid, argv, env } = process;
const launch = { pid, argv, inlineConfig: env.OPENCODE_CONFIG_CONTENT };

let session;
let cancellation;

function open(saved, { mcpServers, systemPrompt }) {
  if (has('logged-out')) throw RequestError.authRequired();
  session = {
    prompts: [],
    usd: 0,
    model: 'small',
    effort: 'low',
    ...saved,
    mcpServers,
    systemPrompt,
  };
  return { sessionId: session.id, configOptions: configOptions() };
}

const SETTINGS = {
  brain: { key: 'model', category: 'model', values: ['small', 'large'] },
  zeal: { key: 'effort', category: 'thought_level', values: ['low', 'high'] },
};

function configOptions() {
  return Object.entries(SETTINGS).map(([id, { key, category, values }]) => ({
    ...{ id, name: id, category, type: 'select', currentValue: session[key] },
    options: values.map((value) => ({ value, name: value })),
  }));
}

function listCommands(client) {
  const availableCommands = ['compact', 'ship'].map((name) => ({
    name,
    description: `Do ${name}`,
  }));
  const update = { sessionUpdate: 'available_commands_update', availableCommands };
  return client.notify('session/update', { sessionId: session.id, update });
}

function reopen({ params }) {
  if (session && !has('warm')) throw RequestError.invalidParams({ details: 'already loaded' });
  if (!existsSync(fileOf(params.sessionId))) throw RequestError.resourceNotFound(params.sessionId);
  return open(JSON.parse(readFileSync(fileOf(params.sessionId), 'utf8')), params);
}

/** Connects to one of the session's servers, and lists its tools before `use`. */
async function withServer(server, use) {
  const { command, args, env } = session.mcpServers.find((entry) => entry.name === server);
  const mcp = new Client(
    { name: 'small-agent', version: '0' },
    has('modern') ? { versionNegotiation: { mode: 'auto' } } : {},
  );
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  await mcp.connect(new StdioClientTransport({ command, args, env: variables }));
  try {
    await mcp.listTools();
    return await use(mcp);
  } finally {
    await mcp.close();
  }
}

async function callTool(server, name) {
  const result = await withServer(server, (mcp) => mcp.callTool({ name, arguments: {} }));
  return result.content[0].text;
}

async function prompt({ params: { sessionId, prompt }, client }) {
  const update = (change, id = sessionId) =>
    client.notify('session/update', { sessionId: id, update: change });
  const say = (words, id) =>
    update({ sessionUpdate: 'agent_message_chunk', content: text(words) }, id);

  async function useTool(call, run) {
    const toolCallId = randomUUID();
    await update({ sessionUpdate: 'tool_call', toolCallId, ...call });
    const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
      kind,
      optionId: kind,
      name: kind,
    }));
    const { outcome } = await client.request('session/request_permission', {
      sessionId,
      toolCall: { toolCallId },
      options,
    });
    const allowed = outcome.optionId === 'allow_once';
    const rawOutput = allowed ? await run() : 'not allowed';
    await update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: allowed ? 'completed' : 'failed',
      rawOutput,
    });
    await say(rawOutput);
  }

  session.prompts.push(prompt);
  cancellation = new AbortController();
  const [, verb, rest] = /(\S+) ?(.*)$/.exec(prompt.at(-1).text.split('\n').at(-1));
  let stopReason = 'end_turn';
  if (verb === 'call') {
    const [server, tool] = rest.split(' ');
    await useTool({ title: `mcp__${server}__${tool}` }, () => callTool(server, tool));
  } else if (verb === 'shell') {
    await say('Running it.');
    const call = { title: rest, kind: 'execute', rawInput: { command: rest } };
    await useTool(call, () =>
      execFileSync('bash', ['-c', rest], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }),
    );
  } else if (verb === 'read') {
    const call = { title: 'Read', kind: 'read', locations: [{ path: rest }] };
    await useTool(call, () => readFileSync(rest, 'utf8'));
  } else if (verb === 'titled') {
    await useTool({ title: `Fetch ${readFileSync(rest, 'utf8')}` }, () => 'done');
  } else if (verb === 'wait') {
    const cancelled = once(cancellation.signal, 'abort');
    await say('Waiting.');
    await cancelled;
    // As Gemini CLI does.
    session.prompts.pop();
    stopReason = 'cancelled';
  } else if (verb === 'send') {
    for (const change of JSON.parse(rest)) await update(change);
  } else if (verb === 'settings') {
    await say(`${session.model}, ${session.effort}, turn ${session.prompts.length}`);
  } else if (['/ship', '/sink', '/compact'].includes(verb)) {
    await say(prompt[0].text.startsWith(verb) ? `Ran ${verb} ${rest}`.trim() : 'Only text.');
  } else if (verb === 'stop') {
    stopReason = rest;
  } else if (verb === 'limit' && !has('unlimited')) {
    const call = rest && { name: 'schedule_followup', arguments: JSON.parse(rest) };
    if (call) await withServer('garyx', (mcp) => mcp.callTool(call));
    throw new RequestError(429, 'Too many requests');
  } else if (verb === 'refuse') {
    throw new RequestError(Number(rest), 'Refused');
  } else if (verb === 'crash') {
    process.stderr.write('out of cheese\n', () => process.exit(3));
    await once(cancellation.signal, 'abort');
  } else {
    await say('An aside.', 'a-subagent');
    await say(
      JSON.stringify({ ...session, ...launch }, (key, value) =>
        key === 'env' ? undefined : value,
      ),
    );
  }

  session.usd += 0.25;
  await update({
    sessionUpdate: 'usage_update',
    used: 1,
    size: 9,
    cost: { amount: session.usd, currency: 'USD' },
  });
  writeFileSync(fileOf(sessionId), JSON.stringify(session));
  return { stopReason, usage: { inputTokens: 3, outputTokens: 2, totalTokens: 5 } };
}

console.log('A banner that is not JSON.');
// As OpenCode and Copilot CLI print their config.
if (/ (debug config|mcp list --json)$/.test(argv.join(' '))) {
  if (!env.OWN_CONFIG) throw new Error('The config is broken.');
  console.log(env.OWN_CONFIG);
  process.exit();
}
agent({ name: 'small-agent' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    // Garyx knows by name the agents that can stay warm.
    agentInfo: { name: has('warm') ? 'OpenCode' : 'small-agent', version: '0' },
    agentCapabilities: {
      loadSession: has('load'),
      promptCapabilities: { image: has('modern') },
      sessionCapabilities: has('modern') ? { resume: {}, systemPrompt: {} } : {},
    },
  }))
  .onRequest('session/new', async ({ params, client }) => {
    const opened = open({ id: randomUUID() }, params);
    await listCommands(client);
    if (has('eager')) await withServer(params.mcpServers[0].name, () => {});
    return opened;
  })
  .onRequest('session/resume', reopen)
  .onRequest('session/load', async (request) => {
    const update = { sessionUpdate: 'agent_message_chunk', content: text('Replayed history.') };
    await request.client.notify('session/update', { sessionId: request.params.sessionId, update });
    const opened = reopen(request);
    await listCommands(request.client);
    return opened;
  })
  .onRequest('session/set_config_option', ({ params: { configId, value } }) => {
    if (!SETTINGS[configId].values.includes(value))
      throw RequestError.invalidParams({ details: `no model ${value}` });
    session[SETTINGS[configId].key] = value;
    return { configOptions: configOptions() };
  })
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', () => has('deaf') || cancellation.abort())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
