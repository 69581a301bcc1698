import { formatBytes, MiB } from '../base/bytes.ts';
import type { ActiveTurn } from './active-turn.ts';

const MAX_LENGTH = 64 * MiB;

/** What an adapter keeps of each tool call that a CLI has begun, and not yet ended. */
export class OpenCalls<Call> {
  readonly #calls = new Map<string, { call: Call; length: number }>();
  #length = 0;

  constructor(private readonly turn: ActiveTurn) {}

  get(id: string): Call | undefined {
    return this.#calls.get(id)?.call;
  }

  /** Fails the turn if they would hold too much together. */
  set(id: string, call: Call): void {
    this.delete(id);
    const { length } = JSON.stringify(call);
    if (this.#length + length > MAX_LENGTH) {
      const cause = `Its unfinished tool calls passed the limit of ${formatBytes(MAX_LENGTH)}.`;
      this.turn.giveUp({ kind: 'agent_error', cause });
      return;
    }
    this.#calls.set(id, { call, length });
    this.#length += length;
  }

  delete(id: string): void {
    this.#length -= this.#calls.get(id)?.length ?? 0;
    this.#calls.delete(id);
  }
}
