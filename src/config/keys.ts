import { closest, distance } from 'fastest-levenshtein';
import { isObject } from '../base/json.ts';
import { GaryxError } from '../protocol/errors.ts';

export type KeyPath = readonly (string | number)[];

/** Null and the empty string are how many programs write "not set". */
export function isUnset(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

/** Any JSON value as text. `String` throws for an object without a prototype. */
export function jsonAsText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** A record without a prototype, in which a name such as `constructor` finds nothing. */
export function dictionary<Value>(entries: Iterable<readonly [string, Value]> = []) {
  const record: Record<string, Value> = Object.create(null);
  for (const [key, value] of entries) record[key] = value;
  return record;
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

/** A copy of a JSON value with every string passed through `change`. */
export function mapStrings(
  value: unknown,
  change: (text: string, path: KeyPath) => string,
  path: KeyPath = [],
): unknown {
  if (typeof value === 'string') return change(value, path);
  const descend = (item: unknown, key: string | number) => mapStrings(item, change, [...path, key]);
  if (Array.isArray(value)) return value.map(descend);
  if (!isObject(value)) return value;
  return dictionary(Object.entries(value).map(([key, item]) => [key, descend(item, key)]));
}

/** Such as `mcp_servers.wiki.args[0]` or `agents."my.agent"`. */
export function formatKey(path: KeyPath): string {
  const parts = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return `.${/^[^\s."[\]]+$/.test(key) ? key : JSON.stringify(key)}`;
  });
  return parts.join('').slice(1);
}

export function parseKey(key: string): KeyPath {
  const dotted = `.${key}`;
  const parts = [...dotted.matchAll(/\.(?:"([^"]+)"|([^."[\]]+))|\[(\d+)\]/gy)];
  if (parts.map(([part]) => part).join('') !== dotted) {
    const examples = 'gateway.port, mcp_servers.wiki.args[0] or agents."my.agent".model';
    throw new GaryxError('invalid_request', `"${key}" is not a key. Keys look like ${examples}.`);
  }
  return parts.map(([, quoted, bare, index]) => quoted ?? bare ?? Number(index));
}

/** ` Did you mean "port"?`, or nothing if no candidate is near. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const typed = word
    .normalize('NFKC')
    .replace(/(?<=[a-z])(?=[A-Z])|-/g, '_')
    .toLowerCase();
  const nearest = closest(typed, candidates);
  const meant =
    distance(typed, nearest) <= Math.max(2, typed.length / 4)
      ? nearest
      : candidates.find((name) => name.startsWith(`${typed}_`) || name.endsWith(`_${typed}`));
  return meant ? ` Did you mean "${meant}"?` : '';
}
