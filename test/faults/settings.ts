/** FAULTS=long runs the long forms, and FAULT_SEED picks other random choices. */
export const IS_LONG = process.env.FAULTS === 'long';
export const SEED = Number(process.env.FAULT_SEED ?? 1);
export const TIMEOUT_MS = IS_LONG ? 3_600_000 : 420_000;

/** Options for fast-check: `numRuns` cases, or twenty times as many. */
export function fuzzing(numRuns) {
  return { seed: SEED, numRuns: IS_LONG ? numRuns * 20 : numRuns };
}

/** Marsaglia's xorshift: the same seed gives the same choices. */
export function seededRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
  return {
    below,
    pick: (items) => items[below(items.length)],
    shuffled(items) {
      const left = [...items];
      return items.map(() => left.splice(below(left.length), 1)[0]);
    },
  };
}
