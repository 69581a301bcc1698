import { connectCallers, measureCalls } from './load.mjs';
import { interleave, median, spread } from './rounds.mjs';

const CONNECTIONS = 64;
const TRIAL_CALLS = 2000;
/** Rounds are sized by CPU time, which the system counts in steps of 10 ms. */
const ROUND_CPU_MS = 1000;
const WARM_UP_ROUNDS = 5;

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
    for (let round = 0; round <= WARM_UP_ROUNDS; round++) {
      subject.count = Math.ceil(ROUND_CPU_MS / (await measure(subject)).cpuMs);
    }
    ready[name] = subject;
  }

  const samples = await interleave(ready, rounds, measure);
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
