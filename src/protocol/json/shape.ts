// A limit in bytes does not bound JSON: parsed, `{},` takes twenty times its size, and deep nesting
// overflows the stack of whatever walks it.
import { GaryxError } from '../errors.ts';

const MAX_DEPTH = 512;

/** Throws if `text`, which need not be valid, has too many values or nests too deep. */
export function checkJsonShape(text: string, maxValues: number): void {
  if (text.length <= 2 * MAX_DEPTH) return;
  let values = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{' || character === ',') {
      if (character !== ',' && ++depth > MAX_DEPTH) throw overLimit(`${MAX_DEPTH} levels`);
      if (++values > maxValues) throw overLimit(`${maxValues.toLocaleString('en')} values`);
    }
  }
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function overLimit(limit: string): GaryxError {
  return new GaryxError('too_large', `The JSON is over the limit of ${limit}. Send less at once.`);
}
