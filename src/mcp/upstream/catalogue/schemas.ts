// Each request to a model carries every tool's schema, and its API refuses the whole request for
// one that is not valid JSON Schema 2020-12. Repairs only ever loosen a schema: the server itself
// still checks the arguments.

import { unescape as unescapeUri } from 'node:querystring';
import { isObject, type JsonObject, mapValues, objectOr } from '../../../base/json.ts';
import { nearestValue, stringifyJson } from '../../../base/raw-json.ts';

const MAX_DEPTH = 64;
const KNOWN_DIALECT = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/;
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const COMBINATORS = ['allOf', 'anyOf', 'oneOf'];
const REFUSED_AT_TOP = [...COMBINATORS, 'not', 'if', 'then', 'else', 'enum', 'const'];

type Check = (value: unknown) => boolean;
const isSchema: Check = (value) => isObject(value) || typeof value === 'boolean';
const isString = (value: unknown) => typeof value === 'string';
const isType: Check = (value) => isString(value) && TYPES.includes(value);
const isFilledArray: Check = (value) => Array.isArray(value) && value.length > 0;

const words = (text: string) => text.split(' ');
const HOLD_ONE = words(
  'items additionalItems additionalProperties unevaluatedItems unevaluatedProperties contains propertyNames not if then else contentSchema',
);
const HOLD_LIST = [...COMBINATORS, 'prefixItems'];
const HOLD_MAP = words(
  'properties patternProperties dependentSchemas dependencies $defs definitions',
);
const HOLD_DATA = words('const default enum examples');
const REFERENCES = words('$ref $dynamicRef $recursiveRef');

/** What each keyword must hold. Others may hold anything. */
const CHECKS = new Map(
  (
    [
      [HOLD_ONE, isSchema],
      [[...HOLD_LIST, 'enum'], isFilledArray],
      [HOLD_MAP, isObject],
      [words('title description format $comment $id contentEncoding contentMediaType'), isString],
      [words('minimum maximum exclusiveMinimum exclusiveMaximum multipleOf'), Number.isFinite],
      [
        words(
          'minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains',
        ),
        (value) => Number.isInteger(value) && Number(value) >= 0,
      ],
      [
        words('nullable uniqueItems readOnly writeOnly deprecated'),
        (value) => typeof value === 'boolean',
      ],
      [['examples'], Array.isArray],
      [['required'], (value) => isSet(value, isString)],
      [
        ['dependentRequired'],
        (value) => isObject(value) && Object.values(value).every((names) => isSet(names, isString)),
      ],
      [['$anchor', '$dynamicAnchor'], (value) => isString(value) && /^[a-z_][\w.-]*$/i.test(value)],
      [['type'], (value) => isType(value) || (isFilledArray(value) && isSet(value, isType))],
      [['pattern'], isPattern],
      [['$schema'], (value) => KNOWN_DIALECT.test(String(value))],
      // Draft 4's name for $id, on which validators of later drafts stop.
      [['id'], () => false],
    ] satisfies [string[], Check][]
  ).flatMap(([keywords, check]) => keywords.map((keyword): [string, Check] => [keyword, check])),
);

/** `report` hears of each repair. Throws if the schema is past repair. */
export function repairInputSchema(schema: unknown, report: (repair: string) => void): JsonObject {
  if (!isObject(schema)) report('it had no input schema');
  const root = repairSchema(objectOr(schema), report);
  if (root.type !== undefined && ![root.type].flat().includes('object')) {
    throw new Error(`its input is of type ${root.type}, not an object`);
  }
  if (isObject(schema) && root.type !== 'object') report('its input was not declared an object');

  const branches = COMBINATORS.flatMap((keyword) => root[keyword] ?? []);
  const parts = [{ $ref: root.$ref }, ...branches, root].map((part) => {
    const { $ref } = objectOr(part);
    return objectOr(part !== root && isString($ref) ? resolve(root, $ref) : part);
  });
  for (const keyword of [...REFUSED_AT_TOP, '$ref'].filter((it) => it in root)) {
    report(`${keyword} is not accepted at the top level, and was flattened`);
    delete root[keyword];
  }
  return { ...root, type: 'object', properties: mergeProperties(parts) };
}

