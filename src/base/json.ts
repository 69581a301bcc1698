import { RawJson } from './raw-json.ts';

export type JsonObject = Record<string, unknown>;

const EMPTY = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  const isOther = value === null || Array.isArray(value) || value instanceof RawJson;
  return typeof value === 'object' && !isOther;
}

/** `value` if it is an object, else an empty one: for reading what another may have got wrong. */
export function objectOr(value: unknown): Readonly<JsonObject> {
  return isObject(value) ? value : EMPTY;
}

/** Undefined if the text is not JSON. Nothing checks that it is a `Value`. */
export function tryParseJson<Value = unknown>(
  text: string,
  parse: (text: string) => Value = JSON.parse,
): Value | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, old]) => [key, change(old, key)]));
}
