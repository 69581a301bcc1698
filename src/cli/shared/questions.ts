// Approvals and questions, as `chat` and `thread send` put them to the person at the terminal.
import type {
  AnswerApproval,
  Approval,
  Decision,
  GaryxClient,
  LiveEvent,
} from '../../client/index.ts';
import { shortId } from '../../protocol/ids.ts';
import { parseCommand } from '../../protocol/slash-commands.ts';
import { answeredCount, whatToType } from '../../protocol/words/questions.ts';
import { hostQuestion } from '../../protocol/words/tool-names.ts';
import { describeQuestion } from './describe.ts';
import { runnable } from './invocation.ts';

type Question = Extract<LiveEvent, { type: 'approval_requested' }> & Pick<Approval, 'answers'>;

const DECISIONS = new Map<string, Decision>([
  ['y', 'allow'],
  ['yes', 'allow'],
  ['a', 'allow_for_thread'],
  ['n', 'deny'],
  ['no', 'deny'],
]);
const CHOICES =
  'Type y to allow it once, a to allow this tool for the thread, or n [reason] to deny it.';
const HOST_CHOICES = 'Type y to allow it for this run, a for the whole thread, or n to deny it.';
const DENIAL_WITH_REASON = /^no?[\s,:]+(.+)/is;

interface Options {
  client: GaryxClient;
  /** Whether someone can type an answer. */
  interactive: boolean;
  show(text: string): void;
}

export class Questions {
  #pending: Question[] = [];

  constructor(private readonly options: Options) {}

  get isAsking(): boolean {
    return this.options.interactive && this.#pending.length > 0;
  }

  /** A person is shown one at a time, so that an answer is always to the last one on the screen. */
  notice(event: LiveEvent): void {
    const [asked] = this.#pending;
    if (event.type === 'approval_requested') {
      this.#pending.push(event);
      if (!this.options.interactive) this.#show(event, commandsFor(event));
    } else if (event.type === 'question_answered') {
      this.#pending = this.#pending.map((one) =>
        one.approval_id === event.approval_id ? { ...one, answers: event.answers } : one,
      );
    } else if (event.type === 'approval_resolved') {
      this.#pending = this.#pending.filter(({ approval_id }) => approval_id !== event.approval_id);
    }
    const [next] = this.#pending;
    if (next && next !== asked && this.options.interactive) this.#show(next, choicesFor(next));
  }

  /** Sends the answer, or gives undefined if `line` is none. */
  answer(line: string): Promise<Approval> | undefined {
    const [asked] = this.#pending;
    const answer = this.isAsking && asked && readAnswer(asked, line.trim());
    return answer ? this.options.client.approvals.answer(asked.approval_id, answer) : undefined;
  }

  remind(): void {
    const [asked] = this.#pending;
    if (this.isAsking && asked) this.options.show(choicesFor(asked));
  }

  #show(question: Question, howToAnswer: string): void {
    this.options.show(`${describeQuestion(question)}\n${howToAnswer}`);
  }
}

function readAnswer({ questions }: Question, text: string): AnswerApproval | undefined {
  if (questions) return text && !parseCommand(text).name ? { text } : undefined;
  const reason = DENIAL_WITH_REASON.exec(text)?.[1];
  const decision = reason ? 'deny' : DECISIONS.get(text.toLowerCase());
  return decision && { decision, reason };
}

function choicesFor(asked: Question): string {
  const question = asked.questions?.[answeredCount(asked)];
  if (question) return `Type ${whatToType(question)}, or /deny to decline.`;
  return hostQuestion(asked) ? HOST_CHOICES : CHOICES;
}

function commandsFor({ approval_id, questions }: Question): string {
  const id = shortId(approval_id);
  const assent = questions ? `answer ${id} <answer>` : `allow ${id}`;
  return runnable(`Answer with \`garyx approval ${assent}\` or \`garyx approval deny ${id}\`.`);
}
