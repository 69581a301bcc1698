// One spelling for all the ways to write the same tool, so that a server's new schema library is
// no change. Nothing is dropped that could carry a word to a model.

import { hash } from 'node:crypto';
import { isObject, type JsonObject, objectOr } from '../../../base/json.ts';
import { formatJson, RawJson, stringifyJson } from '../../../base/raw-json.ts';
import type { Definition } from '../../../core/tools/pins.ts';

const WORKSPACE = '<workspace>';
const KNOWN_DIALECT = /^https?:\/\/json-schema\.org\/(draft-0\d\/|draft\/20\d\d-\d\d\/)?schema#?$/;
const HINT_DEFAULTS: JsonObject = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

/** The keywords whose keys are somebody's names, those that hold data, and those without an order. */
const MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs']);
const DATA = new Set(['const', 'default', 'enum', 'examples']);
const SETS = new Set(['required', 'enum', 'type']);

/** `folder` is where the server listed it. A tool that names that is the same tool in every one. */
export function definitionOf(listed: Readonly<JsonObject>, folder: string): Definition {
  const { name, title, description, inputSchema, outputSchema, annotations } = listed;
  const hints = Object.entries(objectOr(annotations)).filter(
    ([hint, value]) => value !== null && value !== HINT_DEFAULTS[hint],
  );
  const canonical = {
    name,
    title: title || undefined,
    description: description || undefined,
    annotations: hints.length > 0 ? data(Object.fromEntries(hints)) : undefined,
    inputSchema: schema(inputSchema),
    outputSchema: schema(outputSchema ?? undefined),
  };
  const path = JSON.stringify(folder).slice(1, -1);
  const text = stringifyJson(canonical);
  const definition = path.length > 1 ? text.replaceAll(path, WORKSPACE) : text;
  const spaced = definition.replace(/\\./g, (pair) => (/[nrt]/.test(pair) ? ' ' : pair));
  const digest = hash('sha256', spaced.replace(/ +/g, ' ').replace(/ ?" ?/g, '"'));
  return { tool: String(name), digest, definition: formatJson(new RawJson(definition), 2) };
}

function schema(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(schema);
  if (!isObject(value)) return data(value);
  const members = Object.entries(value).map(([key, member]) => {
    const name = key === 'definitions' && !('$defs' in value) ? '$defs' : key;
    return [name, keyword(name, member)] as const;
  });
  return sorted(members.filter(([key, member]) => !saysNothing(key, member)));
}

function keyword(key: string, value: unknown): unknown {
  if (MAPS.has(key) && isObject(value)) {
    return sorted(Object.entries(value).map(([name, member]) => [name, schema(member)]));
  }
  if (SETS.has(key) && Array.isArray(value)) {
    const items = value.map(data).sort((a, b) => order(stringifyJson(a), stringifyJson(b)));
    return key === 'type' && items.length === 1 ? items[0] : items;
  }
  if (key === '$ref' && typeof value === 'string') {
    return value.replace('#/definitions/', '#/$defs/');
  }
  return DATA.has(key) ? data(value) : schema(value);
}

function saysNothing(key: string, value: unknown): boolean {
  if (key === '$schema') return typeof value === 'string' && KNOWN_DIALECT.test(value);
  if (key === 'additionalProperties' && value === true) return true;
  const mayBeEmpty = MAPS.has(key) || key === 'required' || key === 'additionalProperties';
  return mayBeEmpty && ['{}', '[]'].includes(stringifyJson(value));
}

function data(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(data);
  if (value instanceof RawJson) {
    // 1.0 is 1, but an integer too long for a number keeps its digits.
    return /^-?\d+[.e]/i.test(value.text) ? Number(value.text) : value;
  }
  return isObject(value)
    ? sorted(Object.entries(value).map(([key, member]) => [key, data(member)]))
    : value;
}

function sorted(members: (readonly [string, unknown])[]): JsonObject {
  return Object.fromEntries(members.sort(([a], [b]) => order(a, b)));
}

/** Not by locale, since the nodes of a team must agree. */
function order(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
