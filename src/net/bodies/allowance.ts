// The memory that request bodies may take together, whichever door they come in by.
//
// A body counts from the moment that it proves not to be small until its request has been dealt with.
// One for which there is no room is not read, so that TCP holds its sender back. It takes all that it
// may need at once, since bodies that each held a part could wait for one another for ever.
//
// Nobody can keep the others out. Small bodies never wait, a body that fits passes those that do not,
// a sender that is slow while others wait is refused, and an owner's waiting calls hold only a part.
import { formatBytes, KiB, MiB } from '../../base/bytes.ts';
import type { Clock } from '../../base/clock.ts';
import { GaryxError } from '../../protocol/errors.ts';

/** About what one read of a socket brings, and so what any connection can hold anyway. */
export const SMALL_BODY_BYTES = 64 * KiB;
/** The largest body of all, and room beside it. */
const TOTAL_BYTES = 80 * MiB;
/** An owner can pass this only with a single body. */
const OWNER_BYTES = 32 * MiB;
export const MAX_WAIT_MS = 120_000;
export const SLOWEST_PACE = { bytes: MiB, ms: 10_000 };

export interface Claim {
  /** The body's length, or the most that it can be. */
  bytes: number;
  /** Whose it is, if that one's requests can take long. */
  owner?: object;
  /** How much has come so far. */
  received(): number;
}

/** One body's part of the allowance. */
export interface Share {
  /** Resolves when the body may be read on. It never rejects. */
  granted: Promise<void>;
  /** Aborts, with the reason, when the body has waited too long or comes too slowly. */
  refused: AbortSignal;
  /** The whole body has come, and is this long. */
  settle(bytes: number): void;
  /** Must be called however the request ends. */
  release(): void;
}

export class Allowance {
  readonly #held = new Set<Claim>();
  /** Oldest first, each with what lets it in. */
  readonly #waiting = new Map<Claim, () => void>();

  constructor(private readonly clock: Clock) {}

  claim(asked: Claim): Share {
    const claim = { ...asked };
    const refusal = new AbortController();
    let cancelTimer = this.clock.after(MAX_WAIT_MS, () => refusal.abort(noRoom()));

    const watchPace = () => {
      const before = claim.received();
      cancelTimer = this.clock.after(SLOWEST_PACE.ms, () => {
        const isSlow = claim.received() - before < SLOWEST_PACE.bytes;
        if (isSlow && this.#waiting.size > 0) refusal.abort(tooSlow());
        else watchPace();
      });
    };
    const granted = new Promise<void>((resolve) => {
      this.#waiting.set(claim, () => {
        cancelTimer();
        watchPace();
        resolve();
      });
    });
    this.#admit();

    return {
      granted,
      refused: refusal.signal,
      settle: (bytes) => {
        cancelTimer();
        claim.bytes = bytes;
        this.#admit();
      },
      release: () => {
        cancelTimer();
        this.#waiting.delete(claim);
        this.#held.delete(claim);
        this.#admit();
      },
    };
  }

  #admit(): void {
    for (const [claim, letIn] of this.#waiting) {
      if (!this.#fits(claim)) continue;
      this.#waiting.delete(claim);
      this.#held.add(claim);
      letIn();
    }
  }

  #fits({ bytes, owner }: Claim): boolean {
    let total = 0;
    let owned = 0;
    for (const held of this.#held) {
      total += held.bytes;
      if (owner && held.owner === owner) owned += held.bytes;
    }
    return total + bytes <= TOTAL_BYTES && (owned === 0 || owned + bytes <= OWNER_BYTES);
  }
}

function noRoom(): GaryxError {
  return new GaryxError(
    'unavailable',
    `This request waited ${MAX_WAIT_MS / 1000} s for other large ones to end. Send it again later.`,
  );
}

function tooSlow(): GaryxError {
  const pace = `${formatBytes(SLOWEST_PACE.bytes)} in ${SLOWEST_PACE.ms / 1000} s`;
  return new GaryxError(
    'unavailable',
    `This request came at less than ${pace} while others waited. Send it again.`,
  );
}
