// npm run bench -- [suite ...] [--rounds 5]
//
// A suite is a file in suites/ that exports a `description` and `run({ rounds })`, which resolves
// to a table: an object of rows. Whatever it starts through support/ is stopped after it.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { cleanUp } from './support/processes.mjs';

const suites = readdirSync(new URL('suites', import.meta.url)).map((file) => file.split('.')[0]);
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' } },
});
const rounds = Number(values.rounds);
const isKnown = (name) => suites.includes(name);
if (!Number.isInteger(rounds) || rounds < 1 || !positionals.every(isKnown)) {
  console.error(`Usage: npm run bench -- [${suites.join('|')} ...] [--rounds <count>]`);
  process.exit(2);
}

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => cleanUp().finally(() => process.exit(1)));
}

const machine = `${availableParallelism()} cores (${cpus()[0]?.model})`;
console.log(
  `Node ${process.version}, ${machine}, load ${loadavg()[0].toFixed(1)}, ${rounds} rounds`,
);
for (const name of positionals.length > 0 ? positionals : suites) {
  const { description, run } = await import(`./suites/${name}.mjs`);
  console.log(`\n${name}: ${description}`);
  console.table(await run({ rounds }).finally(cleanUp));
}
