// The ways in which JSON and URLs spell a character. An escape of an escape only grows to the
// right (`/`, `%2F`, `%252F`; `"`, `\"`, `\\\"`), so any nesting and any mix of them is undone by
// taking one step again and again.

/** A code point, and where its spelling ends. */
export interface Reading {
  code: number;
  end: number;
}

/** The text ends inside what may be an escape. */
export const CUT_OFF = Symbol('cut off');

type Step = Reading | typeof CUT_OFF | undefined;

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
export function readingsAt(text: string, at: number): (Reading | typeof CUT_OFF)[] {
  const readings: (Reading | typeof CUT_OFF)[] = [];
  let step: Step = { code: text.charCodeAt(at), end: at + 1 };
  for (let backslashes = 0, steps = 0; step && steps <= MAX_STEPS; steps++) {
    if (step === CUT_OFF) return [...readings, step];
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
  if (end === text.length) return CUT_OFF;
  if (text[end] === 'u') return hexadecimal(text, end + 1, 4);
  const character = AFTER_BACKSLASH[text.charAt(end)];
  return character ? { code: character.charCodeAt(0), end: end + 1 } : undefined;
}

/** One character of UTF-8, from after its first percent sign. */
function percentEncoded(text: string, at: number): Step {
  const first = hexadecimal(text, at, 2);
  if (!first || first === CUT_OFF || first.code < 0x80) return first;

  const length = Math.clz32(~first.code << 24);
  if (length < 2 || length > 4) return undefined;
  let code = first.code & (0x7f >> length);
  let { end } = first;
  for (let count = 1; count < length; count++) {
    if (end === text.length) return CUT_OFF;
    if (text[end] !== '%') return undefined;
    let byte = hexadecimal(text, end + 1, 2);
    while (byte && byte !== CUT_OFF && byte.code === PERCENT) byte = hexadecimal(text, byte.end, 2);
    if (!byte || byte === CUT_OFF) return byte;
    if (byte.code >> 6 !== 0b10) return undefined;
    code = (code << 6) | (byte.code & 0x3f);
    end = byte.end;
  }
  return { code, end };
}

function hexadecimal(text: string, at: number, digits: number): Step {
  let code = 0;
  for (let index = at; index < at + digits; index++) {
    if (index === text.length) return CUT_OFF;
    const digit = '0123456789abcdefABCDEF'.indexOf(text.charAt(index));
    if (digit === -1) return undefined;
    code = code * 16 + (digit < 16 ? digit : digit - 6);
  }
  return { code, end: at + digits };
}

function isPowerOfTwo(count: number): boolean {
  return (count & (count - 1)) === 0;
}