export function repairSchema(root: JsonObject, tell: (repair: string) => void): JsonObject {
  const targets = referencedParts(root);
  let repairs = 0;
  const report = (repair: string) => {
    repairs++;
    tell(repair);
  };
  /** A reference can make a schema of anything, such as what lies under `components`. */
  const repairTargets = (value: unknown, depth: number): unknown => {
    if (targets.has(value)) return repair(value, depth);
    if (depth > MAX_DEPTH) return value;
    const inner = (child: unknown) => repairTargets(child, depth + 1);
    if (Array.isArray(value)) return value.map(inner);
    return isObject(value) ? mapValues(value, inner) : value;
  };

  const repair = (schema: unknown, depth: number): unknown => {
    if (depth > MAX_DEPTH) throw new Error(`its schema is nested more than ${MAX_DEPTH} deep`);
    if (!isSchema(schema)) report('a value that is no schema was replaced');
    if (!isObject(schema)) return typeof schema === 'boolean' ? schema : {};

    const inner = (child: unknown) => repair(child, depth + 1);
    const repairValue = (keyword: string, value: unknown): unknown => {
      if (HOLD_ONE.includes(keyword)) return inner(value);
      if (HOLD_LIST.includes(keyword)) return [value].flat().map(inner);
      if (HOLD_DATA.includes(keyword)) return value;
      if (!HOLD_MAP.includes(keyword)) return repairTargets(value, depth + 1);
      const isNames = (child: unknown) => keyword === 'dependencies' && isSet(child, isString);
      return mapValues(objectOr(value), (child) => (isNames(child) ? child : inner(child)));
    };
    const loosened = new Set<string>();
    const entries = Object.entries(modernize(schema, report)).flatMap(([keyword, value]) => {
      const isDangling =
        REFERENCES.includes(keyword) && !(isString(value) && isSchema(resolve(root, value)));
      if (isDangling || CHECKS.get(keyword)?.(nearestValue(value)) === false) {
        report(`an invalid ${keyword} was dropped`);
        return [];
      }
      // The gateway sets these headers itself, so clients need not.
      if (keyword === 'x-mcp-header') return [];
      const before = repairs;
      const result = repairValue(keyword, value);
      if (repairs > before) loosened.add(keyword);
      return [[keyword, result]];
    });

    const repaired = Object.fromEntries(entries);
    dropInvalidPatterns(repaired, report);
    keepLoose(repaired, loosened);
    if ([repaired.type].flat().includes('array') && repaired.items === undefined) {
      report('an array had no items');
      repaired.items = {};
    }
    if (repaired.type === undefined && 'nullable' in repaired) {
      report('nullable without a type was dropped');
      delete repaired.nullable;
    }
    return repaired;
  };
  const repaired = { ...objectOr(repair(root, 0)) };
  // A repair may have removed what a reference points at.
  const hasLostTarget =
    repairs > 0 && referencesIn(repaired).some((it) => !resolve(repaired, it) && resolve(root, it));
  return hasLostTarget ? repairSchema(repaired, tell) : repaired;
}

function referencedParts(root: JsonObject): Set<unknown> {
  return new Set(
    referencesIn(root)
      .map((reference) => resolve(root, reference))
      .filter(isObject),
  );
}

function referencesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(referencesIn);
  return Object.entries(objectOr(value)).flatMap(([key, child]) =>
    REFERENCES.includes(key) && isString(child) ? [child] : referencesIn(child),
  );
}

/** The keys of `patternProperties` are patterns too. What one admitted must stay admitted. */
function dropInvalidPatterns(schema: JsonObject, report: (repair: string) => void): void {
  const entries = Object.entries(objectOr(schema.patternProperties));
  const valid = entries.filter(([pattern]) => isPattern(pattern));
  if (valid.length === entries.length) return;
  report('an invalid pattern was dropped from patternProperties');
  schema.patternProperties = Object.fromEntries(valid);
  delete schema.additionalProperties;
  delete schema.unevaluatedProperties;
}

/** Under these keywords, a schema that admits more makes the whole admit less. */
function keepLoose(schema: JsonObject, loosened: Set<string>): void {
  if (loosened.has('not')) delete schema.not;
  if (loosened.has('if')) for (const keyword of words('if then else')) delete schema[keyword];
  if (loosened.has('oneOf')) {
    schema.anyOf ??= schema.oneOf;
    delete schema.oneOf;
  }
}

/** Carries over what earlier drafts said in ways that are now invalid. */
function modernize(schema: JsonObject, report: (repair: string) => void): JsonObject {
  const updated = { ...schema };
  if (Array.isArray(schema.items)) {
    report('a list of items was turned into anyOf');
    updated.items = schema.items.length > 0 ? { anyOf: schema.items } : {};
    delete updated.additionalItems;
  }
  const flagged = Object.entries(objectOr(schema.properties))
    .filter(([, property]) => objectOr(property).required === true)
    .map(([name]) => name);
  if (flagged.length > 0 && !Array.isArray(schema.required)) updated.required = flagged;
  return updated;
}

/** A property that the parts describe in different ways may be any of those. */
function mergeProperties(parts: Readonly<JsonObject>[]): JsonObject {
  const forms = new Map<string, Map<string, unknown>>();
  for (const part of parts) {
    for (const [name, schema] of Object.entries(objectOr(part.properties))) {
      // Clients want an object here, where JSON Schema also allows true and false.
      const form = objectOr(schema);
      forms.set(name, (forms.get(name) ?? new Map()).set(stringifyJson(form), form));
    }
  }
  const merged = [...forms].map(([name, variants]) => {
    const anyOf = [...variants.values()];
    return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
  });
  return Object.fromEntries(merged);
}

/** Only pointers within the schema: no model's API fetches another document. */
function resolve(root: JsonObject, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  let node: unknown = root;
  for (const step of reference.split('/').slice(1)) {
    const key = unescapeUri(step).replaceAll('~1', '/').replaceAll('~0', '~');
    node = typeof node === 'object' && node ? new Map(Object.entries(node)).get(key) : undefined;
  }
  return node;
}

function isSet(value: unknown, check: Check): boolean {
  return Array.isArray(value) && value.every(check) && new Set(value).size === value.length;
}

function isPattern(value: unknown): boolean {
  try {
    return isString(value) && Boolean(new RegExp(value, 'u'));
  } catch {
    return false;
  }
}
