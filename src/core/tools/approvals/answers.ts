// Whether what a person said answers a question. A bad answer is refused while they are still there
// to correct it, and the question goes on waiting.
import * as z from 'zod';
import { HIDDEN_FROM_AGENT } from '../../../base/redactor/markers.ts';
import type { Redactor } from '../../../base/redactor/redactor.ts';
import { oneLine } from '../../../base/text.ts';
import type { AnswerApproval, Answers, Approval, Question } from '../../../protocol/approvals.ts';
import { GaryxError } from '../../../protocol/errors.ts';

const FORMATS = {
  email: [z.email(), 'an email address'],
  uri: [z.url(), 'a URL'],
  date: [z.iso.date(), 'a date such as 2027-01-31'],
  'date-time': [z.iso.datetime({ offset: true }), 'a time such as 2027-01-31T09:00:00Z'],
} as const;

/** The answers to every question, from those given now and those given before. */
export function allAnswers(
  { questions = [], answers: earlier = {} }: Approval,
  given: NonNullable<AnswerApproval['answers']>,
  redactor: Redactor,
): Answers {
  const ids = questions.map(({ question_id }) => question_id);
  const stray = Object.keys(given).find((id) => !ids.includes(id));
  if (stray !== undefined) {
    throw invalid(`There is no question "${stray}". The questions are: ${ids.join(', ')}.`);
  }
  const values = new Map(Object.entries({ ...earlier, ...given }));
  return Object.fromEntries(
    questions.map((question) => [
      question.question_id,
      checked(question, [values.get(question.question_id) ?? []].flat(), redactor),
    ]),
  );
}

export function checked(question: Question, given: string[], redactor: Redactor): string[] {
  const values = [...new Set(given)].filter((value) => value.trim());
  const need = needOf(question, redactor.forAgent(values));
  if (need) throw invalid(`The answer to "${oneLine(question.text, 120)}" must be ${need}.`);
  return values;
}

function needOf(question: Question, values: string[]): string | undefined {
  const { choices, multiple, count, optional, free_answer } = question;
  if (values.length === 0 && !optional) return 'given, or the question declined';
  if (values.length > 1 && !multiple) return 'a single one';
  const { minimum = 0, maximum = Infinity } = count ?? {};
  if (values.length > 0 && values.length < minimum) return `at least ${minimum} of its choices`;
  if (values.length > maximum) return `at most ${maximum} of its choices`;

  const labels = choices.map(({ label }) => label);
  const own = values.filter((value) => !labels.includes(value));
  if (own.length === 0) return undefined;
  if (!free_answer) return `among its choices: ${oneLine(labels.join(', '), 500)}`;
  if (own.some((value) => value.includes(HIDDEN_FROM_AGENT)))
    return "without the gateway's secrets";
  return own.map((value) => freeNeedOf(free_answer, value)).find(Boolean);
}

function freeNeedOf(free: NonNullable<Question['free_answer']>, value: string): string | undefined {
  const { type, format, minimum = -Infinity, maximum = Infinity } = free;
  const size = type === 'string' ? [...value].length : Number(value);
  if (type === 'number' && !Number.isFinite(size)) return 'a number';
  if (type === 'integer' && !Number.isSafeInteger(size)) return 'a whole number';

  const unit = type === 'string' ? ' characters long' : '';
  if (size < minimum) return `at least ${minimum}${unit}`;
  if (size > maximum) return `at most ${maximum}${unit}`;
  const [schema, name] = format ? FORMATS[format] : [];
  return schema?.safeParse(value).success === false ? name : undefined;
}

export function invalid(message: string): GaryxError {
  return new GaryxError('invalid_request', message);
}
