import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Supervisor } from '../../src/process/supervisor.ts';
import { Procfs } from '../../src/system/procfs.ts';
import { ps } from '../../src/system/ps.ts';
import { isAlive } from '../support/processes.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
import { waitUntil } from '../support/wait.ts';

const TABLES = Object.entries(process.platform === 'linux' ? { procfs: new Procfs(), ps } : { ps });

/** A command that starts a script in a session of its own, as the agent CLIs do, and waits. */
const apart = (script) =>
  `"$NODE" -e 'child_process.spawn("sh", ["-c", process.argv[1]], { detached: true, stdio: "inherit" })' '${script}'`;
/** Prints its pid, and shows no owner. On macOS that holds for all of the system's own programs. */
const UNMARKED = 'exec env -i sh -c "echo \\$\\$; exec sleep 600"';
/** Prints its pid, and shows its owner on any system. */
const MARKED = '"$NODE" -e "console.log(String(process.pid)); setInterval(() => {}, 1e6)"';

describe.each(TABLES)('with %s', (_name, processes) => {
  /** Runs a script that first prints a pid. */
  async function start(script, options = {}) {
    const records = scratchDir();
    const env = { PATH: process.env.PATH, NODE: process.execPath };
    const supervisor = new Supervisor(records, { processes, ...options });
    const child = await supervisor.spawn({ command: 'sh', args: ['-c', script], cwd: '/', env });
    cleanUpLater(() => child.stop(0));
    const [printed] = await once(child.stdout, 'data');
    const [id] = readdirSync(records);
    const record = () => readFileSync(join(records, id), 'utf8');
    return { child, records, id, record, printedPid: Number(String(printed)) };
  }

  function bystander(script, ...args) {
    const env = { PATH: process.env.PATH, NODE: process.execPath };
    const child = spawn('sh', ['-c', script, ...args], { detached: true, env });
    cleanUpLater(() => process.kill(-child.pid, 'SIGKILL'));
    return child;
  }

  test('a child that ignores SIGTERM is killed, with its whole group', async () => {
    const { child, records, printedPid } = await start('trap "" TERM; sleep 600 & echo $!; wait');
    expect(await child.stop(20)).toEqual({ code: null, signal: 'SIGKILL' });
    await expect.poll(() => isAlive(printedPid)).toBe(false);
    expect(readdirSync(records)).toEqual([]);
  });

  test('what a child leaves running in its group ends with it, marked or not', async () => {
    const { child, printedPid } = await start('env -i sleep 600 & echo $!; echo why >&2; exit 3');
    expect(await child.exited).toEqual({ code: 3, signal: null });
    expect(child.stderrTail).toBe('why');
    await expect.poll(() => isAlive(printedPid)).toBe(false);
  });

  test('the tail of stderr does not begin in the middle of a word, which may be a secret', async () => {
    const { child } = await start('echo 1; printf "%09000d why" 7 >&2');
    await child.exited;
    expect(child.stderrTail).toBe('why');
  });

  test('the group that a descendant leads ends too, even what has no parent or owner', async () => {
    const leader = '"$NODE" -e "setInterval(() => {}, 1e6)"';
    const orphan = '(env -i sleep 600 & echo $!)';
    const { child, printedPid } = await start(apart(`${orphan}; exec ${leader}`));
    await child.stop();
    await expect.poll(() => isAlive(printedPid)).toBe(false);
  });

  test('a descendant that has lost both its group and its parent ends with the child', async () => {
    const { child, printedPid } = await start(`${apart(`${MARKED} &`)}; exec sleep 600`);
    await child.stop();
    await expect.poll(() => isAlive(printedPid)).toBe(false);
  });

  test('a descendant that left the group and shows no owner ends with the child', async () => {
    const { child, printedPid } = await start(apart(UNMARKED));
    await child.stop();
    await expect.poll(() => isAlive(printedPid)).toBe(false);
  });

  test("a watched child's commands are on record, for a crash that leaves no trace of them", async () => {
    const { child, record, id, printedPid } = await start(`exec ${apart(UNMARKED)}`);
    cleanUpLater(child.watch('thread'));
    await expect.poll(record).toContain(`"${printedPid} `);

    // The next gateway finds no child and no process with its id, only this entry in the record.
    const records = scratchDir();
    const seen = JSON.parse(record().split('\n')[2]).seen.filter((one) =>
      one.startsWith(`${printedPid} `),
    );
    writeFileSync(join(records, `not-${id}`), `0\n\n${JSON.stringify({ seen })}`);
    await new Supervisor(records, { processes }).reapOrphans();
    await expect.poll(() => isAlive(printedPid)).toBe(false);
  });

  test('the next supervisor ends a child by its pid and start time', async () => {
    const { child, records, record } = await start(UNMARKED);
    await waitUntil(() => record().split('\n')[1]);
    await new Supervisor(records, { processes }).reapOrphans();
    expect(await child.exited).toMatchObject({ signal: 'SIGKILL' });
    expect(readdirSync(records)).toEqual([]);
  });

  test('a process that only has a recorded pid is spared', async () => {
    const { pid } = bystander('exec sleep 600');
    const records = scratchDir();
    const notes = JSON.stringify({ seen: [`${pid} an earlier start`] });
    writeFileSync(join(records, 'as-released'), `${pid}\nan earlier start`);
    writeFileSync(join(records, 'with-notes'), `${pid}\nan earlier start\n${notes}`);
    await new Supervisor(records, { processes }).reapOrphans();
    expect(isAlive(pid)).toBe(true);
    expect(readdirSync(records)).toEqual([]);
  });

  test("a process that only mentions a child's id in its arguments is spared", async () => {
    const { child, id } = await start('echo $$; exec sleep 600');
    const { pid } = bystander('sleep 600; exit', `GARYX_PROCESS_ID=${id}`);
    await child.stop();
    expect(isAlive(pid)).toBe(true);
  });

  test("a program that was handed a child's environment loses only the process that has it", async () => {
    const { child, id } = await start('echo $$; exec sleep 600');
    const editor = bystander(`GARYX_PROCESS_ID=${id} ${MARKED} & exec sleep 600`);
    const window = Number(String((await once(editor.stdout, 'data'))[0]));
    await child.stop();
    await expect.poll(() => isAlive(window)).toBe(false);
    expect(isAlive(editor.pid)).toBe(true);
  });

  test('an ended job is reported by its command, without its shell, environment or helpers', async () => {
    const onJobsEnded = vi.fn();
    const { child } = await start(`sleep 601 & ${apart('sleep 602 & echo $!; wait')}`, {
      onJobsEnded,
    });
    child.watch('thread')();
    await expect.poll(() => child.jobs()).toMatchObject([{ command: 'sleep 602' }]);
    await child.stopBecause('it was time');
    expect(onJobsEnded.mock.calls).toEqual([
      [{ threadId: 'thread', commands: ['sleep 602'], reason: 'it was time' }],
    ]);
  });
});

