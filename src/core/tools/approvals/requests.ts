// One mechanism for all that waits for a person: `ask` tools, the CLIs' own permission requests,
// and questions. Only an answer of "allow" lets anything run: expiry, an interrupt and a restart
// all mean "not done". A question is an approval with `questions`, which answers allow.

import { formatBytes, MiB } from '../../../base/bytes.ts';
import type { Clock } from '../../../base/clock.ts';
import { deferred } from '../../../base/deferred.ts';
import { messageOf } from '../../../base/errors.ts';
import { parseAll, parseJson, stringifyJson } from '../../../base/raw-json.ts';
import { markerRefusal, SENT_AS_IT_IS } from '../../../base/redactor/markers.ts';
import { isoTime, truncate } from '../../../base/text.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { Approval, ApprovalStatus } from '../../../protocol/approvals.ts';
import { newId } from '../../../protocol/ids.ts';
import { BUILT_IN_SERVER } from '../../../protocol/mcp-servers.ts';
import type { Inquiry, Reply } from '../../agents/provider.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import type { Grant } from '../grants.ts';
import { allowanceFor, resolveById } from './records.ts';

/** Arguments are shown whole or not at all: nobody can approve what they have not seen. */
const MAX_ARGUMENTS_LENGTH = MiB;
const MAX_QUESTIONS = 30;
const MAX_WAITING = 20;
const MAX_QUESTIONS_LENGTH = 64 * 1024;

type Words = Partial<Record<ApprovalStatus, string>>;

const REFUSALS: Words = {
  denied: 'A person denied this. It was not done. Do not try it another way.',
  expired: 'Nobody approved this in time, so it was not done.',
  cancelled: 'The request for approval was withdrawn, so this was not done.',
};

const SILENCES: Words = {
  allowed: 'The person gave no answer, and leaves it to you. Say what you assume.',
  denied: 'The person declined to answer.',
  expired: 'Nobody answered the question in time. Do not ask it again now.',
  cancelled: 'The question was withdrawn before anybody answered it.',
};

type Tool = Pick<Approval, 'server' | 'tool'>;
type Subject = Tool & Pick<Approval, 'questions'> & { callId: string; arguments: unknown };
type Outcome = Pick<Approval, 'approval_id' | 'status' | 'reason' | 'answers'>;

export interface Ruling {
  /** The approval that decided it, which for a tool allowed for the thread is an earlier one. */
  approvalId: string | null;
  /** What to tell the agent if it may not go ahead. */
  refusal?: string;
  /** What the person who denied it said, which `refusal` includes. */
  reason?: string;
}

interface Dependencies {
  journal: Journal;
  config: LiveConfig;
  clock: Clock;
}

export class ApprovalRequests {
  readonly #waitingCounts = new WeakMap<Grant, number>();

  constructor(private readonly deps: Dependencies) {}

  /** Waits for a person to allow a call. `signal` withdraws the request. */
  async request(grant: Grant, subject: Subject, signal: AbortSignal): Promise<Ruling> {
    const obstacle = obstacleToShowing(stringifyJson(subject.arguments ?? {}));
    if (obstacle) return { approvalId: null, refusal: `This needs approval, but ${obstacle}` };

    // For a tool that the CLI runs itself, this is the one chance to see its arguments in time.
    const damage = subject.server !== BUILT_IN_SERVER && markerRefusal(subject.arguments);
    if (damage) return { approvalId: null, refusal: damage };

    const outcome = await this.#await(grant, subject, signal);
    const { approval_id: approvalId, reason } = outcome;
    return { approvalId, refusal: explain(REFUSALS, outcome), reason };
  }

