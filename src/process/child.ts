import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { signalIfAlive } from './identity.ts';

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

/** A supervised process and everything that it starts. */
export class Child {
  readonly stdin: Writable;
  /** Read it from the start: Node discards what is unread when the process exits. */
  readonly stdout: Readable;
  /** Resolves once the process and its descendants have ended and their output is read. */
  readonly exited: Promise<Exit>;
  #running = true;
  #stderrTail = '';

  constructor(
    readonly pid: number,
    process: ChildProcessWithoutNullStreams,
    endDescendants: () => void,
  ) {
    this.stdin = process.stdin;
    this.stdout = process.stdout;
    // Writing to a child that has gone is not news: `exited` reports it.
    process.stdin.on('error', () => {});
    process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderrTail = (this.#stderrTail + text).slice(-STDERR_TAIL_LENGTH);
    });

    process.once('exit', () => {
      this.#running = false;
      endDescendants();
      const timer = setTimeout(() => {
        // The extra turn of the loop reads what a busy gateway has left in the pipes.
        setImmediate(() => {
          process.stdout.destroy();
          process.stderr.destroy();
        });
      }, PIPE_DRAIN_MS);
      process.once('close', () => clearTimeout(timer));
    });
    this.exited = new Promise((resolve) => {
      process.once('close', (code, signal) => resolve({ code, signal }));
    });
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

  /** Closes stdin and sends SIGTERM to the group, then SIGKILL after `graceMs`. */
  async stop(graceMs = DEFAULT_GRACE_MS): Promise<Exit> {
    this.stdin.end();
    this.#signalGroup('SIGTERM');
    const timer = setTimeout(() => this.#signalGroup('SIGKILL'), graceMs);
    const exit = await this.exited;
    clearTimeout(timer);
    return exit;
  }

  #signalGroup(signal: NodeJS.Signals): void {
    if (this.#running) signalIfAlive(-this.pid, signal);
  }
}
