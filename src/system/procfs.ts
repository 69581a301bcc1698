import { readFile } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { OWNER_VARIABLE, type ProcessInfo, type ProcessTable } from './table.ts';

/** Each reader holds a file open, and shares Node's few threads with the rest of the gateway. */
const READERS = 8;
const OWNER = new RegExp(`(?:^|\0)${OWNER_VARIABLE}=([^\0]+)`);

/** The start times, by pid, of those found to have no owner, which need not be read again. */
const strangers = new Map<number, string>();

/** Linux's /proc. */
export const procfs: ProcessTable = {
  async list() {
    const [boot, names] = await Promise.all([bootId(), readdir('/proc')]);
    const present = new Set(names.map(Number).filter(Boolean));
    for (const pid of strangers.keys()) if (!present.has(pid)) strangers.delete(pid);
    const pids = present.values();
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
  if (strangers.get(process.pid) === process.startTime) return process;
  const environment = await read(`${process.pid}/environ`);
  const owner = OWNER.exec(environment)?.[1];
  // An environment reads as empty while its process is changing programs.
  if (environment && !owner) strangers.set(process.pid, process.startTime);
  if (!owner) return process;
  const command = (await read(`${process.pid}/cmdline`)).replaceAll('\0', ' ').trim();
  return { ...process, owner, command: command || process.command };
}

async function bootId(): Promise<string> {
  return (await read('sys/kernel/random/boot_id')).trim();
}

/** Empty if the process has gone, or is another user's. */
function read(path: string): Promise<string> {
  return new Promise((resolve, reject) => {
    readFile(`/proc/${path}`, 'utf8', (error, text) => {
      // Being out of file handles says nothing of the process.
      if (error?.code === 'EMFILE' || error?.code === 'ENFILE') reject(error);
      else resolve(error ? '' : text);
    });
  });
}
