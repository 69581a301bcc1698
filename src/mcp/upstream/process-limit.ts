import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../base/clock.ts';
import { Failure } from './failure.ts';

const WAIT_MS = 10_000;
const POLL_MS = 50;

export interface ProcessHolder {
  /** Undefined while it is in use. */
  readonly idleSince: number | undefined;
  close(): Promise<void>;
}

/** Caps the number of server processes. At the cap, the one that has been idle longest makes way. */
export class ProcessLimit {
  readonly #holders = new Set<ProcessHolder>();

  constructor(
    private readonly max: () => number,
    private readonly clock: Clock,
  ) {}

  async acquire(holder: ProcessHolder, signal: AbortSignal): Promise<void> {
    const deadline = this.clock.now() + WAIT_MS;
    while (this.#holders.size >= this.max()) {
      const [idlest] = [...this.#holders]
        .filter(({ idleSince }) => idleSince !== undefined)
        .sort((a, b) => Number(a.idleSince) - Number(b.idleSince));
      if (!idlest && this.clock.now() >= deadline) {
        throw new Failure(
          `cannot start: all ${this.max()} processes that gateway.max_mcp_processes allows are busy`,
        );
      }
      await (idlest?.close() ?? sleep(POLL_MS));
      signal.throwIfAborted();
    }
    this.#holders.add(holder);
  }

  release(holder: ProcessHolder): void {
    this.#holders.delete(holder);
  }
}
