// Approvals, as `chat` and `thread send` put them to the person at the terminal.
import type { Approval, Decision, GaryxClient, LiveEvent } from '../../client/index.ts';
import { shortId } from '../../protocol/ids.ts';
import { hostQuestion } from '../../protocol/tool-names.ts';
import { describeQuestion } from './describe.ts';
import { runnable } from './invocation.ts';

type Question = Extract<LiveEvent, { type: 'approval_requested' }>;

const DECISIONS = new Map<string, Decision>([
  ['y', 'allow'],
  ['yes', 'allow'],
  ['a', 'allow_for_thread'],
  ['n', 'deny'],
  ['no', 'deny'],
]);
const CHOICES = 'Type y to allow it once, a to allow this tool for the thread, or n to deny it.';
const HOST_CHOICES = 'Type y to allow it for this run, a for the whole thread, or n to deny it.';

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
    } else if (event.type === 'approval_resolved') {
      this.#pending = this.#pending.filter(({ approval_id }) => approval_id !== event.approval_id);
    }
    const [next] = this.#pending;
    if (next && next !== asked && this.options.interactive) this.#show(next, choicesFor(next));
  }

  /** Sends the answer, or gives undefined if `line` is none. */
  answer(line: string): Promise<Approval> | undefined {
    const [asked] = this.#pending;
    const decision = DECISIONS.get(line.trim().toLowerCase());
    if (!this.isAsking || !asked || !decision) return undefined;
    return this.options.client.approvals.answer(asked.approval_id, decision);
  }

  remind(): void {
    const [asked] = this.#pending;
    if (this.isAsking && asked) this.options.show(choicesFor(asked));
  }

  #show(question: Question, howToAnswer: string): void {
    this.options.show(`${describeQuestion(question)}\n${howToAnswer}`);
  }
}

function choicesFor(question: Question): string {
  return hostQuestion(question) ? HOST_CHOICES : CHOICES;
}

function commandsFor({ approval_id }: Question): string {
  const id = shortId(approval_id);
  return runnable(`Answer with \`garyx approval allow ${id}\` or \`garyx approval deny ${id}\`.`);
}
