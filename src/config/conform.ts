// Takes values as people write them to what a schema describes, noting all that is wrong on the
// way. No message quotes a value, which may be a secret.
import * as z from 'zod';
import { isObject } from '../base/json.ts';
import { didYouMean, formatKey, isUnset, type KeyPath } from './keys.ts';
import { expand, type Scope } from './variables.ts';

export interface Finding {
  /**
   * `invalid` and `unknown` are faults of the text. `unset` depends on the environment, and
   * `unsupported` is right for another program.
   */
  kind: 'invalid' | 'unknown' | 'unset' | 'unsupported';
  path: KeyPath;
  message: string;
}

export function sentence({ path, message }: Finding): string {
  return `${formatKey(path)}: ${message}`;
}

interface Context {
  findings: Finding[];
  scopeAt(path: KeyPath): Scope;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text in double quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, such as ["a", "b"]',
  object: 'an object in { }',
  record: 'an object in { }',
};

/** The parsed value, or undefined if it cannot be had. Either way there may be findings. */
export function conform<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  path: KeyPath,
  context: Context,
): z.output<Schema> | undefined {
  // A config is read too seldom to repay compiling a parser for each of its objects.
  const options = { error: explain, jitless: true };
  const result = schema.safeParse(prepare(schema, value, path, context), options);
  for (const issue of result.error?.issues.flatMap(withinUnion) ?? []) {
    const at = [...path, ...issue.path.map((key) => (typeof key === 'symbol' ? '' : key))];
    const isKnown = context.findings.some((known) => formatKey(known.path) === formatKey(at));
    const message = /[.?]$/.test(issue.message) ? issue.message : `${issue.message}.`;
    if (!isKnown) context.findings.push({ kind: 'invalid', path: at, message });
  }
  return result.data;
}

/** Where a key takes several forms, its faults are those of the form that was meant. */
function withinUnion(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  const options = issue.code === 'invalid_union' ? issue.errors.flat() : [];
  const inner = options.filter(({ path }) => path.length > 0);
  if (inner.length === 0) {
    const misspelt = options.find(({ code }) => code === 'invalid_value');
    return [{ ...issue, message: misspelt?.message ?? issue.message }];
  }
  return inner.flatMap((one) => withinUnion({ ...one, path: [...issue.path, ...one.path] }));
}

/** The schema of the key at `path`, if there is such a key. */
export function schemaAt(root: z.core.$ZodType, path: KeyPath): z.core.$ZodType | undefined {
  const schema = unwrap(root);
  const [key, ...rest] = path;
  if (key === undefined) return schema;
  if (schema instanceof z.ZodUnion) {
    return schema.options.map((option) => schemaAt(option, path)).find(Boolean);
  }
  if (schema instanceof z.ZodArray) return schemaAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return schemaAt(schema.valueType, rest);
  const isKey = schema instanceof z.ZodObject && Object.hasOwn(schema.shape, key);
  return isKey ? schemaAt(schema.shape[key], rest) : undefined;
}

function prepare(wrapped: z.core.$ZodType, value: unknown, path: KeyPath, context: Context) {
  const schema = optionFor(unwrap(wrapped), value);
  const descend = (inner: z.core.$ZodType, item: unknown, key: string | number): unknown =>
    prepare(inner, item, [...path, key], context);

  if (schema instanceof z.ZodObject && isObject(value)) {
    const keys = Object.keys(schema.shape);
    const entries = Object.entries(value).flatMap(([key, item]) => {
      if (keys.includes(key)) return [[key, descend(schema.shape[key], item, key)]];
      const message = `unknown key, ignored.${didYouMean(key, keys)}`;
      context.findings.push({ kind: 'unknown', path: [...path, key], message });
      return [];
    });
    return Object.fromEntries(entries.filter(([, item]) => !isUnset(item)));
  }
  if (schema instanceof z.ZodRecord && isObject(value)) {
    const entries = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(
      entries.map(([key, item]) => [key, descend(schema.valueType, item, key)]),
    );
  }
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item, index) => descend(schema.element, item, index));
  }
  if (typeof value === 'number' || typeof value === 'boolean') {
    // JSON has rounded a number this long, so its text is not what was written.
    const isRounded = Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;
    return schema instanceof z.ZodString && !isRounded ? String(value) : value;
  }
  if (typeof value !== 'string') return value;

  const { text, problems } = expand(value, context.scopeAt(path));
  context.findings.push(...problems.map((problem) => ({ ...problem, path })));
  return fromText(schema, text);
}

/** Of the forms that a key takes, the one that `value` is meant for. The first is for a word. */
function optionFor(schema: z.core.$ZodType, value: unknown): z.core.$ZodType {
  if (!(schema instanceof z.ZodUnion) || schema instanceof z.ZodDiscriminatedUnion) return schema;
  const type = Array.isArray(value) ? 'array' : typeof value;
  const options = schema.options.map((option) => optionFor(option, value));
  return options.find((option) => option._zod.def.type === type) ?? options[0] ?? schema;
}

/** Variables hold only text, so "8080" and "true" stand for what they spell. */
function fromText(schema: z.core.$ZodType, text: string): unknown {
  const word = text.trim().toLowerCase();
  if (schema instanceof z.ZodNumber && /^-?\d+(\.\d+)?$/.test(word)) return Number(word);
  if (schema instanceof z.ZodBoolean && /^(true|false)$/.test(word)) return word === 'true';
  return schema instanceof z.ZodEnum ? word : text;
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodPipe) return unwrap(schema.in);
  const isWrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodPrefault;
  return isWrapper ? unwrap(schema.unwrap()) : schema;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is missing';
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    case 'invalid_key':
      return 'is not a valid name';
    case 'invalid_value': {
      const options = issue.values.map(String);
      if (options.length === 1) return `must be ${options[0]} in this kind of entry`;
      const hint = typeof issue.input === 'string' ? didYouMean(issue.input, options) : '';
      return `must be one of ${options.join(', ')}.${hint}`;
    }
    default:
      return undefined;
  }
}
