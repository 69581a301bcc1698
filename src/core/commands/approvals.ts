// The commands that answer approvals and questions, and that take an allowance back.

import type { Approval } from '../../protocol/approvals.ts';
import { matchesId, shortId } from '../../protocol/ids.ts';
import { MAX_REASON_LENGTH } from '../../protocol/limits.ts';
import { answeredCount, describeApproval, showQuestion } from '../../protocol/words/questions.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import type { Store } from '../journal/store.ts';
import type { Message } from '../runs/runs.ts';
import { wasPutTo } from '../tools/approvals/copies.ts';
import { type Call, choose, type Handler, LISTED, misuse } from './call.ts';
import { requireApprover, whyBarred } from './standing.ts';

const SEARCHED = 200;
/** Words that follow an id may be any, so only what can hardly be a word is taken for one. */
const LEADING_ID = /^((?:approval::)?[\da-f]{8}[\da-f-]*)(?:\s+|$)/;

export const APPROVAL_HANDLERS = {
  async approve(call, { store, approvals }) {
    const id = call.args.replace(/(^|\s+)thread$/i, '');
    const isOnce = id === call.args;
    const chosen = pick(await withinReach(call, id, store), 'pending approval', id);
    if (chosen.questions) {
      throw misuse('This is a question. /answer answers it, and /deny declines.');
    }
    requireApprover(call.message.standing, chosen);
    const decision = isOnce ? 'allow' : 'allow_for_thread';
    await approvals.answer(chosen.approval_id, { decision }, personOf(call.message));
    return `Allowed ${isOnce ? 'once' : 'for this thread'}: ${withId(chosen)}`;
  },

  async deny(call, { store, approvals }) {
    const { args, message } = call;
    // A lone word of these letters is the start of an id, as it is for the other commands.
    const [id, reason] = /^(approval::)?[\da-f-]+$/.test(args) ? [args, ''] : splitId(args);
    if (reason.length > MAX_REASON_LENGTH) {
      throw misuse(`Nothing was denied: a reason can have ${MAX_REASON_LENGTH} characters.`);
    }
    const chosen = pick(await withinReach(call, id, store), 'pending approval', id);
    requireApprover(message.standing, chosen);
    await approvals.answer(chosen.approval_id, { decision: 'deny', reason }, personOf(message));
    return `${chosen.questions ? 'Declined' : 'Denied'}: ${withId(chosen)}`;
  },

  async answer(call, { store, approvals }) {
    const questionsBy = async (id: string) =>
      (await withinReach(call, id, store)).filter(({ questions }) => questions);
    // An answer may well look like an id, as a commit's does.
    const [id, rest] = splitId(call.args);
    const named = id ? await questionsBy(id) : [];
    const isId = named.length > 0 || (id !== '' && (await exists(store, id)));
    const chosen = isId
      ? pick(named, 'pending question', id)
      : pick(await questionsBy(''), 'pending question', '');
    const words = isId ? rest : call.args;
    if (!words) return showQuestion(chosen, answeredCount(chosen));

    const next = await approvals.answer(
      chosen.approval_id,
      { text: words },
      personOf(call.message),
    );
    // A chat is put the next question with its buttons.
    const isToShow = next.status === 'pending' && !call.message.replyTo;
    return isToShow ? showQuestion(next, answeredCount(next)) : 'Answered.';
  },

  async allowed(call, { store }) {
    const lines = (await allowancesOf(call, store)).map(describeAllowance);
    if (lines.length === 0) return 'No tool is allowed for this whole thread.';
    return `Allowed for this thread, until /revoke takes it back:\n${lines.join('\n')}`;
  },

  async revoke(call, { store, approvals }) {
    const { args, message } = call;
    const all = await allowancesOf(call, store);
    const named = all.filter((one) => args === 'all' || qualifiedName(one) === args);
    // An owner who allowed a tool from their own chat can take it back from there.
    const isOwner = message.replyTo && !message.ownThreadsOnly;
    const known =
      isOwner && LEADING_ID.test(args) ? await byId(store, 'allowed_for_thread', args) : all;
    const chosen =
      named.length > 0
        ? named
        : [choose(known, 'allowed tool', args, (one) => one.approval_id, describeAllowance)];
    for (const { approval_id } of chosen) await approvals.revoke(approval_id, personOf(message));
    return `Needs approval again: ${chosen.map(qualifiedName).join(', ')}`;
  },
} satisfies Record<string, Handler>;

export function withId(approval: Approval): string {
  return `${shortId(approval.approval_id)} ${describeApproval(approval)}`;
}

/**
 * The pending approvals that the sender can mean: the thread's, those that were put to the chat
 * and, for an owner who gives an id, any.
 */
async function withinReach({ thread, message }: Call, id: string, store: Store) {
  const { replyTo, ownThreadsOnly, standing } = message;
  const isBarred = await whyBarred(standing, thread);
  const query = { status: 'pending', order: 'oldest', limit: SEARCHED } as const;
  const ofThread = await store.approvals.list({ ...query, thread_id: thread.thread_id });
  const found = new Map((isBarred ? [] : ofThread.approvals).map((one) => [one.approval_id, one]));
  if (replyTo) {
    const others = id
      ? await byId(store, 'pending', id)
      : (await store.approvals.list(query)).approvals;
    for (const other of others) {
      const isInReach = (id && !ownThreadsOnly) || (await wasPutTo(store, other, replyTo));
      if (isInReach) found.set(other.approval_id, other);
    }
  }
  return [...found.values()].filter(({ approval_id }) => matchesId(approval_id, id));
}

async function byId(store: Store, status: Approval['status'] | 'any', id: string) {
  const id_prefix = `approval::${id.replace('approval::', '')}`;
  const query = { status, id_prefix, order: 'oldest', limit: LISTED } as const;
  return (await store.approvals.list(query)).approvals;
}

async function exists(store: Store, id: string): Promise<boolean> {
  return (await byId(store, 'any', id)).length > 0;
}

/** Without their arguments, which may be large and which the allowance does not depend on. */
async function allowancesOf({ thread }: Call, store: Store): Promise<Approval[]> {
  const allowances: Approval[] = [];
  for (const id of await store.approvals.idsIn(thread.thread_id, 'allowed_for_thread')) {
    const approval = await store.approvals.get(id);
    if (approval) allowances.push({ ...approval, arguments: null });
  }
  return allowances;
}

function describeAllowance(approval: Approval): string {
  const by = approval.answered_by?.sender ?? 'the API';
  return `${shortId(approval.approval_id)} ${qualifiedName(approval)}, allowed by ${by}`;
}

function splitId(args: string): [id: string, rest: string] {
  const [whole = '', id = ''] = LEADING_ID.exec(args) ?? [];
  return [id, args.slice(whole.length)];
}

function pick(approvals: Approval[], noun: string, id: string): Approval {
  return choose(approvals, noun, id, (one) => one.approval_id, withId);
}

function personOf({ channel, sender }: Message) {
  return { channel, sender };
}