  /** Waits for a person to answer questions. `signal` or the run's end withdraws them. Never rejects. */
  async ask(grant: Grant, inquiry: Inquiry, signal = grant.signal): Promise<Reply> {
    const { questions } = inquiry;
    const isTooLong = JSON.stringify(questions).length > MAX_QUESTIONS_LENGTH;
    if (questions.length === 0 || questions.length > MAX_QUESTIONS || isTooLong) {
      const limits = `1 to ${MAX_QUESTIONS} questions, of ${formatBytes(MAX_QUESTIONS_LENGTH)} in all`;
      return { status: 'cancelled', silence: `Nobody was asked: a person can be put ${limits}.` };
    }
    // Calls in flight are limited, but a server may ask any number of questions during one.
    if ((this.#waitingCounts.get(grant) ?? 0) >= MAX_WAITING) {
      const silence = `Nobody was asked: ${MAX_WAITING} requests of this run wait for a person already.`;
      return { status: 'cancelled', silence };
    }
    // A client that knows nothing of questions shows the arguments.
    const shown = questions.map(({ text, choices }) => ({
      question: text,
      ...(choices.length > 0 && { choices: choices.map(({ label }) => label) }),
    }));
    const subject = { ...inquiry, arguments: { questions: shown } };
    try {
      const outcome = await this.#await(grant, subject, AbortSignal.any([signal, grant.signal]));
      const { status, answers, reason } = outcome;
      if (answers) return { status, answers };
      return { status, reason, silence: explain(SILENCES, outcome) ?? '' };
    } catch (error) {
      return { status: 'cancelled', silence: `Nobody was asked. ${messageOf(error)}` };
    }
  }

  isWaiting(grant: Grant): boolean {
    return Boolean(this.#waitingCounts.get(grant));
  }

  async #await(grant: Grant, subject: Subject, signal: AbortSignal): Promise<Outcome> {
    const { journal, clock } = this.deps;
    const approval_id = newId('approval');
    const { promise: answered, resolve: settle } = deferred<Outcome>();
    const unsubscribe = journal.broadcast.onThread(
      grant.threadId,
      (event) => {
        if (event.type === 'approval_resolved' && event.approval_id === approval_id) settle(event);
      },
      () => settle({ approval_id, status: 'cancelled' }),
    );
    // If the disk refuses this, it is still not done, and the run's end closes the record.
    const giveUp = (status: 'expired' | 'cancelled') =>
      journal
        .commit((tx) => resolveById(tx, approval_id, status, null))
        .catch(() => settle({ approval_id, status }));
    const withdraw = () => void giveUp('cancelled');
    const cancelTimer = clock.after(this.#timeoutMs, () => void giveUp('expired'));

    this.#count(grant, +1);
    try {
      signal.throwIfAborted();
      signal.addEventListener('abort', withdraw);
      const earlier = await journal.commit((tx) => this.#open(tx, approval_id, grant, subject));
      return earlier ? { approval_id: earlier, status: 'allowed_for_thread' } : await answered;
    } finally {
      this.#count(grant, -1);
      signal.removeEventListener('abort', withdraw);
      cancelTimer();
      unsubscribe();
    }
  }

  get #timeoutMs(): number {
    return this.deps.config.current.gateway.approval_timeout_seconds * 1000;
  }

  #count(grant: Grant, change: number): void {
    this.#waitingCounts.set(grant, (this.#waitingCounts.get(grant) ?? 0) + change);
  }

  /** Asks, unless an earlier answer allowed the tool for the thread: then it gives that one's id. */
  async #open(tx: Transaction, approval_id: string, grant: Grant, subject: Subject) {
    const { questions } = subject;
    const earlier = !questions && (await allowanceFor(tx, grant.threadId, subject));
    if (earlier) return earlier;

    const request = {
      approval_id,
      thread_id: grant.threadId,
      run_id: grant.runId,
      agent_id: grant.agentId,
      channel: grant.channel,
      sender: grant.sender,
      server: subject.server,
      tool: subject.tool,
      arguments: tx.redactor.json(subject.arguments ?? {}, SENT_AS_IT_IS),
      ...(questions && { questions: tx.redactor.record(questions) }),
      expires_at: isoTime(Date.parse(tx.now) + this.#timeoutMs),
    };
    const unanswered = { status: 'pending', resolved_at: null, answered_by: null } as const;
    await tx.approvals.save({ ...request, ...unanswered, created_at: tx.now });
    await tx.record({ type: 'approval_requested', ...request, call_id: subject.callId });
    return undefined;
  }
}

/** Why a person could not be sure of what these arguments will do, if there is a reason. */
function obstacleToShowing(json: string): string | undefined {
  if (json.length > MAX_ARGUMENTS_LENGTH) {
    const limit = formatBytes(MAX_ARGUMENTS_LENGTH);
    return `its arguments are over the ${limit} that can be shown. Split the work.`;
  }
  let repeated: string | undefined;
  parseJson(json, parseAll, (key) => {
    repeated ??= JSON.stringify(truncate(key, 100));
  });
  // Some parsers take the first and some the last.
  return repeated && `its arguments have the key ${repeated} twice in one object. Send it once.`;
}

function explain(words: Words, { status, reason }: Outcome): string | undefined {
  return reason ? `${words[status]} Their reason: ${reason}` : words[status];
}
