import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../base/clock.ts';
import { Failure } from './failure.ts';

const WAIT_MS = 10_000;
const POLL_MS = 50;

/** Who would miss a process: a run that is under way, a thread between runs, or only watches. */
export type Claim = 'run' | 'thread' | 'polls';

export interface ProcessHolder {
  readonly claim: Claim;
  /** Undefined while it is in use. */
  readonly idleSince: number | undefined;
  close(): Promise<void>;
}

/** Caps the number of server processes, and chooses which makes way at the cap. */
export class ProcessLimit {
  readonly #holders = new Set<ProcessHolder>();

  constructor(
    private readonly max: () => number,
    private readonly clock: Clock,
  ) {}

  async acquire(holder: ProcessHolder, signal: AbortSignal): Promise<void> {
    const deadline = this.clock.now() + WAIT_MS;
    while (this.#holders.size >= this.max()) {
      const yielding = this.#yieldingTo(holder.claim);
      if (!yielding && this.clock.now() >= deadline) throw new NoRoom(this.max());
      await (yielding?.close() ?? sleep(POLL_MS));
      signal.throwIfAborted();
    }
    this.#holders.add(holder);
  }

  release(holder: ProcessHolder): void {
    this.#holders.delete(holder);
  }

  #yieldingTo(newcomer: Claim): ProcessHolder | undefined {
    const holders = [...this.#holders];
    const idle = (claim: Claim) =>
      holders
        .filter((holder) => holder.idleSince !== undefined && holder.claim === claim)
        .sort((a, b) => Number(a.idleSince) - Number(b.idleSince));
    // Watches take turns, so the one that has just polled is needed last. Ending the idlest would
    // always end the one that is needed next, and restart them all in every round.
    const spare = idle('polls').at(-1) ?? idle('thread')[0];
    if (spare || newcomer === 'polls') return spare;
    return holders.find(({ claim }) => claim === 'polls') ?? idle('run')[0];
  }
}

/** It is the gateway's limit, and says nothing of the server. */
export class NoRoom extends Failure {
  constructor(max: number) {
    super(`cannot start: all ${max} processes that gateway.max_mcp_processes allows are busy`);
  }
}
