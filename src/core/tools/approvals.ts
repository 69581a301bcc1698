// One mechanism for `ask` tools and for the CLIs' own permission requests. Only an answer of
// "allow" lets anything run: expiry, an interrupt and a restart all mean "not done".

import { formatBytes, MiB } from '../../base/bytes.ts';
import type { Clock } from '../../base/clock.ts';
import { deferred } from '../../base/deferred.ts';
import { parseAll, parseJson, stringifyJson } from '../../base/raw-json.ts';
import { markerRefusal, SENT_AS_IT_IS } from '../../base/redactor/markers.ts';
import { isoTime, truncate } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Approval, ApprovalStatus, Decision, Person } from '../../protocol/approvals.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Grant } from './grants.ts';

/** Arguments are shown whole or not at all: nobody can approve what they have not seen. */
const MAX_ARGUMENTS_LENGTH = MiB;

const STATUS_AFTER = {
  allow: 'allowed',
  allow_for_thread: 'allowed_for_thread',
  deny: 'denied',
} as const;

const REFUSALS: Partial<Record<ApprovalStatus, string>> = {
  denied: 'A person denied this. It was not done. Do not try it another way.',
  expired: 'Nobody approved this in time, so it was not done.',
  cancelled: 'The request for approval was withdrawn, so this was not done.',
};

type Tool = Pick<Approval, 'server' | 'tool'>;
type Subject = Tool & { callId: string; arguments: unknown };

export interface Ruling {
  /** The approval that decided it, which for a tool allowed for the thread is an earlier one. */
  approvalId: string | null;
  /** What to tell the agent if it may not go ahead. */
  refusal?: string;
}

interface Dependencies {
  journal: Journal;
  config: LiveConfig;
  clock: Clock;
}

export class Approvals {
  readonly #waitingCounts = new WeakMap<Grant, number>();

  constructor(private readonly deps: Dependencies) {}

