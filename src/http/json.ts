import type * as z from 'zod';
import { GaryxError, messageOf } from '../protocol/errors.ts';
import { describeIssues } from '../protocol/validation.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new GaryxError('invalid_request', `The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown) {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new GaryxError('invalid_request', `Bad request: ${describeIssues(parsed.error.issues)}`);
}
