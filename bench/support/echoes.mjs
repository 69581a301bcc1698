import { connectCallers, measureCalls } from './load.mjs';
import { interleave, median, spread } from './rounds.mjs';

const CONNECTIONS = 64;
const TRIAL_CALLS = 2000;
/** Turns are sized by CPU time, which the system counts in steps of 10 ms. */
const TURN_CPU_MS = 250;
/** The machine's speed drifts within seconds, so every subject has many short turns in a round. */
const TURNS_A_ROUND = 8;
const WARM_UP_TURNS = 24;

let serial = 0;

/**
 * Small calls to each of `{ name: [broker, era, connections] }`. Each row has the CPU time of one
 * call and, for each of `ratios`, its ratio to that subject's in the same round.
 */
export async function compareEchoes(subjects, rounds, ratios) {
  const ready = {};
  for (const [name, [broker, era, connections = CONNECTIONS]] of Object.entries(subjects)) {
    const callers = await connectCallers(broker.endpoints, era, connections);
    const subject = { ...broker, callers, count: TRIAL_CALLS };
    for (let turn = 0; turn <= WARM_UP_TURNS; turn++) {
      subject.count = Math.ceil(TURN_CPU_MS / (await measure(subject)).cpuMs);
    }
    ready[name] = subject;
  }

  const samples = [];
  for (let round = 0; round < rounds; round++) {
    const turns = await interleave(ready, TURNS_A_ROUND, measure);
    const meanOf = (name, key) => turns.reduce((sum, it) => sum + it[name][key], 0) / turns.length;
    const sampleOf = (name) => [
      name,
      { cpuMs: meanOf(name, 'cpuMs'), perSecond: meanOf(name, 'perSecond') },
    ];
    samples.push(Object.fromEntries(Object.keys(ready).map(sampleOf)));
  }
  const rowOf = (name) => {
    const ratioTo = (other) =>
      spread(
        samples.map((it) => it[name].cpuMs / it[other].cpuMs),
        2,
      );
    return {
      'CPU, µs': spread(samples.map((it) => it[name].cpuMs * 1000)),
      ...Object.fromEntries(ratios.map((other) => [`÷ ${other}`, ratioTo(other)])),
      'calls/s': median(samples.map((it) => it[name].perSecond)),
    };
  };
  return Object.fromEntries(Object.keys(ready).map((name) => [name, rowOf(name)]));
}

async function measure(subject) {
  const sample = await measureCalls(subject, subject.count, (call) => {
    const text = `call ${++serial}`;
    return call('echo', { text }, text);
  });
  if (subject.client) await checkAudit(subject);
  return sample;
}

/** The last rows must be those of the last calls, or the gateway was not keeping its record. */
async function checkAudit({ client, callers }) {
  const query = { order: 'newest', outcome: 'ok', limit: callers.length * 4 };
  const { tool_calls } = await client.toolCalls.list(query);
  if (tool_calls.some((row) => row.arguments.text === `call ${serial}`)) return;
  throw new Error('The last call is not in the audit.');
}