  /** Waits for a person's answer. `signal` withdraws the question. */
  async request(grant: Grant, subject: Subject, signal: AbortSignal): Promise<Ruling> {
    const obstacle = obstacleToShowing(stringifyJson(subject.arguments ?? {}));
    if (obstacle) return { approvalId: null, refusal: `This needs approval, but ${obstacle}` };

    // For a tool that the CLI runs itself, this is the one chance to see its arguments in time.
    const damage = subject.server !== BUILT_IN_SERVER && markerRefusal(subject.arguments);
    if (damage) return { approvalId: null, refusal: damage };

    const { journal, clock } = this.deps;
    const approvalId = newId('approval');
    const { promise: answered, resolve: settle } = deferred<ApprovalStatus>();
    const unsubscribe = journal.broadcast.onThread(
      grant.threadId,
      (event) => {
        const isOurs = event.type === 'approval_resolved' && event.approval_id === approvalId;
        if (isOurs) settle(event.status);
      },
      () => settle('cancelled'),
    );
    // If the disk refuses this, it is still not done, and the run's end closes the record.
    const giveUp = (status: 'expired' | 'cancelled') =>
      journal.commit((tx) => resolveById(tx, approvalId, status)).catch(() => settle(status));
    const withdraw = () => void giveUp('cancelled');
    const cancelTimer = clock.after(this.#timeoutMs, () => void giveUp('expired'));

    this.#count(grant, +1);
    try {
      signal.throwIfAborted();
      signal.addEventListener('abort', withdraw);
      const earlier = await journal.commit((tx) => this.#open(tx, approvalId, grant, subject));
      if (earlier) return { approvalId: earlier.approval_id };
      return { approvalId, refusal: REFUSALS[await answered] };
    } finally {
      this.#count(grant, -1);
      signal.removeEventListener('abort', withdraw);
      cancelTimer();
      unsubscribe();
    }
  }

  isWaiting(grant: Grant): boolean {
    return Boolean(this.#waitingCounts.get(grant));
  }

  /** An approval takes one answer. */
  async answer(approvalId: string, decision: Decision, by: Person): Promise<Approval> {
    const { approval, taken } = await this.deps.journal.commit(async (tx) => {
      const found = await tx.approvals.get(approvalId);
      if (!found) {
        const message = `There is no approval "${approvalId}". See \`garyx approval list\`.`;
        throw new GaryxError('not_found', message);
      }
      if (found.status !== 'pending') return { approval: found, taken: false };
      // Its timer stood still if the machine slept.
      if (tx.now > found.expires_at) {
        return { approval: await resolve(tx, found, 'expired', null), taken: false };
      }

      const approval = await resolve(tx, found, STATUS_AFTER[decision], by);
      if (decision === 'allow_for_thread') {
        for (const other of await tx.approvals.inThread(found.thread_id, 'pending')) {
          if (isSameTool(other, found)) await resolve(tx, other, 'allowed', by);
        }
      }
      return { approval, taken: true };
    });
    if (taken) return approval;
    const state = approval.status.replaceAll('_', ' ');
    throw new GaryxError('conflict', `This approval is no longer pending: it was ${state}.`);
  }

  get #timeoutMs(): number {
    return this.deps.config.current.gateway.approval_timeout_seconds * 1000;
  }

  #count(grant: Grant, change: number): void {
    this.#waitingCounts.set(grant, (this.#waitingCounts.get(grant) ?? 0) + change);
  }

  /** Asks, unless an earlier answer allowed the tool for the thread: then it gives that one. */
  async #open(tx: Transaction, approval_id: string, grant: Grant, subject: Subject) {
    const earlier = await allowanceFor(tx, grant.threadId, subject);
    if (earlier) return earlier;

    const question = {
      approval_id,
      thread_id: grant.threadId,
      run_id: grant.runId,
      agent_id: grant.agentId,
      channel: grant.channel,
      sender: grant.sender,
      server: subject.server,
      tool: subject.tool,
      arguments: tx.redactor.json(subject.arguments ?? {}, SENT_AS_IT_IS),
      expires_at: isoTime(Date.parse(tx.now) + this.#timeoutMs),
    };
    const unanswered = { status: 'pending', resolved_at: null, answered_by: null } as const;
    await tx.approvals.save({ ...question, ...unanswered, created_at: tx.now });
    await tx.record({ type: 'approval_requested', ...question, call_id: subject.callId });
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

/** The earlier answer that allowed this tool for the whole thread, if there is one. */
export async function allowanceFor(tx: Transaction, threadId: string, tool: Tool) {
  const allowances = await tx.approvals.inThread(threadId, 'allowed_for_thread');
  return allowances.find((allowance) => isSameTool(allowance, tool));
}

/** Closes the questions of a run that is ending, however it ends. */
export async function cancelApprovals(tx: Transaction, threadId: string, runId: string) {
  for (const approval of await tx.approvals.inThread(threadId, 'pending')) {
    if (approval.run_id === runId) await resolve(tx, approval, 'cancelled', null);
  }
}

async function resolveById(tx: Transaction, approvalId: string, status: ApprovalStatus) {
  const approval = await tx.approvals.get(approvalId);
  if (approval?.status === 'pending') await resolve(tx, approval, status, null);
}

async function resolve(
  tx: Transaction,
  approval: Approval,
  status: ApprovalStatus,
  answered_by: Person | null,
): Promise<Approval> {
  const { approval_id, thread_id, run_id } = approval;
  const resolved = { ...approval, status, answered_by, resolved_at: tx.now };
  await tx.approvals.save(resolved);
  await tx.record({
    type: 'approval_resolved',
    thread_id,
    run_id,
    approval_id,
    status,
    answered_by,
  });
  return resolved;
}

function isSameTool(a: Tool, b: Tool): boolean {
  return a.server === b.server && a.tool === b.tool;
}
