// Turns other clients' rules into ours. Theirs name a tool together with its server, and a later
// rule may make an exception to an earlier one. Ours are per server, and the strictest match wins.
// Where ours cannot say the same, they are stricter, and a note says so.
import { matchesGlob } from '../../base/glob.ts';
import { type JsonObject, objectOr } from '../../base/json.ts';
import { jsonAsText } from '../keys.ts';
import { withRules } from '../servers/spellings.ts';

export type Verdict = 'allow' | 'ask' | 'deny';

export interface Rule {
  /** A glob over the names of one server's tools. */
  tool: string;
  verdict: Verdict;
  /** It holds only for some arguments or modes, which we do not carry over. */
  conditional?: boolean;
}

export interface Limits {
  off?: boolean;
  /** A call must pass every list. Within a list, the last rule that matches decides. */
  lists?: Rule[][];
  notes?: string[];
}

const STRICTNESS: Verdict[] = ['allow', 'ask', 'deny'];

/** Rules for the tools that `pattern` matches once `prefix` stands before their names. */
export function rulesAfter(prefix: string, pattern: string, verdict: Verdict): Rule[] {
  const withEmptyStars = (rest: string): string[] =>
    rest.startsWith('*') ? [rest, ...withEmptyStars(rest.slice(1))] : [rest];
  let rests = [pattern];
  for (const character of prefix) {
    const next = rests.flatMap(withEmptyStars).flatMap((rest) => {
      if (rest.startsWith('*')) return [rest];
      return rest.startsWith(character) || rest.startsWith('?') ? [rest.slice(1)] : [];
    });
    rests = [...new Set(next)];
  }
  if (rests.includes('*')) return [{ tool: '*', verdict }];
  // We have no glob for a single character.
  return rests
    .filter((rest) => rest !== '')
    .map((rest) => ({ tool: rest.replaceAll('?', '*'), verdict, conditional: rest.includes('?') }));
}

/** A word that we do not know may well be a restriction, so it asks. */
export function verdictOf(word: unknown): Verdict {
  return word === 'allow' || word === 'deny' ? word : 'ask';
}

export function restricts(rules: Rule[]): boolean {
  return rules.some(({ verdict }) => verdict !== 'allow');
}

/** Adds the limits to an entry in our spelling. Returns what to tell the user. */
export function applyLimits(entry: JsonObject, { off, lists = [], notes = [] }: Limits): string[] {
  if (off) entry.enabled = false;
  const tightened = lists.flatMap((rules) => applyList(entry, rules));
  const stricter = `Stricter than there for ${[...new Set(tightened)].join(', ')}: a rule's exceptions and conditions are not carried over.`;
  return tightened.length > 0 ? [...notes, stricter] : notes;
}

/** Returns the globs that end up stricter than they were. */
function applyList(entry: JsonObject, list: Rule[]): string[] {
  const isOverridden = (rule: Rule, index: number) =>
    list.slice(index + 1).some((later) => !later.conditional && matchesGlob(later.tool, rule.tool));
  let rules = list.filter((rule, index) => !isOverridden(rule, index));

  // "Nothing, except these" is the one kind of exception that we have.
  const [first, ...rest] = rules;
  const exceptions = rest.filter(({ verdict, conditional }) => verdict !== 'deny' && !conditional);
  if (first?.tool === '*' && first.verdict === 'deny' && exceptions.length > 0) {
    entry.only_tools = intersect(
      entry.only_tools,
      exceptions.map(({ tool }) => tool),
    );
    rules = rest;
  }

  for (const { tool, verdict } of rules) {
    if (verdict !== 'allow') entry.tools = withRules(entry.tools, { [tool]: verdict });
  }
  const isStricter = (one: Rule, other: Rule) =>
    STRICTNESS.indexOf(one.verdict) > STRICTNESS.indexOf(other.verdict) &&
    (matchesGlob(one.tool, other.tool) || matchesGlob(other.tool, one.tool));
  return rules
    .filter(
      (rule, index) =>
        rule.conditional || rules.slice(0, index).some((one) => isStricter(one, rule)),
    )
    .map(({ tool }) => tool);
}

function intersect(known: unknown, globs: string[]): unknown {
  if (!Array.isArray(known)) return known ?? globs;
  const others = known.map(jsonAsText);
  const within = (inner: string[], outer: string[]) =>
    inner.filter((glob) => outer.some((wider) => matchesGlob(wider, glob)));
  return [...new Set([...within(globs, others), ...within(others, globs)])];
}

/** An entry's rules in words, or nothing if it has none. */
export function describeRules({ only_tools, tools }: Readonly<JsonObject>): string {
  const rules = Object.entries(objectOr(tools)).map(
    ([glob, rule]) => `${jsonAsText(rule)} ${glob}`,
  );
  const only = Array.isArray(only_tools) ? [`only ${only_tools.join(', ') || 'no tools'}`] : [];
  return [...only, ...rules].join('; ');
}

/** Clients that clean a tool's name write their rules with the cleaned one, which we cannot undo. */
export function cleanedNameNotes(rules: Rule[]): string[] {
  const isAffected = restricts(rules.filter(({ tool }) => tool.includes('_')));
  const note = 'If a tool has "." or "/" in its name where a rule has "_", correct the rule.';
  return isAffected ? [note] : [];
}
