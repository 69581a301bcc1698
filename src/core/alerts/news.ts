// Which of a thread's events are alerts, and in what words. A run's own chat hears of its failure
// from here too, so that it is told once, and in the same words as everyone else.

import type { AlertKind } from '../../protocol/alerts.ts';
import { LASTING_FAILURES } from '../../protocol/automations.ts';
import type { Problem } from '../../protocol/common.ts';
import type { ThreadEvent } from '../../protocol/events.ts';
import { shortId } from '../../protocol/ids.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import type { Run } from '../../protocol/runs.ts';
import { causeOf, needsPerson } from '../../protocol/words/outcomes.ts';
import { chatFor, enqueue, plain } from '../chat/outbox/outbox.ts';
import { wasWithdrawn } from '../chat/outbox/run-news.ts';
import { headed } from '../chat/outbox/subject.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Alerts } from './alerts.ts';

/** These have one cause and one fix, however many threads run into them. */
const SHARED_CAUSES: Record<string, AlertKind> = { budget_exceeded: 'budget', logged_out: 'login' };

interface Failure {
  kind: AlertKind;
  text: string;
  /** What takes back the gateway's remedy, in a chat and in a terminal. It follows the text. */
  slashCommand?: string;
  command?: string;
}

function idsOf({ thread_id, run_id, automation_id }: Run) {
  return { thread_id, run_id, automation_id: automation_id ?? null };
}

/** Gives the journal's hook. */
export function raiseNews(alerts: Alerts) {
  return async (tx: Transaction, event: ThreadEvent): Promise<void> => {
    if (event.type === 'notice') return tellOfNotice(tx, alerts, event);
    if (event.type !== 'run_ended' || !event.run_id) return;
    const run = (event.error || alerts.hasTargets) && (await tx.runs.get(event.run_id));
    if (!run) return;
    await (run.error ? tellOfError(tx, alerts, run, run.error) : tellOfReply(tx, alerts, run));
  };
}

export function raiseChangedTools(alerts: Alerts) {
  const about = { thread_id: null, run_id: null, automation_id: null };
  return (tx: Transaction, server: string, text: string) =>
    alerts.raise(tx, { kind: 'tools_changed', text, ...about }, { gist: server });
}

async function tellOfNotice(
  tx: Transaction,
  alerts: Alerts,
  notice: Extract<ThreadEvent, { type: 'notice' }>,
) {
  const kind = kindOfNotice(notice);
  const run = kind && notice.run_id && (await tx.runs.get(notice.run_id));
  if (!run) return;
  const notTo = await chatFor(tx, run.thread_id, run);
  const options = { gist: firstSentence(notice), isShared: true, notTo };
  await alerts.raise(tx, { kind, text: notice.message, ...idsOf(run) }, options);
}

/** A reply is an alert if nobody asked for it and no chat gets it. */
async function tellOfReply(tx: Transaction, alerts: Alerts, run: Run) {
  const { thread_id, origin, silent, text } = run;
  if (ORIGINS[origin].hasAsker || silent || !text.trim()) return;
  if (await chatFor(tx, thread_id, run)) return;
  await alerts.raise(tx, { kind: 'reply', text, markdown: true, ...idsOf(run) });
}

function kindOfNotice({ code, message }: Problem): AlertKind | undefined {
  // One released code covers every server that is out of use. Only its fix shows a lost login.
  const isLostLogin = code === 'mcp_server_unavailable' && message.includes('Run `garyx mcp login');
  return isLostLogin ? 'login' : SHARED_CAUSES[code];
}

async function tellOfError(tx: Transaction, alerts: Alerts, run: Run, error: Problem) {
  if (wasWithdrawn(run) || (await keepsFailing(tx, run))) return;
  const { thread_id, run_id } = run;
  const chat = await chatFor(tx, thread_id, run);
  const {
    kind,
    text,
    slashCommand = '',
    command = '',
  } = await describeFailure(tx, alerts, run, error);

  // Whoever asked, or stopped it, is answered every time.
  const isAnswer = ORIGINS[run.origin].hasAsker || !needsPerson(run);
  if (chat && isAnswer) {
    const isBound = (await tx.bindings.threadOf(chat)) === thread_id;
    // A slash command acts on its chat's thread, so any other place is given the CLI's words.
    const answer = text + (isBound ? slashCommand : command);
    await enqueue(tx, chat, plain(await headed(tx, run, answer)), { thread_id, run_id });
  }
  if (!needsPerson(run)) return;

  await alerts.raise(
    tx,
    { kind, text: text + command, ...idsOf(run) },
    {
      gist: gistOf(run, error),
      isShared: error.code in SHARED_CAUSES,
      ...(isAnswer ? { notTo: chat } : { alsoTo: chat }),
    },
  );
}

async function describeFailure(
  tx: Transaction,
  alerts: Alerts,
  run: Run,
  error: Problem,
): Promise<Failure> {
  if (run.status === 'interrupted') return { kind: 'crashed', text: error.message };
  const sequel = await tx.followups.continuationOf(run.run_id);
  if (!sequel) {
    const kind = SHARED_CAUSES[error.code] ?? (error.code === 'crashed' ? 'crashed' : 'failed');
    return { kind, text: `The run failed: ${error.message}` };
  }
  if (sequel.kind === 'fallback') {
    const heir = (await tx.threads.get(run.thread_id))?.agent_id;
    return {
      kind: 'handed_over',
      text: `${causeOf(error)}\n${heir} has taken over the thread, with its history. To give it back: `,
      slashCommand: `/agent ${run.agent_id}`,
      command: `garyx thread update ${shortId(run.thread_id)} --agent ${run.agent_id}`,
    };
  }
  const when = alerts.when(sequel.scheduled_for, tx.now);
  return {
    kind: 'parked',
    text: `${causeOf(error)}\nThe run goes on by itself at ${when}. To drop it: `,
    slashCommand: `/cancel ${shortId(sequel.schedule_id)}`,
    command: `garyx followup cancel ${shortId(sequel.schedule_id)}`,
  };
}

/** Its automation has said that it keeps failing, which stands for this failure too. */
async function keepsFailing(tx: Transaction, { automation_id, run_id, status }: Run) {
  const automation = automation_id ? await tx.automations.get(automation_id) : undefined;
  if (!automation || status !== 'failed') return false;
  const { last_outcome, failures_in_a_row } = automation;
  const isCounted = last_outcome?.run_id === run_id && !last_outcome.continues_at;
  return isCounted && failures_in_a_row >= LASTING_FAILURES;
}

function gistOf({ agent_id }: Run, error: Problem): string {
  if (error.code === 'logged_out') return `agent ${agent_id}`;
  if (error.code === 'budget_exceeded') return firstSentence(error);
  // Numbers are left out, since a request's id or a duration would make each repeat news.
  return causeOf(error).replace(/\w*\d\w*/g, '');
}

function firstSentence({ message }: Problem): string {
  return message.split(/\.\s/, 1)[0] ?? '';
}
