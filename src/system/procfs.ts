import { readFile } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { OWNER_VARIABLE, type ProcessInfo, type ProcessTable } from './table.ts';

/** Each reader holds a file open, and shares Node's few threads with the rest of the gateway. */
const READERS = 8;
const OWNER = new RegExp(`(?:^|\0)${OWNER_VARIABLE}=([^\0]+)`);

/** Linux's /proc. */
export const procfs: ProcessTable = {
  async list() {
    const [boot, names] = await Promise.all([bootId(), readdir('/proc')]);
    const pids = names.map(Number).filter(Boolean).values();
    const found: ProcessInfo[] = [];
    const readers = Array.from({ length: READERS }, async () => {
      for (const pid of pids) {
        const process = await statusOf(pid, boot);
        if (process) found.push(await withOwner(process));
      }
    });
    await Promise.all(readers);
    return found;
  },

  startTimeOf: async (pid) => (await statusOf(pid, await bootId()))?.startTime,
};

async function statusOf(pid: number, boot: string): Promise<ProcessInfo | undefined> {
  // The name in brackets may hold anything, so the fields are counted from its end.
  const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(await read(`${pid}/stat`)) ?? [];
  const fields = rest.split(' ');
  const [state, parent, group, session] = fields;
  if (!state || state === 'Z') return undefined;
  return {
    pid,
    startTime: `${boot}/${fields[19]}`,
    parent: Number(parent),
    group: Number(group),
    leadsSession: Number(session) === pid,
    owner: undefined,
    command: name,
  };
}

/** A stranger's short name will do, which saves reading a third file for most processes. */
async function withOwner(process: ProcessInfo): Promise<ProcessInfo> {
  const owner = OWNER.exec(await read(`${process.pid}/environ`))?.[1];
  if (!owner) return process;
  const command = (await read(`${process.pid}/cmdline`)).replaceAll('\0', ' ').trim();
  return { ...process, owner, command: command || process.command };
}

async function bootId(): Promise<string> {
  return (await read('sys/kernel/random/boot_id')).trim();
}

/** Empty if the process has gone, or is another user's. */
function read(path: string): Promise<string> {
  return new Promise((resolve) => {
    readFile(`/proc/${path}`, 'utf8', (error, text) => resolve(error ? '' : text));
  });
}
