// Conditions on the fields of somebody else's JSON, each a dotted path and what may stand there.
import { matchesGlob } from './glob.ts';
import { isObject } from './json.ts';
import { RawJson } from './raw-json.ts';

type Wanted = string | number | boolean;
export type Conditions = Record<string, Wanted | Wanted[]>;

/** What is at a path such as `pull_request.labels.0.name`, if it is text, a number or a boolean. */
export function fieldText(value: unknown, path: string): string | undefined {
  const found = path.split('.').reduce(memberOf, value);
  if (found instanceof RawJson) return /^[-\d]/.test(found.text) ? found.text : undefined;
  return typeof found === 'object' || found === undefined ? undefined : String(found);
}

/** Text is a glob, and a list means any of its items. */
export function isWanted(text: string, wanted: Conditions[string]): boolean {
  return [wanted].flat().some((one) => matchesGlob(String(one), text));
}

function memberOf(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return /^\d+$/.test(key) ? value[Number(key)] : undefined;
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}
