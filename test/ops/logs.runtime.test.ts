import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/base/redactor/redactor.ts';
import { locateHome } from '../../src/config/home.ts';
import { openLog } from '../../src/log.ts';
import { runCli, startCli } from '../cli/harness.ts';
import { newUser } from './support.ts';

function newLog(...secrets) {
  const env = newUser();
  const folder = locateHome(env).logs;
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  const file = join(folder, 'gateway.log');
  const fillUp = () => {
    truncateSync(file, 10 << 20);
    appendFileSync(file, '\n');
  };
  return { env, folder, file, fillUp, log: openLog(folder, redactor) };
}

test('entries are private JSON lines, with no secret in a message, a field or an error', () => {
  const { log, file } = newLog('canary"token', '123456789');
  const err = new Error('GET /?key=canary%22token', { cause: new Error('canary"token') });
  log.error({ err, nested: { 'canary"token': ['canary"token'] }, id: 123456789 }, 'canary"token');
  const text = readFileSync(file, 'utf8');
  expect(text).not.toMatch(/canary|123456789/);
  expect(JSON.parse(text)).toMatchObject({ level: 'error', msg: '[redacted]' });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('the log keeps five files, and outlives the removal of its folder', () => {
  const { log, folder, file, fillUp } = newLog();
  for (let round = 1; round <= 7; round++) {
    log.info({}, `round ${round}`);
    fillUp();
  }
  const rounds = readdirSync(folder).map(
    (name) => /round (\d)/.exec(readFileSync(join(folder, name), 'latin1'))[1],
  );
  expect(rounds.join('')).toBe('76543');

  rmSync(folder, { recursive: true });
  log.info({}, 'again');
  expect(readFileSync(file, 'utf8')).toContain('again');
});

test('tail filters, reads back into older files and follows across a rotation', async () => {
  const { env, log, file, fillUp } = newLog();
  expect((await runCli(env, ['logs', 'path'])).stdout).toBe(`${file}\n`);
  log.warn({ err: new Error('why') }, 'old\nwarning');
  fillUp();
  log.info({ run_id: 'run::1' }, 'second');
  log.info({}, 'third');

  const tail = async (...args) => (await runCli(env, ['logs', 'tail', ...args])).stdout;
  expect(await tail('-n', '2')).toMatch(/^\S+ \S+ info {2}second run_id="run::1"\n.* third\n$/);
  expect(await tail('--level', 'warn', '--grep', 'WHY')).toMatch(
    /warn {2}old\n {4}warning\n {4}Error: why/,
  );

  const follower = startCli(env, ['logs', 'tail', '-n', '1', '--follow', '--json']);
  await follower.shows('third');
  log.info({}, 'before');
  fillUp();
  log.info({}, 'after');
  await follower.shows('after');
  const lines = follower.output.stdout.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(['third', 'before', 'after']);
});

test('an error is logged with its stack and fields, even one that refers to itself', () => {
  const { log, file } = newLog();
  const details = { size: 1n };
  details.itself = details;
  log.warn({ err: Object.assign(new RangeError('Too far'), { details }) }, 'It failed');
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({
    level: 'warn',
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    err: {
      type: 'RangeError',
      message: 'Too far',
      stack: expect.stringContaining('logs.runtime.test.ts'),
      details: { size: 1, itself: '[Circular]' },
    },
    msg: 'It failed',
  });
});

test('an error whose parts all refer to one another is cut short, and does not fill the log', () => {
  const { log, file } = newLog();
  // There are 100,000 ways through these that pass no part twice.
  const parts = Array.from({ length: 9 }, () => ({}));
  for (const part of parts) Object.assign(part, parts);
  log.warn({ err: Object.assign(new Error('Dropped'), { client: parts[0] }) }, 'It failed');
  expect(statSync(file).size).toBeLessThan(100_000);
  expect(JSON.parse(readFileSync(file, 'utf8')).err.message).toBe('Dropped');
});
