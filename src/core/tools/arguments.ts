// Reads a call for the rules. The server will read the same text with a parser of its own, so
// whatever two parsers could take differently cannot be judged, and counts on the strict side.

import { posix } from 'node:path';
import { matchesGlob } from '../../base/glob.ts';
import { parseAll, parseJson, RawJson } from '../../base/raw-json.ts';
import type { Conditions, Wanted } from '../../protocol/conditions.ts';
import { fieldAt, textOf } from '../../protocol/json/fields.ts';
import type { Rule } from '../../protocol/rules.ts';

const CLIMBS = /(^|[/\\]|%2f|%5c)(\.|%2e){2}($|[/\\]|%2f|%5c)/i;

/** Whether a condition is met, or else why that cannot be said. */
type Finding = boolean | string;

/** Its function gives undefined for a rule that does not hold, and else what could not be judged. */
export function argumentReader(args: RawJson) {
  const repeated = new Set<string>();
  let parsed: unknown;

  const check = (path: string, wanted: Conditions[string], isStrictIfMet: boolean): Finding => {
    parsed ??= parseJson(args.text, parseAll, (key) => repeated.add(key));
    const field = fieldAt(parsed, path);
    const text = textOf(field);
    if (path.split('.').some((key) => repeated.has(key))) return `${path} is given twice`;
    if (field === undefined || field === null) return `${path} is missing, null or ambiguous`;
    if (text === undefined) return `${path} is a list or an object`;
    if (CLIMBS.test(text)) return `${path} is a path with ".."`;

    const findings = [wanted].flat().map((one) => compare(field, text, one, isStrictIfMet));
    if (findings.includes(true)) return true;
    return findings.includes(undefined) ? `${path} is of another type than the rule's` : false;
  };

  return ({ when = {}, unless = {} }: Rule): string[] | undefined => {
    const required = Object.entries(when).map(([path, wanted]) => check(path, wanted, true));
    const excusing = Object.entries(unless).map(([path, wanted]) => check(path, wanted, false));
    const isExcused = excusing.length > 0 && excusing.every((finding) => finding === true);
    if (isExcused || required.includes(false)) return undefined;
    return [...required, ...excusing]
      .filter((finding) => typeof finding === 'string')
      .map((doubt) => `The argument ${doubt}, which counts on the strict side.`);
  };
}

/** Undefined if the types differ: a server may well take "yes" or 1 for true. */
function compare(field: unknown, text: string, wanted: Wanted, isStrictIfMet: boolean) {
  if (typeof wanted === 'string') {
    // `/etc/*` must also catch `//etc/passwd`, but no such reading may excuse a call.
    const readings = isStrictIfMet && text.includes('/') ? [text, posix.normalize(text)] : [text];
    return readings.some((reading) => matchesGlob(wanted, reading));
  }
  const value = field instanceof RawJson ? Number(text) : field;
  return typeof value === typeof wanted ? value === wanted : undefined;
}
