// Reads the fields that a rule's or a webhook's conditions name.

import { isObject } from '../../base/json.ts';
import { RawJson } from '../../base/raw-json.ts';

/** What is at a path such as `labels.0.name`. A key that is there in two letter cases gives undefined. */
export function fieldAt(value: unknown, path: string): unknown {
  return path.split('.').reduce((parent: unknown, key) => {
    if (Array.isArray(parent)) return /^\d+$/.test(key) ? parent[Number(key)] : undefined;
    if (!isObject(parent) || !Object.hasOwn(parent, key)) return undefined;
    // A server written in Go would read either key as the field. It folds case in these two steps.
    const fold = (name: string) => name.toUpperCase().toLowerCase();
    const twins = Object.keys(parent).filter((other) => fold(other) === fold(key));
    return twins.length === 1 ? parent[key] : undefined;
  }, value);
}

/** Undefined for what is missing or null, a list or an object. A number keeps its digits. */
export function textOf(field: unknown): string | undefined {
  if (field instanceof RawJson) return /^[-\d]/.test(field.text) ? field.text : undefined;
  return typeof field === 'object' || field === undefined ? undefined : String(field);
}
