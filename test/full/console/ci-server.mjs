// An MCP server with the tools of the scene. PACE scales how long each takes.
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const TOOLS = {
  get_build: { ms: 420, about: "A build's state", says: 'Build 412 failed in the job "unit".' },
  get_log: { ms: 900, about: "A job's log", says: 'FAIL cart.test.ts: expected 19.99, got 19.98' },
  get_coverage: {
    ms: 540,
    about: "A build's coverage",
    fails: 'Build 412 has no coverage report.',
  },
  run_tests: { ms: 1900, about: 'Runs tests on a branch', says: '214 passed, 0 failed' },
  deploy: { ms: 1100, about: 'Deploys a branch', says: 'Release 2.4.1 is rolling out.' },
  pick_region: { ms: 0, about: 'Asks where to deploy' },
  delete_cache: { ms: 0, about: 'Empties the build cache', says: 'Emptied.' },
};

const WHICH_REGION = {
  message: 'Which region should get 2.4.1 first?',
  requestedSchema: {
    type: 'object',
    properties: { region: { type: 'string', enum: ['Frankfurt', 'Virginia', 'Singapore'] } },
    required: ['region'],
  },
};

const server = new Server({ name: 'ci', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({
  tools: Object.entries(TOOLS).map(([name, { about }]) => ({
    name,
    description: about,
    inputSchema: { type: 'object' },
    annotations: { readOnlyHint: name.startsWith('get_') },
  })),
}));
server.setRequestHandler('tools/call', async ({ params }) => {
  if (params.name === 'pick_region') {
    const { content } = await server.elicitInput(WHICH_REGION);
    return { content: [{ type: 'text', text: content?.region ?? 'none' }] };
  }
  const { ms, says, fails } = TOOLS[params.name];
  await sleep(ms * Number(process.env.PACE));
  return { content: [{ type: 'text', text: says ?? fails }], isError: Boolean(fails) };
});
await server.connect(new StdioServerTransport());
