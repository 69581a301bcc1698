import { readFileSync } from 'node:fs';
import type * as z from 'zod';
import { parseJson } from '../../base/raw-json.ts';

/** Undefined if the file is missing or damaged. Whatever it held can be had again. */
export function readStored<Value>(path: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(parseJson(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}
