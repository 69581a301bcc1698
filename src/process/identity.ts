import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Set for each child and inherited by all that it starts, whatever group those move to. */
export const OWNER_VARIABLE = 'GARYX_PROCESS_ID';

const isLinux = process.platform === 'linux';

/** When a process started, as opaque text. With its pid this identifies it; pids are reused. */
export function startTimeOf(pid: number): string | undefined {
  try {
    if (!isLinux) {
      const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
      return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], options).trim();
    }
    // The name in brackets may hold anything. After it come the state and, 19 on, the start tick.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const startTick = stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19];
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${startTick}`;
  } catch {
    return undefined;
  }
}

/** The live processes that descend from the child given this id. Only Linux can tell. */
export function descendantsOf(ownerId: string): number[] {
  if (!isLinux) return [];
  const mark = `${OWNER_VARIABLE}=${ownerId}\0`;
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid && environmentOf(pid).includes(mark));
}

function environmentOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'latin1');
  } catch {
    return '';
  }
}

/** Signals a process, or a group if `pid` is negative. One that has gone is no error. */
export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // ESRCH, or macOS's EPERM for a group of zombies.
  }
}