const SHORT_LIVED = { command: 'sh', args: ['-c', 'cat'], cwd: '/', env: { PATH: '/bin' } };

test('children that ask at once share one listing of the processes', async () => {
  const listing = vi.fn(() => new Promise((resolve) => setImmediate(resolve, [])));
  const supervisor = new Supervisor(scratchDir(), { processes: { ...ps, list: listing } });
  const children = await Promise.all(
    Array.from({ length: 10 }, () => supervisor.spawn(SHORT_LIVED)),
  );
  await Promise.all(children.map((child) => child.jobs()));
  listing.mockClear();
  await Promise.all(children.map((child) => child.jobs()));
  expect(listing).toHaveBeenCalledOnce();
  await supervisor.stopAll();
});

test('if processes cannot be listed, a child still ends, and its record stays for the next start', async () => {
  const records = scratchDir();
  const log = { warn: vi.fn() };
  const processes = { ...ps, list: () => Promise.reject(new Error('no ps')) };
  const child = await new Supervisor(records, { processes, log }).spawn(SHORT_LIVED);
  await child.stop();
  expect(isAlive(child.pid)).toBe(false);
  expect(log.warn).toHaveBeenCalledWith(expect.anything(), expect.stringContaining('be listed'));
  expect(readdirSync(records)).toHaveLength(1);
});

test("a child's group ends with it, even a process that the listing missed", async () => {
  const processes = { ...ps, list: async () => [] };
  const child = await new Supervisor(scratchDir(), { processes }).spawn({
    ...SHORT_LIVED,
    args: ['-c', 'sleep 600 >/dev/null 2>&1 & echo $! >&2'],
  });
  await child.exited;
  const pid = Number(child.stderrTail);
  cleanUpLater(() => isAlive(pid) && process.kill(pid, 'SIGKILL'));
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('a child starts though the folder of records has been deleted', async () => {
  const records = scratchDir();
  const supervisor = new Supervisor(records);
  rmSync(records, { recursive: true });
  await supervisor.spawn(SHORT_LIVED);
  expect(readdirSync(records)).toHaveLength(1);
  await supervisor.stopAll();
});

test('a program that cannot start rejects, and leaves no record', async () => {
  const records = scratchDir();
  const options = { command: 'no-such-program', args: [], cwd: '/', env: {} };
  await expect(new Supervisor(records).spawn(options)).rejects.toMatchObject({ code: 'ENOENT' });
  expect(readdirSync(records)).toEqual([]);
});
