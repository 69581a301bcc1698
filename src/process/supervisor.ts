// Every child has an owner. It gets a process group of its own, and a record on disk from which
// the next gateway ends it should this one crash. Nothing is ever ended by name.
//
// What a child has started is found by a survey of the system's processes. There is one before a
// child is stopped, while it is still their parent, and one after it has gone. While an agent runs
// commands there is also one every few seconds, so that the record knows them if we crash.
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from '../base/logger.ts';
import { systemOf } from '../system/system.ts';
import { OWNER_VARIABLE, type ProcessInfo, type ProcessTable } from '../system/table.ts';
import { Child } from './child.ts';
import { Family, type Job } from './family.ts';
import { signalIfAlive } from './signal.ts';

const WATCH_INTERVAL_MS = 2000;
/** A member may start another between a survey and its end. One that we may not signal stays. */
const MAX_SWEEPS = 5;

export type Descriptor = number | 'pipe' | 'ipc' | 'ignore';

export interface SpawnOptions {
  command: string;
  args: readonly string[];
  cwd: string;
  env: Record<string, string>;
  /** For a command that only holds the real program, under an init of its own, as bubblewrap does. */
  container?: {
    /** Those that follow stderr. */
    descriptors: readonly Descriptor[];
    onSpawn(process: ChildProcess): void;
  };
}

/** What a thread's agent had left running, and why that was ended. */
export interface EndedJobs {
  threadId: string;
  commands: string[];
  reason: string;
}

interface Options {
  processes?: ProcessTable;
  log?: Logger;
  onJobsEnded?(ended: EndedJobs): void;
}

export class Supervisor {
  readonly #children = new Map<Child, Family>();
  readonly #watched = new Set<Family>();
  readonly #processes: ProcessTable;
  #watchTimer: NodeJS.Timeout | undefined;
  #lastSurvey: Promise<unknown> = Promise.resolve();
  #nextSurvey: Promise<ProcessInfo[] | undefined> | undefined;

  constructor(
    private readonly recordsDir: string,
    private readonly options: Options = {},
  ) {
    this.#processes = options.processes ?? systemOf().processes;
    mkdirSync(recordsDir, { recursive: true, mode: 0o700 });
  }

  /** Rejects with the system's error, such as ENOENT, when the program cannot be started. */
  async spawn({ command, args, cwd, env, container }: SpawnOptions): Promise<Child> {
    const family = new Family(join(this.recordsDir, randomUUID()), container !== undefined);
    // Written first, so that no crash leaves a child that nothing on disk speaks of.
    family.save();

    let process: ChildProcessWithoutNullStreams;
    try {
      process = spawn(command, args, {
        cwd,
        env: { ...env, [OWNER_VARIABLE]: family.id },
        detached: true,
        stdio: ['pipe', 'pipe', 'pipe', ...(container?.descriptors ?? [])],
      }) as ChildProcessWithoutNullStreams;
      if (process.pid === undefined) throw (await once(process, 'error'))[0];
    } catch (error) {
      family.forget();
      throw error;
    }

    container?.onSpawn(process);
    const child = this.#adopt(family, process.pid, process);
    try {
      family.save();
    } catch (error) {
      await child.stop(0);
      throw error;
    }
    return child;
  }

  /** Ends what an earlier gateway left behind. Call it only while holding the home's lock. */
  async reapOrphans(): Promise<void> {
    const families = readdirSync(this.recordsDir).map((id) =>
      Family.read(join(this.recordsDir, id)),
    );
    await Promise.all(families.map((family) => this.#end(family, 'the last gateway went down')));
  }

  /** Writes again the records that have been deleted. */
  restoreRecords(): void {
    for (const [child, family] of this.#children) {
      if (child.running) this.#keepRecord(() => family.save());
    }
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#children.keys()].map((child) => child.stop()));
  }

  #adopt(family: Family, pid: number, process: ChildProcessWithoutNullStreams): Child {
    family.identify(pid);
    const started = this.#processes.startTimeOf(pid).catch(() => undefined);
    const identified = started.then((startTime) => {
      // Only until Node has collected the child is its pid sure to be its own.
      if (!child.running) return;
      family.identify(pid, startTime);
      this.#keepRecord(() => family.save());
    });
    const child: Child = new Child(pid, process, {
      survey: () => identified.then(() => this.#survey()),
      jobs: () => family.jobs,
      askedToStop: () => family.askedToStop,
      watch: (threadId) => (child.running ? this.#watch(family, threadId) : () => {}),
      report: (ended, reason) => this.#report(family, ended, reason),
      end: async (reason, stoppedJobs) => {
        await this.#end(family, reason, { group: pid, stoppedJobs });
        this.#children.delete(child);
      },
    });
    this.#children.set(child, family);
    return child;
  }

  #watch(family: Family, threadId: string): () => void {
    family.threadId = threadId;
    this.#keepRecord(() => family.save());
    this.#watched.add(family);
    this.#watchTimer ??= setInterval(() => void this.#survey(), WATCH_INTERVAL_MS).unref();
    return () => {
      this.#watched.delete(family);
      if (this.#watched.size > 0) return;
      clearInterval(this.#watchTimer);
      this.#watchTimer = undefined;
    };
  }

  /** `exit` is of a child that has just gone. A CLI that is asked to stop may end some jobs itself. */
  async #end(family: Family, reason: string, exit?: { group: number; stoppedJobs?: Job[] }) {
    let jobs = exit?.stoppedJobs;
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      const processes = await this.#survey();
      // The child's group is still ours, unless its pid has already gone to another process.
      const isReused = processes?.some(({ pid }) => pid === exit?.group);
      const group = sweep === 0 && !isReused ? exit?.group : undefined;
      // A listing may miss a process that is just starting, and a signal to its group does not.
      if (group) signalIfAlive(-group, 'SIGKILL');
      // The record stays, for the next gateway to try again.
      if (!processes) return;
      family.update(processes, group);
      if (family.members.length === 0) break;
      jobs ??= family.jobs;
      for (const { pid, group } of family.members) {
        signalIfAlive(pid === group ? -pid : pid, 'SIGKILL');
      }
    }
    this.#keepRecord(() => family.forget());
    this.#report(family, jobs ?? [], reason);
  }

  #report({ threadId }: Family, ended: Job[], reason: string): void {
    if (!threadId || ended.length === 0) return;
    this.options.onJobsEnded?.({ threadId, commands: ended.map((job) => job.command), reason });
  }

  /** A listing that begins after this call, shared by all who wait for it. Undefined if it fails. */
  #survey(): Promise<ProcessInfo[] | undefined> {
    this.#nextSurvey ??= this.#lastSurvey.then(() => {
      this.#nextSurvey = undefined;
      return this.#list();
    });
    this.#lastSurvey = this.#nextSurvey;
    return this.#nextSurvey;
  }

  async #list(): Promise<ProcessInfo[] | undefined> {
    try {
      // An agent may have started this very gateway, which then bears its mark.
      const processes = (await this.#processes.list()).filter(({ pid }) => pid !== process.pid);
      for (const [child, family] of this.#children) {
        if (!child.running) continue;
        family.update(processes);
        this.#keepRecord(() => family.save());
      }
      return processes;
    } catch (err) {
      this.options.log?.warn({ err }, 'The processes could not be listed, so some may be left');
      return undefined;
    }
  }

  /** A full disk is no reason to end a child, whose record still has its id. */
  #keepRecord(write: () => void): void {
    try {
      write();
    } catch (err) {
      this.options.log?.warn({ err }, "A child's record could not be brought up to date");
    }
  }
}
