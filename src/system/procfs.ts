// These files are in memory, and a read through Node's thread pool costs several times the CPU of a
// direct one. So they are read directly, in slices between which the event loop has its turn.
import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { systemCodeOf } from '../base/errors.ts';
import { OWNER_VARIABLE, type ProcessInfo, type ProcessTable } from './table.ts';

const SLICE_MS = 2;
/** On a busy machine there is always a new process. */
const MAX_PASSES = 4;
const OWNER = new RegExp(`(?:^|\0)${OWNER_VARIABLE}=([^\0]+)`);

/** Linux's /proc. */
export class Procfs implements ProcessTable {
  /** Those that showed no owner in the last listing, whose environments need not be read again. */
  #strangers = new Set<string>();

  constructor(private readonly root = '/proc') {}

  async list(): Promise<ProcessInfo[]> {
    const boot = this.#bootId();
    const found: ProcessInfo[] = [];
    const strangers = new Set<string>();
    let sliceEnd = performance.now() + SLICE_MS;
    for (const pid of this.#pids()) {
      if (performance.now() > sliceEnd) {
        await setImmediate();
        sliceEnd = performance.now() + SLICE_MS;
      }
      const process = this.#statusOf(pid, boot);
      if (process) found.push(this.#withOwner(process, strangers));
    }
    this.#strangers = strangers;
    return found;
  }

  async startTimeOf(pid: number): Promise<string | undefined> {
    return this.#statusOf(pid, this.#bootId())?.startTime;
  }

  /** Looks again for new ones, since a process that ends before its turn may leave a child. */
  *#pids(): Generator<number> {
    const given = new Set<string>();
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const names = readdirSync(this.root).filter((name) => Number(name) && !given.has(name));
      if (names.length === 0) return;
      for (const name of names) {
        given.add(name);
        yield Number(name);
      }
    }
  }

  #statusOf(pid: number, boot: string): ProcessInfo | undefined {
    // The name in brackets may hold anything, so the fields are counted from its end.
    const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(this.#read(`${pid}/stat`) ?? '') ?? [];
    const fields = rest.split(' ', 20);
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

  /** A stranger's short name will do, so most processes cost one file. */
  #withOwner(process: ProcessInfo, strangers: Set<string>): ProcessInfo {
    // The name is part of it, since a process gets a new environment when it changes programs.
    const key = `${process.pid} ${process.startTime} ${process.command}`;
    const environment = this.#strangers.has(key) ? undefined : this.#read(`${process.pid}/environ`);
    const owner = OWNER.exec(environment ?? '')?.[1];
    if (!owner) {
      // It reads as empty in the middle of such a change.
      if (environment !== '') strangers.add(key);
      return process;
    }
    const command = this.#read(`${process.pid}/cmdline`)?.replaceAll('\0', ' ').trim();
    return { ...process, owner, command: command || process.command };
  }

  #bootId(): string {
    return this.#read('sys/kernel/random/boot_id')?.trim() ?? '';
  }

  /** Undefined if the process has gone, or is another user's. */
  #read(path: string): string | undefined {
    try {
      return readFileSync(`${this.root}/${path}`, 'utf8');
    } catch (error) {
      // Being out of file handles says nothing of the process.
      if (['EMFILE', 'ENFILE'].includes(systemCodeOf(error) ?? '')) throw error;
      return undefined;
    }
  }
}
