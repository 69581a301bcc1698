import { spawnSync } from 'node:child_process';

/** A zombie counts as gone: in a container there may be nobody to collect it. */
export function isAlive(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  return state.trim() !== '' && !state.trim().startsWith('Z');
}
