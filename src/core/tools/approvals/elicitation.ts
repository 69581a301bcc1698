// An MCP server's request for input, put to a person: each field of its form is one question.
import * as z from 'zod';
import type { Question } from '../../../protocol/approvals.ts';
import type { AskPerson } from '../../agents/provider.ts';

const Text = z.string().optional().catch(undefined);
const Limit = z.number().optional().catch(undefined);
const Titled = z.array(z.object({ const: z.string(), title: Text })).optional();
const options = {
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional().catch(undefined),
  oneOf: Titled,
  anyOf: Titled,
};

const described = { title: Text, description: Text, default: z.unknown().optional() };
const Field = z.union([
  z.object({
    ...described,
    ...options,
    type: z.enum(['string', 'number', 'integer', 'boolean']).default('string'),
    format: z.enum(['email', 'uri', 'date', 'date-time']).optional().catch(undefined),
    minimum: Limit,
    maximum: Limit,
    minLength: Limit,
    maxLength: Limit,
  }),
  z.object({
    ...described,
    type: z.literal('array'),
    items: z.object(options),
    minItems: Limit,
    maxItems: Limit,
  }),
]);
type Field = z.infer<typeof Field>;

const Request = z.object({
  message: z.string(),
  url: Text,
  requestedSchema: z
    .object({
      properties: z.record(z.string(), Field).default({}),
      required: z.array(z.string()).catch([]),
    })
    .nullish(),
});

export interface Elicited {
  action: 'accept' | 'decline' | 'cancel';
  content?: Record<string, unknown>;
}

export interface Elicitation {
  callId: string;
  server: string;
  /** Those of `elicitation/create`. */
  params: unknown;
}

/** Gives undefined, and asks nobody, if the form is not one that MCP defines. */
export async function elicit(
  askPerson: AskPerson,
  { params, ...asker }: Elicitation,
  signal?: AbortSignal,
): Promise<Elicited | undefined> {
  const { data: request } = Request.safeParse(params);
  if (!request) return undefined;
  const { message, url, requestedSchema: form } = request;
  const fields = Object.entries(form?.properties ?? {});
  const [first = confirmation(url), ...rest] = fields.map(([name, field]) =>
    questionOf(name, field, form?.required.includes(name) ?? false),
  );
  const questions = [{ ...first, text: `${message}\n${first.text}`.trim() }, ...rest];

  const { status, answers } = await askPerson({ ...asker, tool: 'elicitation', questions }, signal);
  if (!answers) return { action: status === 'denied' ? 'decline' : 'cancel' };
  if (url) return { action: 'accept' };
  const values = fields.map(([name, field]) => [name, fieldValue(field, answers[name] ?? [])]);
  const content = Object.fromEntries(values.filter(([, value]) => value !== undefined));
  return { action: 'accept', content };
}

/** For a form without fields, and for something that is to be done in a browser. */
function confirmation(url: string | undefined): Question {
  return {
    question_id: 'confirmation',
    text: url ? `It wants you to open ${url}` : '',
    choices: [{ label: url ? 'Done' : 'Accept', description: null }],
    multiple: false,
    optional: false,
    free_answer: null,
  };
}

function questionOf(name: string, field: Field, isRequired: boolean): Question {
  const choices = [...choicesOf(field).keys()].map((label) => ({ label, description: null }));
  const hasDefault = field.default !== undefined;
  const text = [
    field.title ?? name,
    field.description && `: ${field.description}`,
    hasDefault && ` (if skipped: ${[field.default].flat().join(', ')})`,
  ];
  const question = {
    question_id: name,
    text: text.filter(Boolean).join(''),
    choices,
    multiple: false,
    optional: !isRequired || hasDefault,
    free_answer: null,
  };
  if (field.type === 'array') {
    const count = { minimum: field.minItems, maximum: field.maxItems };
    const free_answer = choices.length > 0 ? null : ({ type: 'string' } as const);
    return { ...question, multiple: true, count, free_answer };
  }
  const { type, format, minimum = field.minLength, maximum = field.maxLength } = field;
  if (type === 'boolean' || choices.length > 0) return question;
  return { ...question, free_answer: { type, format, minimum, maximum } };
}

/** The values that a field offers, by the labels that a person sees. */
function choicesOf(field: Field): Map<string, unknown> {
  if (field.type === 'boolean') return new Map(Object.entries({ Yes: true, No: false }));
  const {
    enum: values = [],
    enumNames,
    oneOf,
    anyOf,
  } = field.type === 'array' ? field.items : field;
  const all = oneOf ?? anyOf ?? values.map((one, at) => ({ const: one, title: enumNames?.[at] }));
  const areTitlesDistinct = new Set(all.map((one) => one.title ?? one.const)).size === all.length;
  return new Map(all.map((one) => [(areTitlesDistinct && one.title) || one.const, one.const]));
}

function fieldValue(field: Field, given: string[]): unknown {
  if (given.length === 0) return field.default;
  const choices = choicesOf(field);
  const values = given.map((label) => choices.get(label) ?? label);
  if (field.type === 'array') return values;
  return field.type === 'number' || field.type === 'integer' ? Number(values[0]) : values[0];
}
