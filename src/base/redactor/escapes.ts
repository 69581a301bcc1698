// The ways in which JSON and URLs spell a character. An escape of an escape only grows to the
// right (`/`, `%2F`, `%252F`; `"`, `\"`, `\\\"`), so any nesting and any mix of them is undone by
// taking one step again and again.

/** A code point, and where its spelling ends. */
export interface Reading {
  code: number;
  end: number;
  /** The text ends inside the escape, and `code` is the least that it can come to. */
  isCut?: true;
}

type Step = Reading | undefined;

export const BEYOND_ASCII = 0x80;

const BACKSLASH = 0x5c;
const PERCENT = 0x25;
const PLUS = 0x2b;
const SPACE = 0x20;

/** A quotation mark in JSON that is nested five deep has 31 backslashes. */
const MAX_STEPS = 32;

/** A percent sign follows a backslash where JSON was put into a URL. */
const AFTER_BACKSLASH: Record<string, string | undefined> = {
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  '"': '"',
  "'": "'",
  '/': '/',
  '\\': '\\',
  '%': '%',
};

export function mayBeginEscape(code: number): boolean {
  return code === BACKSLASH || code === PERCENT || code === PLUS;
}

/** Every character that the text at `at` may stand for, the plain one first. */
export function readingsAt(text: string, at: number): Reading[] {
  const readings: Reading[] = [];
  let step: Step = { code: text.charCodeAt(at), end: at + 1 };
  for (let backslashes = 0, steps = 0; step && steps <= MAX_STEPS; steps++) {
    if (step.isCut) return [...readings, step];
    // Each level doubles a backslash. Any other count has taken some from the next character.
    const isWhole = step.code !== BACKSLASH || isPowerOfTwo(++backslashes);
    if (isWhole) readings.push(step);
    step = unescapeOnce(text, step);
  }
  return readings;
}

function unescapeOnce(text: string, { code, end }: Reading): Step {
  if (code === PLUS) return { code: SPACE, end };
  if (code === PERCENT) return percentEncoded(text, end);
  if (code !== BACKSLASH) return undefined;
  if (end === text.length) return { code: 0, end, isCut: true };
  if (text[end] === 'u') return hexadecimal(text, end + 1, 4);
  const character = AFTER_BACKSLASH[text.charAt(end)];
  return character ? { code: character.charCodeAt(0), end: end + 1 } : undefined;
}

/** One character of UTF-8, from after its first percent sign. */
function percentEncoded(text: string, at: number): Step {
  const first = hexadecimal(text, at, 2);
  if (!first || first.isCut || first.code < BEYOND_ASCII) return first;

  const length = Math.clz32(~first.code << 24);
  if (length < 2 || length > 4) return undefined;
  let code = first.code & (0x7f >> length);
  let { end } = first;
  const cut = { code: BEYOND_ASCII, end: text.length, isCut: true } as const;
  for (let count = 1; count < length; count++) {
    if (end === text.length) return cut;
    if (text[end] !== '%') return undefined;
    let byte = hexadecimal(text, end + 1, 2);
    while (byte?.code === PERCENT) byte = hexadecimal(text, byte.end, 2);
    if (byte?.isCut) return cut;
    if (!byte || byte.code >> 6 !== 0b10) return undefined;
    code = (code << 6) | (byte.code & 0x3f);
    end = byte.end;
  }
  return { code, end };
}

function hexadecimal(text: string, at: number, digits: number): Step {
  let code = 0;
  const end = at + digits;
  for (let index = at; index < end; index++) {
    if (index === text.length) return { code: code * 16 ** (end - index), end: index, isCut: true };
    const digit = '0123456789abcdefABCDEF'.indexOf(text.charAt(index));
    if (digit === -1) return undefined;
    code = code * 16 + (digit < 16 ? digit : digit - 6);
  }
  return { code, end };
}

function isPowerOfTwo(count: number): boolean {
  return (count & (count - 1)) === 0;
}
