import { hash } from 'node:crypto';
import { garyx } from '../support/brokers.mjs';
import { connectCallers, measureCalls } from '../support/load.mjs';
import { interleave, spread } from '../support/rounds.mjs';

export const description = 'a structured result of 10 MB, with one secret and with 200';

const CALLS_A_ROUND = 3;
const ROWS = 450_000;

/** Hexadecimal like the rows, so that much of the result looks like the start of one. */
const secretsOf = (count) => Array.from({ length: count }, (_, n) => hash('sha1', `secret ${n}`));

export async function run({ rounds }) {
  const subjects = {};
  for (const [name, count] of Object.entries({ '1 secret': 1, '200 secrets': 200 })) {
    const secrets = secretsOf(count);
    const { pid, endpoints } = await garyx({ secrets });
    const callers = await connectCallers(endpoints, 'legacy', 1);
    subjects[name] = { pid, callers, args: { text: secrets.at(-1), rows: ROWS } };
  }
  const measure = (subject) =>
    measureCalls(subject, CALLS_A_ROUND, (call) => call('echo', subject.args, '[redacted][garyx]'));

  const [_warmUp, ...samples] = await interleave(subjects, rounds + 1, measure);
  const rowOf = (name) => ({
    'CPU, ms': spread(samples.map((it) => it[name].cpuMs)),
    '÷ 1 secret': spread(
      samples.map((it) => it[name].cpuMs / it['1 secret'].cpuMs),
      2,
    ),
  });
  return Object.fromEntries(Object.keys(subjects).map((name) => [name, rowOf(name)]));
}
