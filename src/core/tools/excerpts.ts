// What is kept of a tool call. Secrets go before the cut, which could otherwise leave half of one.

import { stringifyJson } from '../../base/raw-json.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import { truncate } from '../../base/text.ts';

const ARGUMENTS_LENGTH = 8192;
const RESULT_LENGTH = 4096;

/** The arguments, or the start of their JSON as a string if they are too large. */
export function argumentsExcerpt(args: unknown, redactor: Redactor): unknown {
  const json = stringifyJson(args ?? {});
  return json.length <= ARGUMENTS_LENGTH ? (args ?? {}) : cut(json, ARGUMENTS_LENGTH, redactor);
}

export interface ResultExcerpt {
  result: string;
  /** Set if it was cut. */
  result_length?: number;
}

export function resultExcerpt(text: string, redactor: Redactor): ResultExcerpt {
  if (text.length <= RESULT_LENGTH) return { result: text };
  return { result: cut(text, RESULT_LENGTH, redactor), result_length: text.length };
}

/** An agent that does not name one of its own tools gives a title, which is free text. */
export function ownToolName(tool: string, redactor: Redactor): string {
  return redactor.text(tool);
}

function cut(text: string, length: number, redactor: Redactor): string {
  return truncate(`${redactor.stream()(text.slice(0, length))}…`, length);
}
