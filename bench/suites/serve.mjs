// One call at a time to the same upstream: over a run's endpoint, and through `garyx mcp serve`.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { garyx } from '../support/brokers.mjs';
import { connectCallers } from '../support/load.mjs';
import { benchFile, cleanUpLater } from '../support/processes.mjs';
import { interleave, median, spread } from '../support/rounds.mjs';

export const description = 'what `garyx mcp serve` adds to a call';

const CALLS_A_ROUND = 1000;
const WARM_UP_ROUNDS = 3;

export async function run({ rounds }) {
  const { endpoints, home } = await garyx();
  const [call] = await connectCallers(endpoints, 'legacy', 1);
  const serve = [benchFile('../bin.js'), 'mcp', 'serve', '--agent', 'idle'];
  const subjects = {
    upstream: await overStdio([benchFile('servers/upstream.mjs')], home, 'echo'),
    endpoint: () => call('echo', { text: 'hello' }, 'hello'),
    serve: await overStdio(serve, home, 'up_echo'),
  };
  const samples = (await interleave(subjects, WARM_UP_ROUNDS + rounds, measure)).slice(
    WARM_UP_ROUNDS,
  );
  const rowOf = (figure) => ({ ms: spread(samples.map(figure), 2) });
  return {
    'the upstream alone': rowOf(({ upstream }) => upstream),
    "a run's endpoint": rowOf(({ endpoint }) => endpoint),
    'mcp serve': rowOf(({ serve }) => serve),
    'added to the endpoint': rowOf(({ serve, endpoint }) => serve - endpoint),
    'added to the upstream': rowOf(({ serve, upstream }) => serve - upstream),
  };
}

async function measure(call) {
  const times = [];
  for (let count = 0; count < CALLS_A_ROUND; count++) {
    const startedAt = performance.now();
    await call();
    times.push(performance.now() - startedAt);
  }
  return median(times, 3);
}

async function overStdio(args, HOME, name) {
  const child = spawn(process.execPath, args, {
    env: { HOME },
    cwd: HOME,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  cleanUpLater(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let id = 0;
  const ask = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const clientInfo = { name: 'bench', version: '1' };
  await ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  return async () => {
    const reply = await ask('tools/call', { name, arguments: { text: 'hello' } });
    if (reply.result?.content[0].text !== 'hello') throw new Error(JSON.stringify(reply));
  };
}
