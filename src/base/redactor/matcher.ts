// Finds any of a set of strings, in any spelling, in one pass.
//
// The strings are kept sorted, so those that begin alike are a range, which each character of the
// text narrows. An escape may be meant as one or not, so every reading of it is followed. Few places
// are worth that walk, and the sieve finds those.
import { BEYOND_ASCII, mayBeginEscape, readingsAt } from './escapes.ts';
import { Sieve } from './sieve.ts';

export interface Match {
  start: number;
  /** Equal to `start` if there is only the beginning of a match. */
  end: number;
  /** The text ends before the matter is settled. */
  isOpen: boolean;
}

/** Whether a string that was found counts where it stands. */
export type Counts = (found: string, start: number, end: number) => boolean;

/** The strings from `low` up to `high` begin with the `depth` units that were read before `at`. */
interface Path {
  at: number;
  depth: number;
  low: number;
  high: number;
}

const WIDE = /[\x7f-\uffff]/;

const always = () => true;

export class Matcher {
  readonly #sorted: string[] = [];
  #sieve: Sieve | undefined;

  add(wanted: string): void {
    if (this.#sorted.includes(wanted)) return;
    this.#sorted.push(wanted);
    this.#sorted.sort();
    this.#sieve = undefined;
  }

  /**
   * The first match at or after `from`, whole or begun, at its longest. If none begins before `until`,
   * it gives what is there, even if that is empty.
   */
  next(
    text: string,
    from: number,
    counts: Counts = always,
    until = text.length,
  ): Match | undefined {
    if (this.#sorted.length === 0) return undefined;
    for (let start = from; ; start++) {
      if (!this.#sieve || this.#sieve.isFull) this.#sieve = this.#newSieve();
      start = this.#sieve.next(text, start, Math.min(until, text.length));
      if (start >= text.length) return undefined;
      const match = this.#walk(text, start, counts);
      if (match.end > start || match.isOpen || start >= until) return match;
    }
  }

  #newSieve(): Sieve {
    return new Sieve(
      (piece) => {
        const { end, isOpen } = this.#walk(piece, 0, always);
        if (end > 0) return 'match';
        return isOpen ? 'beginning' : 'nothing';
      },
      {
        begins: this.#sorted.some((wanted) => WIDE.test(wanted.charAt(0))),
        occurs: this.#sorted.some((wanted) => WIDE.test(wanted)),
      },
    );
  }

  #walk(text: string, start: number, counts: Counts): Match {
    const match = { start, end: start, isOpen: false };
    const paths: Path[] = [{ at: start, depth: 0, low: 0, high: this.#sorted.length }];
    // Readings of a row of backslashes meet again, and would otherwise multiply.
    let forks: Set<string> | undefined;

    for (let path = paths.pop(); path; path = paths.pop()) {
      if (!this.#followPlain(text, path, match, counts)) continue;
      const { depth, low, high } = path;
      for (const reading of readingsAt(text, path.at)) {
        if (reading.isCut) {
          // Escaped text in another script would otherwise fill the sieve with beginnings.
          const highest = this.#sorted[high - 1]?.charCodeAt(depth) ?? 0;
          match.isOpen ||= reading.code < BEYOND_ASCII || highest >= BEYOND_ASCII;
          continue;
        }
        const fork = { at: reading.end, depth, low, high };
        if (!this.#narrow(fork, reading.code)) continue;
        const key = `${fork.at} ${fork.depth} ${fork.low}`;
        forks ??= new Set();
        if (!forks.has(key)) paths.push(fork);
        forks.add(key);
      }
    }
    return match;
  }

  /** Reads on, and notes what it finds in `match`. True if it has stopped at an escape. */
  #followPlain(text: string, path: Path, match: Match, counts: Counts): boolean {
    for (; ; path.at++) {
      const shortest = this.#sorted[path.low];
      const isLonger = shortest?.length === path.depth && path.at > match.end;
      if (isLonger && counts(shortest, match.start, path.at)) match.end = path.at;
      if (path.at === text.length) {
        match.isOpen = true;
        return false;
      }
      const code = text.charCodeAt(path.at);
      if (mayBeginEscape(code)) return true;
      if (!this.#narrow(path, code)) return false;
    }
  }

  /** Keeps the strings that go on with this code point. False if none does. */
  #narrow(path: Path, code: number): boolean {
    if (code > 0xffff) {
      return (
        this.#narrow(path, 0xd7c0 + (code >> 10)) && this.#narrow(path, 0xdc00 + (code & 1023))
      );
    }
    path.low = this.#firstFrom(path, code);
    if (this.#sorted[path.low]?.charCodeAt(path.depth) !== code) return false;
    path.high = this.#firstFrom(path, code + 1);
    path.depth++;
    return path.low < path.high;
  }

  /** The first string of the range whose next unit is `code` or above. */
  #firstFrom({ low, high, depth }: Path, code: number): number {
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#sorted[middle]?.charCodeAt(depth) ?? 0) >= code) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
