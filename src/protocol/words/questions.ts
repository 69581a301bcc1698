// How a question reads and how typed words answer it, the same in a chat and at a terminal.
import { formatJson } from '../../base/raw-json.ts';
import { oneLine, revealHidden } from '../../base/text.ts';
import type { Approval, Question } from '../approvals.ts';
import { qualifiedName } from './tool-names.ts';

const SUMMARY_LENGTH = 120;
const SKIP = 'skip';

const FREE_ANSWERS = { string: 'an answer', number: 'a number', integer: 'a whole number' };

type Asking = Pick<Approval, 'agent_id' | 'server' | 'tool' | 'arguments' | 'questions'>;

/** One line for an approval of either kind. */
export function describeApproval(approval: Asking): string {
  const [first] = approval.questions ?? [];
  const line = first
    ? `${askerOf(approval)} asks: ${oneLine(first.text, SUMMARY_LENGTH)}`
    : `${qualifiedName(approval)} ${oneLine(formatJson(approval.arguments), SUMMARY_LENGTH)}`;
  return revealHidden(line);
}

/** Questions are answered in order, so this is also the index of the one that is being asked. */
export function answeredCount({ answers = {} }: Pick<Approval, 'answers'>): number {
  return Object.keys(answers).length;
}

/** The question at `index` with its choices, and who asks it. */
export function showQuestion(approval: Asking, index: number): string {
  const { questions = [] } = approval;
  const question = questions[index];
  if (!question) return '';
  const place = questions.length > 1 ? ` ${index + 1} of ${questions.length}` : '';
  const choices = question.choices.map(({ label, description }, at) => {
    const mark = isNumbered(question) ? `${at + 1}.` : '•';
    return oneLine(`${mark} ${label}${description ? ` - ${description}` : ''}`, 500);
  });
  const head = `Question${place} from ${askerOf(approval)}:`;
  return revealHidden([head, question.text, ...choices].join('\n'));
}

/** What may be typed, to follow a word such as "Type". */
export function whatToType(question: Question): string {
  const { choices, multiple, optional, free_answer } = question;
  const one = isNumbered(question) ? "a choice's number" : 'a choice';
  const ways = [
    choices.length > 0 && (multiple ? `${one} (or several, with commas)` : one),
    free_answer && (choices.length > 0 ? 'your own answer' : FREE_ANSWERS[free_answer.type]),
    optional && `"${SKIP}"`,
  ];
  return ways.filter(Boolean).join(' or ');
}

/** The values that typed words stand for. Words that name no choice are a free answer. */
export function readTyped(question: Question, typed: string): string[] {
  const text = typed.trim();
  const labelOf = (words: string) => {
    const { choices } = question;
    const name = words.trim().toLowerCase();
    const named = choices.find(({ label }) => label.toLowerCase() === name);
    const isNumber = isNumbered(question) && /^\d+$/.test(name);
    return (named ?? (isNumber ? choices[Number(name) - 1] : undefined))?.label;
  };
  const whole = labelOf(text);
  if (whole !== undefined) return [whole];
  if (question.optional && text.toLowerCase() === SKIP) return [];

  const several = question.multiple ? text.split(',').map(labelOf) : [undefined];
  return several.every((label) => label !== undefined) ? several : [text];
}

/** Beside choices such as "2" and "4", a number would be ambiguous. */
function isNumbered({ choices }: Question): boolean {
  return !choices.some(({ label }) => /^\d/.test(label));
}

function askerOf({ server, agent_id }: Asking): string {
  return server === null ? agent_id : `the MCP server "${server}"`;
}
