// Skips the text in which no match can begin, at one table look-up a character.
//
// It is an Aho-Corasick automaton: its state is the longest ending of the text so far that may be
// the beginning of a match. Spellings are without number, so the states cannot be listed ahead.
// Each step is worked out the first time that a text takes it, and remembered.

/** What a piece of text is, taken from its first character. */
export type Judge = (piece: string) => 'match' | 'beginning' | 'nothing';

/** Characters beyond ASCII share the last column. */
const COLUMNS = 128;
const WIDE = COLUMNS - 1;
const MAX_STATES = 16_384;
/** Longer than any one escape. A beginning of this length is worth a closer look. */
const LONGEST_STATE = 40;

/** In the table, 0 is a step that has not been taken yet. */
const LOOK_CLOSER = 1;
const START = 2;

export class Sieve {
  readonly #steps = new Uint16Array(MAX_STATES * COLUMNS);
  readonly #endings = ['', '', ''];
  readonly #states = new Map([['', START]]);

  constructor(
    private readonly judge: Judge,
    /** Whether what is sought has characters beyond ASCII: at its start, or at all. */
    private readonly wide: { begins: boolean; occurs: boolean },
  ) {}

  get isFull(): boolean {
    return this.#endings.length === MAX_STATES;
  }

  /** The first place from `from` on where a match may begin, or else `until`. */
  next(text: string, from: number, until: number): number {
    const steps = this.#steps;
    let state = START;
    let at = from;
    for (; at < until; at++) {
      const column = Math.min(text.charCodeAt(at), WIDE);
      const step = steps[state * COLUMNS + column] || this.#learn(state, column);
      if (step === LOOK_CLOSER) break;
      state = step;
    }
    return at - this.#endingOf(state).length;
  }

  #endingOf(state: number): string {
    return this.#endings[state] ?? '';
  }

  #learn(state: number, column: number): number {
    const ending = this.#endingOf(state);
    const mayBeWide = ending ? this.wide.occurs : this.wide.begins;
    const wideStep = mayBeWide ? LOOK_CLOSER : START;
    const step =
      column === WIDE ? wideStep : this.#stateAfter(ending + String.fromCharCode(column));
    this.#steps[state * COLUMNS + column] = step;
    return step;
  }

  #stateAfter(piece: string): number {
    let longest = '';
    for (let start = piece.length - 1; start >= 0; start--) {
      const verdict = this.judge(piece.slice(start));
      if (verdict === 'match') return LOOK_CLOSER;
      if (verdict === 'beginning') longest = piece.slice(start);
    }
    const known = this.#states.get(longest);
    if (known) return known;
    if (longest.length === LONGEST_STATE || this.isFull) return LOOK_CLOSER;
    this.#states.set(longest, this.#endings.length);
    return this.#endings.push(longest) - 1;
  }
}
