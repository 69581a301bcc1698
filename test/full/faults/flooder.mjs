// An ACP agent that answers a prompt by writing without end, in the way that the prompt names.
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const update = (change) =>
  line({ method: 'session/update', params: { sessionId: 's', update: change } });
const say = (text) =>
  update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

const FLOODS = {
  'one-line': () => 'x'.repeat(65_536),
  noise: () => 'Loading…\n'.repeat(1000),
  text: () => say('x'.repeat(4096)),
  'long-text': () => say('x'.repeat(262_144)),
  tools: (n) =>
    update({ sessionUpdate: 'tool_call', toolCallId: `${n}`, title: 'ls', kind: 'read' }),
  'long-tools': (n) =>
    update({
      sessionUpdate: 'tool_call',
      toolCallId: `${n}`,
      title: 'ls',
      rawInput: { path: 'x'.repeat(262_144) },
    }),
  requests: (n) => line({ id: `${n}${'x'.repeat(4096)}`, method: 'no/such_method' }),
};

const lines = createInterface(process.stdin);
lines.on('line', async (text) => {
  const { id, method, params } = JSON.parse(text);
  const answer = (result) => process.stdout.write(line({ id, result }));
  if (method === 'initialize') answer({ protocolVersion: 1, agentCapabilities: {} });
  if (method === 'session/new') answer({ sessionId: 's' });
  if (method !== 'session/prompt') return;

  lines.close();
  const flood = FLOODS[params.prompt.at(-1).text];
  for (let n = 0; ; n++) if (!process.stdout.write(flood(n))) await once(process.stdout, 'drain');
});
