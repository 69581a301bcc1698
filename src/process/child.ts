import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import type { Job } from './family.ts';
import { signalIfAlive } from './signal.ts';

const STDERR_TAIL_LENGTH = 8192;
const DEFAULT_GRACE_MS = 2000;
/** A process that escaped its owner can hold the pipes open for ever. */
const PIPE_DRAIN_MS = 1000;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

/** What a child needs of its supervisor. */
interface Supervision {
  /** Looks for what the child has started. Never rejects. */
  survey(): Promise<unknown>;
  /** As of the last survey. */
  jobs(): Job[];
  /** Where SIGTERM goes: pids, or a group as a negative one. */
  askedToStop(): number[];
  watch(threadId: string): () => void;
  report(ended: Job[], reason: string): void;
  /** Ends all that is left, once the child has gone. */
  end(reason: string, stoppedJobs: Job[] | undefined): Promise<void>;
}

/** A supervised process and everything that it starts. */
export class Child {
  readonly stdin: Writable;
  /** Read it from the start: Node discards what is unread when the process exits. */
  readonly stdout: Readable;
  /** Resolves once the process and its descendants have ended and their output is read. */
  readonly exited: Promise<Exit>;
  #running = true;
  #stderrTail = '';
  #reason: string | undefined;
  /** Found before it was asked to stop. Afterwards its helpers, left with no parent, look like jobs. */
  #stoppedJobs: Promise<Job[] | undefined> | undefined;

  constructor(
    readonly pid: number,
    process: ChildProcessWithoutNullStreams,
    private readonly supervision: Supervision,
  ) {
    this.stdin = process.stdin;
    this.stdout = process.stdout;
    // Writing to a child that has gone is not news: `exited` reports it.
    process.stdin.on('error', () => {});
    process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderrTail = (this.#stderrTail + text).slice(-STDERR_TAIL_LENGTH);
    });

    let descendantsEnded: Promise<void> | undefined;
    process.once('exit', (code, signal) => {
      this.#running = false;
      descendantsEnded = this.#endDescendants({ code, signal });
      const timer = setTimeout(() => {
        // The extra turn of the loop reads what a busy gateway has left in the pipes.
        setImmediate(() => {
          process.stdout.destroy();
          process.stderr.destroy();
        });
      }, PIPE_DRAIN_MS);
      process.once('close', () => clearTimeout(timer));
    });
    this.exited = new Promise<Exit>((resolve) => {
      process.once('close', (code, signal) => resolve({ code, signal }));
    }).finally(() => descendantsEnded);
  }

  get running(): boolean {
    return this.#running;
  }

  /** The end of what the process wrote to stderr. It may hold secrets. */
  get stderrTail(): string {
    // A word that is cut through may be half a secret, which nothing later would know.
    const wasCut = this.#stderrTail.length === STDERR_TAIL_LENGTH;
    return (wasCut ? this.#stderrTail.replace(/^[^\s"]*(?=[\s"])/, '') : this.#stderrTail).trim();
  }

  /**
   * Says that the child is running commands for a thread, until the result is called. The thread is
   * told if one of them later has to be ended.
   */
  watch(threadId: string): () => void {
    return this.supervision.watch(threadId);
  }

  /** The commands that are running apart from the child and its helpers. */
  async jobs(): Promise<Job[]> {
    await this.supervision.survey();
    return this.supervision.jobs();
  }

  /** Does `work`, in which the child is known to end the jobs that it holds, and reports those. */
  async endingJobs(reason: string, work: () => Promise<void>): Promise<void> {
    const held = (await this.jobs()).filter((job) => !job.isOrphan);
    try {
      await work();
    } finally {
      const left = held.length > 0 ? (await this.jobs()).map((job) => job.identity) : [];
      this.supervision.report(
        held.filter((job) => !left.includes(job.identity)),
        reason,
      );
    }
  }

  /** As `stop`. The first reason given is the one that a watching thread hears, after "because". */
  stopBecause(reason: string): Promise<Exit> {
    this.#reason ??= reason;
    return this.stop();
  }

  /** Closes stdin and sends SIGTERM to the group, then SIGKILL after `graceMs`. */
  async stop(graceMs = DEFAULT_GRACE_MS): Promise<Exit> {
    if (this.#running) {
      this.#stoppedJobs ??= this.jobs().then((jobs) => (this.#running ? jobs : undefined));
    }
    await this.#stoppedJobs;
    this.stdin.end();
    for (const target of this.supervision.askedToStop()) this.#signal(target, 'SIGTERM');
    const timer = setTimeout(() => this.#signal(-this.pid, 'SIGKILL'), graceMs);
    const exit = await this.exited;
    clearTimeout(timer);
    return exit;
  }

  async #endDescendants(exit: Exit): Promise<void> {
    const reason = this.#reason ?? `the agent's process ${describeExit(exit)}`;
    await this.supervision.end(reason, await this.#stoppedJobs);
  }

  #signal(target: number, signal: NodeJS.Signals): void {
    if (this.#running) signalIfAlive(target, signal);
  }
}
