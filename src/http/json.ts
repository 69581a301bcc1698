import type { FastifyServerOptions } from 'fastify';
import type * as z from 'zod';
import { messageOf } from '../base/errors.ts';
import { GaryxError } from '../protocol/errors.ts';
import { checkJsonShape } from '../protocol/json/shape.ts';
import { describeIssues } from '../protocol/words/validation.ts';

const MAX_VALUES = 10_000;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function parseBody(bytes: Buffer): unknown {
  try {
    const text = utf8.decode(bytes);
    checkJsonShape(text, MAX_VALUES);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof GaryxError) throw error;
    throw new GaryxError('invalid_request', `The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown) {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new GaryxError('invalid_request', `Bad request: ${describeIssues(parsed.error.issues)}`);
}

/** Checks requests and replies with their zod schemas. Fastify then never loads its own compilers. */
export function schemaController(stringify: (reply: unknown) => string) {
  type Route = { schema: z.ZodType };
  const compilersFactory = {
    buildValidator: () => (route: Route) => (value: unknown) => ({
      value: validate(route.schema, value ?? {}),
    }),
    // Parsing a reply drops the stored fields that are not public.
    buildSerializer: () => (route: Route) => (value: unknown) =>
      stringify(route.schema.parse(value)),
  };
  // Fastify's types know only of Ajv's compilers.
  return { compilersFactory } as unknown as FastifyServerOptions['schemaController'];
}
