import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MiB } from '../base/bytes.ts';
import { OWNER_VARIABLE, type ProcessTable } from './table.ts';

/** The only flag that macOS spells otherwise than procps, on which this is tested. */
const WITH_ENVIRONMENT = process.platform === 'linux' ? 'e' : '-E';
const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'];
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) +(.*)$/gm;
const OWNER = new RegExp(` ${OWNER_VARIABLE}=(\\S+)`);

const OPTIONS = {
  // A start time must read the same after the user has changed their language or time zone.
  env: { LC_ALL: 'C', TZ: 'UTC' },
  maxBuffer: 256 * MiB,
  timeout: 20_000,
  killSignal: 'SIGKILL',
} as const;

/** For systems without /proc. macOS hides the environment of its own programs, such as its shells. */
export const ps: ProcessTable = {
  async list() {
    // The environment follows the arguments with nothing between. A listing without it tells the
    // two apart, so that a process which merely mentions an owner is not taken for one of ours.
    const inFull = new Map((await rows('-A', WITH_ENVIRONMENT)).map((row) => [row.pid, row]));
    return (await rows('-A')).map((row) => {
      const full = inFull.get(row.pid);
      const text = full?.startTime === row.startTime ? full.command : '';
      const environment = text.startsWith(row.command) ? text.slice(row.command.length) : text;
      return { ...row, owner: OWNER.exec(environment)?.[1] };
    });
  },

  startTimeOf: async (pid) => (await rows('-p', String(pid)))[0]?.startTime,
};

async function rows(...flags: string[]) {
  // BSD takes all that follows an equals sign for the heading, so each column needs its own -o.
  const args = [...flags, '-ww', ...COLUMNS.flatMap((column) => ['-o', `${column}=`])];
  const { stdout } = await promisify(execFile)('/bin/ps', args, OPTIONS);
  return [...stdout.matchAll(ROW)].flatMap(
    ([, pid, parent, group, state = '', startTime = '', command = '']) =>
      state.startsWith('Z')
        ? []
        : {
            pid: Number(pid),
            startTime,
            parent: Number(parent),
            group: Number(group),
            leadsSession: state.includes('s'),
            command,
          },
  );
}
