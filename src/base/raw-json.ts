// JSON that is not ours to change. JSON.parse rounds a 64-bit id, reorders keys that look like
// numbers and drops one of two with the same name, and JSON.stringify then fails on deep nesting.
// So what we only carry stays text, inside values that are otherwise ordinary.
import { endOfMark, endOfSpace, endOfString, endOfValue, unexpected } from './json-scan.ts';

/** Deeper parts stay text, so that whatever walks a parsed value has stack enough. */
const MAX_DEPTH = 512;
/** Deeper parts are not indented further, which would take the square of their size. */
const MAX_INDENTS = 32;

/** While a value is written, each of its raw parts is this string, which no text can guess. */
let placeholder: string | undefined;
let rawParts: RawJson[] | undefined;

/** One valid JSON value, as it was written. `stringifyJson` writes it out the same. */
export class RawJson {
  constructor(readonly text: string) {}

  static of(value: unknown): RawJson {
    return value instanceof RawJson ? value : new RawJson(stringifyJson(value));
  }

  /** JSON.stringify cannot write text as it is, so on its own it gets the nearest value. */
  toJSON(): unknown {
    if (!rawParts) return JSON.parse(this.text);
    rawParts.push(this);
    return placeholder;
  }

  toString(): string {
    return this.text;
  }
}

/** What JSON.parse makes of a raw value, for reading and not for passing on. */
export function nearestValue(value: unknown): unknown {
  return value instanceof RawJson ? JSON.parse(value.text) : value;
}

/** Says of each member of an object whether to keep it as text, or how to read on inside it. */
export type Plan = (key: string, firstCharacter: string) => Plan | 'raw';

export const parseAll: Plan = () => parseAll;

/**
 * JSON.parse, except that what `plan` keeps, and any number that JavaScript would write another
 * way, is a `RawJson`. Of two members with one name the last counts, and `onRepeat` hears of it.
 */
export function parseJson(
  text: string,
  plan = parseAll,
  onRepeat?: (key: string) => void,
): unknown {
  let at = endOfSpace(text, 0);

  const take = (end: number) => {
    const token = text.slice(at, end);
    at = end;
    return token;
  };

  /** Steps to the next member or item, or else out of the container. */
  const hasNext = (closer: string, isFirst: boolean) => {
    at = endOfSpace(text, isFirst ? at + 1 : at);
    const isEnd = text[at] === closer;
    if (isEnd) at++;
    else if (!isFirst) at = endOfMark(text, at, ',');
    return !isEnd;
  };

  const readObject = (plan: Plan, depth: number) => {
    const object: Record<string, unknown> = {};
    for (let isFirst = true; hasNext('}', isFirst); isFirst = false) {
      const key = stringOf(take(endOfString(text, at)));
      at = endOfMark(text, at, ':');
      if (onRepeat && Object.hasOwn(object, key)) onRepeat(key);
      const value = read(plan(key, text.charAt(at)), depth);
      // Assigning to this one name would set the prototype.
      if (key !== '__proto__') object[key] = value;
      else Object.defineProperty(object, key, { value, enumerable: true, configurable: true });
    }
    return object;
  };

  const readArray = (plan: Plan, depth: number) => {
    const items: unknown[] = [];
    while (hasNext(']', items.length === 0)) items.push(read(plan, depth));
    return items;
  };

  const read = (plan: Plan | 'raw', depth: number): unknown => {
    if (plan === 'raw' || depth > MAX_DEPTH) return new RawJson(take(endOfValue(text, at)));
    if (text[at] === '{') return readObject(plan, depth + 1);
    if (text[at] === '[') return readArray(plan, depth + 1);
    if (text[at] === '"') return stringOf(take(endOfString(text, at)));
    const token = take(endOfValue(text, at));
    const value: unknown = JSON.parse(token);
    return String(value) === token ? value : new RawJson(token);
  };

  const value = read(plan, 0);
  at = endOfSpace(text, at);
  if (at < text.length) throw unexpected(text, at);
  return value;
}

/** JSON.stringify, with each `RawJson` as `spell` writes it: by default, as it was written. */
export function stringifyJson(value: unknown, spell = (raw: RawJson) => raw.text): string {
  if (value instanceof RawJson) return spell(value);
  const parts: RawJson[] = [];
  placeholder ??= `raw-${crypto.getRandomValues(new BigUint64Array(2)).join('')}`;
  rawParts = parts;
  let text: string;
  try {
    text = JSON.stringify(value);
  } finally {
    rawParts = undefined;
  }
  if (parts.length === 0) return text;
  const between = text.split(`"${placeholder}"`);
  return parts.reduce((sum, raw, index) => sum + spell(raw) + between[index + 1], between[0] ?? '');
}

/** For where a line ends a message. Outside its strings, a line break in JSON is only a space. */
export function stringifyLine(value: unknown): string {
  return stringifyJson(value, spellOnOneLine);
}

export function spellOnOneLine({ text }: RawJson): string {
  return text.includes('\n') || text.includes('\r') ? text.replace(/[\r\n]/g, ' ') : text;
}

/** For people: evenly spaced, with no needless escapes, and with every digit and key. */
export function formatJson(value: unknown, indent = 0): string {
  const text = stringifyJson(value);
  let shown = '';
  let depth = 0;
  let previous = '';
  for (let at = endOfSpace(text, 0); at < text.length; ) {
    const first = text.charAt(at);
    const end = '{}[]:,'.includes(first) ? at + 1 : endOfValue(text, at);
    const token = text.slice(at, end);
    const closes = first === '}' || first === ']';
    const hasOpened = previous === '{' || previous === '[';
    if (closes) depth--;
    if (indent > 0 && (closes !== hasOpened || previous === ',')) {
      shown += `\n${' '.repeat(indent * Math.min(depth, MAX_INDENTS))}`;
    }
    if (first === '{' || first === '[') depth++;
    shown += first === '"' ? JSON.stringify(stringOf(token)) : token;
    if (first === ':' && indent > 0) shown += ' ';
    previous = first;
    at = endOfSpace(text, end);
  }
  return shown;
}

function stringOf(token: string): string {
  return token.includes('\\') ? JSON.parse(token) : token.slice(1, -1);
}
