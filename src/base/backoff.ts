const LONGEST_MS = 60_000;

/** The pause after that many failures in a row: `firstMs` after one, doubling up to a minute. */
export function backoffMs(failures: number, firstMs = 1000): number {
  return Math.min(firstMs * 2 ** (failures - 1), LONGEST_MS);
}
