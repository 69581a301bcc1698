// A child and all that it has started, with the record on disk that outlives a crash.
//
// The agent CLIs run each command in a session of its own, so a process group does not hold them.
// A process is a member if it inherited the family's id in its environment, if it was a member when
// last seen, or if its parent or its group's leader is one. No single sign would do: an environment
// can be cleared, macOS hides that of its own programs, and a parent is forgotten once it exits.
//
// Sharing a group with a member is not enough. `code .` hands its environment to an editor that was
// already running, whose other processes are none of ours.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { tryParseJson } from '../base/json.ts';
import type { ProcessInfo } from '../system/table.ts';

const SHELL_WRAPPER = /^\S*sh -\w*[cl] /;

/** The third line of a record. The first two are the child's pid and its start time. */
interface Notes {
  threadId?: string;
  seen?: string[];
}

/** A command that is at work apart from the child. */
export interface Job {
  identity: string;
  /** It may hold secrets. */
  command: string;
  /** Its parent has gone, so the child no longer has a hold on it. */
  isOrphan: boolean;
}

const identityOf = ({ pid, startTime }: { pid?: number; startTime?: string }) =>
  `${pid} ${startTime}`;

export class Family {
  readonly id: string;
  /** The thread for which the child runs commands, once it has begun to. */
  threadId: string | undefined;
  #child: { pid?: number; startTime?: string } = {};
  #seen = new Set<string>();
  #members: ProcessInfo[] = [];
  #saved: string | undefined;

  constructor(
    private readonly record: string,
    private readonly isContainer = false,
  ) {
    this.id = basename(record);
  }

  static read(record: string): Family {
    const [pid, startTime, notes = ''] = readFileSync(record, 'utf8').split('\n');
    const { threadId, seen } = tryParseJson<Notes>(notes) ?? {};
    const family = new Family(record);
    family.threadId = threadId;
    family.#child = { pid: Number(pid), startTime };
    family.#seen = new Set(seen);
    return family;
  }

  /** As of the last `update`. */
  get members(): readonly ProcessInfo[] {
    return this.#members;
  }

  /**
   * The commands that are at work apart from the child: those that have lost their parent, or have
   * a session of their own. A CLI's helpers and MCP servers do neither.
   */
  get jobs(): Job[] {
    const others = this.#members.filter(({ pid }) => pid !== this.#child.pid);
    const pids = new Set(this.#members.map(({ pid }) => pid));
    const adopted = this.#adoptedByInit();
    // A CLI wraps a command in a long line of shell, which would tell a person little.
    const nameOf = ({ pid, command }: ProcessInfo): string => {
      const inner = SHELL_WRAPPER.test(command) && others.find(({ parent }) => parent === pid);
      return inner ? nameOf(inner) : command;
    };
    return others.flatMap((one) => {
      const isOrphan = !pids.has(one.parent) || adopted.includes(one);
      if (!isOrphan && !one.leadsSession) return [];
      return { identity: identityOf(one), command: nameOf(one), isOrphan };
    });
  }

  /** The child's group. A container is left out: it would die at once, and take the rest with it. */
  get askedToStop(): number[] {
    const { pid: leader } = this.#child;
    if (!leader) return [];
    if (!this.isContainer) return [-leader];
    return this.#members.flatMap(({ pid, group }) =>
      group === leader && pid !== leader ? pid : [],
    );
  }

  identify(pid: number, startTime?: string): void {
    this.#child = { pid, startTime };
  }

  /** Finds the members. `group` is one that is known to be ours, though its leader has just gone. */
  update(processes: readonly ProcessInfo[], group?: number): void {
    const known = new Set([...this.#seen, identityOf(this.#child)]);
    const members = new Set(
      processes.filter(
        (one) => one.owner === this.id || known.has(identityOf(one)) || one.group === group,
      ),
    );
    // A set's loop also visits what is added during it.
    for (const { pid } of members) {
      for (const one of processes) if (one.parent === pid || one.group === pid) members.add(one);
    }
    this.#members = [...members].sort((a, b) => a.pid - b.pid);
    this.#seen = new Set(this.#members.map(identityOf));
  }

  save(): void {
    const { pid, startTime = '' } = this.#child;
    const notes: Notes = { threadId: this.threadId, seen: [...this.#seen] };
    const text = pid ? `${pid}\n${startTime}\n${JSON.stringify(notes)}` : '';
    if (text === this.#saved && existsSync(this.record)) return;
    mkdirSync(dirname(this.record), { recursive: true, mode: 0o700 });
    writeFileSync(this.record, text);
    this.#saved = text;
  }

  forget(): void {
    rmSync(this.record, { force: true });
  }

  /** In a container an orphan goes to its init, whose eldest child is the program itself. */
  #adoptedByInit(): ProcessInfo[] {
    if (!this.isContainer) return [];
    const init = this.#members.find(({ parent }) => parent === this.#child.pid);
    return this.#members
      .filter(({ parent }) => parent === init?.pid)
      .sort((a, b) => a.startTime.localeCompare(b.startTime, 'en', { numeric: true }))
      .slice(1);
  }
}
