import { garyx, mcpProxy, supergateway } from '../support/brokers.mjs';
import { connectCallers, measureCalls } from '../support/load.mjs';
import { interleave, spread } from '../support/rounds.mjs';

export const description = 'one result of 10 MB';

const CALLS_A_ROUND = 3;
const text = '0123456789';
const times = 1_000_000;

export async function run({ rounds }) {
  const subjects = {};
  for (const [name, start] of Object.entries({ garyx, 'mcp-proxy': mcpProxy, supergateway })) {
    const { pid, endpoints } = await start();
    subjects[name] = { pid, callers: await connectCallers(endpoints, 'legacy', 1) };
  }
  const expected = text.repeat(times);
  const measure = (subject) =>
    measureCalls(subject, CALLS_A_ROUND, (call) => call('echo', { text, times }, expected));

  const [_warmUp, ...samples] = await interleave(subjects, rounds + 1, measure);
  const rowOf = (name) => ({
    'CPU, ms': spread(samples.map((it) => it[name].cpuMs)),
    '÷ mcp-proxy': spread(
      samples.map((it) => it[name].cpuMs / it['mcp-proxy'].cpuMs),
      2,
    ),
  });
  return Object.fromEntries(Object.keys(subjects).map((name) => [name, rowOf(name)]));
}
