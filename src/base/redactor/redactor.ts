// Hides known secrets. docs/security.md lists the places where that is done.
import { isObject } from '../json.ts';
import { endOfString } from '../json-scan.ts';
import { RawJson } from '../raw-json.ts';
import { FOREIGN, FREE_TEXT } from './free-text.ts';
import { HIDDEN_FROM_AGENT, REDACTED } from './markers.ts';
import { type Counts, Matcher } from './matcher.ts';
import { isOrdinaryWord, LEAD_LENGTH, standsAsCredential } from './words.ts';

/** Shorter values turn up in ordinary text, where replacing them would do more harm than good. */
export const SHORTEST_SECRET = 8;

/** As much as can be searched without holding up other work. */
export const STEP_LENGTH = 2_000_000;

interface Span {
  start: number;
  end: number;
}

/** It never forgets a secret: a replaced key may still be valid. */
export class Redactor {
  readonly #matcher = new Matcher();
  readonly #words = new Set<string>();

  /** A word is hidden only where it stands as a credential. */
  add(secret: string, isWord = isOrdinaryWord(secret)): void {
    if (secret.length < SHORTEST_SECRET) return;
    this.#matcher.add(secret);
    if (isWord) this.#words.add(secret);
  }

  text(text: string, marker = REDACTED): string {
    return this.#text(text, '', marker);
  }

  /** For the gateway's own shapes, to be stored or shown: only their free text is touched. */
  record<Value>(value: Value, marker = REDACTED): Value {
    const hide = (item: unknown, key: string): unknown => {
      if (FOREIGN.has(key) || item instanceof RawJson) return this.json(item, marker);
      if (typeof item === 'string') return FREE_TEXT.has(key) ? this.text(item, marker) : item;
      if (Array.isArray(item)) return mapItems(item, (one) => hide(one, key));
      return mapMembers(item, hide);
    };
    return hide(value, '') as Value;
  }

  /** For a text or a payload that an agent will read, and may write back. */
  forAgent<Value>(value: Value): Value {
    return this.json(value, HIDDEN_FROM_AGENT);
  }

  /** For JSON of somebody else's shape, all of which is data. A clean part is not copied. */
  json<Value>(value: Value, marker = REDACTED): Value {
    const hide = (item: unknown, lead: string): unknown => {
      if (typeof item === 'string') return this.#text(item, lead, marker);
      if (item instanceof RawJson) {
        const text = this.jsonText(item.text, marker);
        return text === item.text ? item : new RawJson(text);
      }
      if (Array.isArray(item)) {
        const leadOf = (previous: unknown) => (typeof previous === 'string' ? `${previous},` : '');
        return mapItems(item, (one, index) => hide(one, leadOf(item[index - 1])));
      }
      const hideKey = (key: string) => this.text(key, marker);
      return mapMembers(item, (one, key) => hide(one, `${key}:`), hideKey);
    };
    return hide(value, '') as Value;
  }

  /** Rewrites the strings of valid JSON that hold a secret, and leaves every other byte. */
  jsonText(json: string, marker = REDACTED): string {
    const steps = this.jsonTextInSteps(json, marker);
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  }

  /** The same, with a pause after every `stepLength` characters. */
  *jsonTextInSteps(
    json: string,
    marker: string,
    stepLength = STEP_LENGTH,
  ): Generator<void, string> {
    const counts = this.#countsIn(json, '');
    let clean = '';
    let copied = 0;
    let passed = 0;
    for (let from = 0, until = stepLength; ; ) {
      if (from >= until) {
        until = from + stepLength;
        yield;
      }
      const match = this.#matcher.next(json, from, counts, until);
      if (!match) return clean + json.slice(copied);
      from = match.start + 1;
      if (match.end === match.start) continue;

      let start = json.indexOf('"', passed);
      while (start !== -1 && start < match.start) {
        passed = endOfString(json, start);
        if (passed > match.start) break;
        start = json.indexOf('"', passed);
      }
      if (start === -1) return clean + json.slice(copied);
      if (start >= match.start) {
        from = start + 1;
        continue;
      }

      // The string is read as JSON, since what looked like a secret may begin inside an escape.
      const text: string = JSON.parse(json.slice(start, passed));
      const lead = json.slice(Math.max(0, start - LEAD_LENGTH), start + 1);
      const hidden = this.#text(text, lead, marker);
      from = passed;
      if (hidden === text) continue;
      clean += json.slice(copied, start) + JSON.stringify(hidden);
      copied = passed;
    }
  }

  /** For text that comes in pieces, or is cut: holds back an ending that may begin a secret. */
  stream(): (piece: string) => string {
    let lead = '';
    let held = '';
    return (piece) => {
      const text = held + piece;
      const { spans, settled } = this.#find(text, lead);
      const ready = text.slice(0, settled);
      held = text.slice(settled);
      lead = (lead + ready).slice(-LEAD_LENGTH);
      const whole = spans.filter(({ end }) => end <= settled);
      return replace(ready, whole, REDACTED);
    };
  }

  #text(text: string, lead: string, marker: string): string {
    if (text.length < SHORTEST_SECRET) return text;
    return replace(text, this.#find(text, lead).spans, marker);
  }

  /** Secrets that overlap make one span. No text to come can change those before `settled`. */
  #find(text: string, lead: string): { spans: Span[]; settled: number } {
    const counts = this.#countsIn(text, lead);
    const spans: Span[] = [];
    let settled = text.length;
    for (let from = 0; ; ) {
      const match = this.#matcher.next(text, from, counts);
      if (!match) return { spans, settled };
      const { start, end, isOpen } = match;
      const last = spans.at(-1);
      const overlapped = last && start < last.end ? last : undefined;
      if (overlapped) overlapped.end = Math.max(overlapped.end, end);
      else if (end > start) spans.push({ start, end });
      if (isOpen) settled = Math.min(settled, overlapped?.start ?? start);
      from = start + 1;
    }
  }

  #countsIn(text: string, lead: string): Counts {
    return (secret, start, end) =>
      !this.#words.has(secret) || standsAsCredential(text, start, end, lead);
  }
}

function replace(text: string, spans: Span[], marker: string): string {
  let clean = '';
  let copied = 0;
  for (const { start, end } of spans) {
    clean += text.slice(copied, start) + marker;
    copied = end;
  }
  return clean + text.slice(copied);
}

function mapItems(items: unknown[], change: (item: unknown, index: number) => unknown): unknown[] {
  const changed = items.map(change);
  return changed.every((item, index) => item === items[index]) ? items : changed;
}

/** Anything but an object is left as it is, and so is an object in which nothing changes. */
function mapMembers(
  value: unknown,
  change: (item: unknown, key: string) => unknown,
  rename = (key: string) => key,
) {
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  const items = Object.values(value);
  const changed = mapItems(items, (item, index) => change(item, keys[index] ?? ''));
  if (changed === items && keys.every((key) => rename(key) === key)) return value;
  return Object.fromEntries(keys.map((key, index) => [rename(key), changed[index]]));
}
