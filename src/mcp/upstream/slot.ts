import { backoffMs } from '../../base/backoff.ts';
import type { Clock } from '../../base/clock.ts';
import { RpcError } from '../wire.ts';
import type { Connection } from './connection.ts';
import { Failure, LoginRequired } from './failure.ts';
import { NoRoom } from './process-limit.ts';

/** A start that failed. */
export class StartFailure extends Failure {
  readonly needsLogin: boolean;

  constructor(
    cause: unknown,
    readonly stderr: string,
  ) {
    super(
      cause instanceof RpcError
        ? `refused to start: ${cause.message}`
        : Failure.from(cause).message,
    );
    this.needsLogin = cause instanceof LoginRequired;
  }
}

export interface SlotOwner {
  /** A new connection, not yet opened. */
  create(): Connection;
  onOpened(connection: Connection): void;
  onFailed(failure: StartFailure): void;
  /** The slot has been idle for too long, and is finished. */
  onExpired(): void;
  idleMs(): number;
  clock: Clock;
}

/**
 * The place of one thread's, one run's or everyone's connection to a server. It starts one on
 * demand, so a server that crashes is back for the next call. One that fails to start is left
 * alone for longer each time.
 */
export class Slot {
  #connection: Connection | undefined;
  #starting: Promise<Connection> | undefined;
  #failed: { failure: StartFailure; count: number; retryAt: number } | undefined;
  #cancelIdleTimer: () => void;
  #retired = false;
  /** Undefined unless it is starting. */
  startingSince: number | undefined;

  constructor(private readonly owner: SlotOwner) {
    this.#cancelIdleTimer = this.#expireAfter(owner.idleMs());
  }

  /** The connection, if it is ready for requests. */
  get ready(): Connection | undefined {
    return this.#connection?.usable && !this.#connection.checkup ? this.#connection : undefined;
  }

  /** The failure of the last start, until it is time for another. */
  get failure(): StartFailure | undefined {
    const { failure, retryAt = 0 } = this.#failed ?? {};
    return this.owner.clock.now() < retryAt ? failure : undefined;
  }

  async connect(): Promise<Connection> {
    if (this.#connection?.checkup) await this.#connection.checkup;
    if (this.#starting) return this.#starting;
    if (this.ready) return this.ready;
    if (this.#retired) throw new Failure('was stopped');
    if (this.failure) throw this.failure;

    this.startingSince = this.owner.clock.now();
    this.#starting = this.#start().finally(() => {
      this.#starting = undefined;
      this.startingSince = undefined;
    });
    return this.#starting;
  }

  /** Lets requests in flight end first. The slot is finished. */
  retire(): void {
    this.#retired = true;
    this.#cancelIdleTimer();
    this.#connection?.retire();
  }

  async #start(): Promise<Connection> {
    const connection = this.owner.create();
    this.#connection = connection;
    try {
      await connection.open();
    } catch (error) {
      // Waiting for the process to end brings its last words.
      await connection.close();
      // The next request may find room, and must not be turned away for this one's sake.
      if (error instanceof NoRoom) throw error;
      const failure = new StartFailure(error, connection.stderr);
      const count = (this.#failed?.count ?? 0) + 1;
      this.#failed = { failure, count, retryAt: this.owner.clock.now() + backoffMs(count) };
      if (!this.#retired) this.owner.onFailed(failure);
      throw failure;
    }
    this.#failed = undefined;
    if (!this.#retired) this.owner.onOpened(connection);
    return connection;
  }

  #expireAfter(milliseconds: number): () => void {
    const { clock } = this.owner;
    return clock.after(milliseconds, () => {
      const now = clock.now();
      const inUse = this.#starting || (this.ready && this.ready.idleSince === undefined);
      const idleSince = inUse ? now : (this.ready?.idleSince ?? this.#failed?.retryAt ?? -Infinity);
      const left = idleSince + this.owner.idleMs() - now;
      if (left > 0) this.#cancelIdleTimer = this.#expireAfter(left);
      else this.owner.onExpired();
    });
  }
}
