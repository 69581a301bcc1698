// What a search takes for the same word. The store finds by it, and the console marks by it.

/** The accents of Latin, Greek and Cyrillic. The marks of other scripts make other letters. */
const ACCENTS = /[\u0300-\u036f]/g;
const TERM = /["“„«]([^"“”»]+)["“”»]|['‘](\S+)['’](?!\S)|(\S+)/g;

/** Without case and accents. The databases' own folding agrees for ASCII alone. */
export function fold(text: string): string {
  return text.toLowerCase().normalize('NFD').replace(ACCENTS, '').normalize().replaceAll('\0', ' ');
}

/** A query's words, folded. Those in quotes count as one. */
export function termsOf(query: string): string[] {
  const terms = [...fold(query).matchAll(TERM)].map(
    ([, phrase, quoted, word]) => phrase ?? quoted ?? word,
  );
  return terms.map((term = '') => term.trim()).filter(Boolean);
}

/** Where the terms stand in `text` as it was written, in order. */
export function* placesOf(text: string, terms: string[]): Generator<[from: number, to: number]> {
  if (terms.length === 0) return;
  const pattern = new RegExp(terms.map((term) => term.replace(/\W/g, '\\$&')).join('|'), 'g');
  let offset = 0;
  let foldedOffset = 0;
  // Folding may shorten the text, so each step covers what is still missing.
  const advanceTo = (target: number) => {
    while (foldedOffset < target && offset < text.length) {
      const step = text.slice(offset, offset + target - foldedOffset);
      offset += step.length;
      foldedOffset += fold(step).length;
    }
    while (offset < text.length && !fold(text.charAt(offset))) offset++;
    return offset;
  };
  for (const { index, 0: found } of fold(text).matchAll(pattern)) {
    yield [advanceTo(index), advanceTo(index + found.length)];
  }
}
