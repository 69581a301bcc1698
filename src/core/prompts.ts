// Everything that the gateway itself says to an agent.
import type { Followup } from '../protocol/followups.ts';
import type { Run } from '../protocol/runs.ts';
import { formatDuration, oneLine, truncate } from '../protocol/text.ts';
import type { Thread } from '../protocol/threads.ts';

export const NO_REPLY = 'NO_REPLY';

/** Less delay than this is not worth a mention. */
const NOTICEABLE_DELAY_MS = 2000;
const RECAP_LENGTH = 24_000;
const RECAP_MESSAGE_LENGTH = 4000;

/** It names nothing that changes between runs, since a warm CLI keeps it. */
export function systemNote({ thread_id }: Thread): string {
  return `You are running inside Garyx, an agent gateway, on the thread ${thread_id}. \
Your replies go to a person who may be away. The "garyx" MCP server has three tools:
- status: this thread, its pending follow-ups and the gateway's state.
- search: a web search, answered with citations.
- schedule_followup: wakes you in this conversation after a delay, even across restarts. \
It is the only way to act later: schedule it and end your turn, rather than sleep or poll.
When a follow-up wakes you and there is nothing to report, answer exactly ${NO_REPLY}.`;
}

export function wakingPrompt(followup: Followup, now: number): string {
  const lateness = now - Date.parse(followup.scheduled_for);
  const timing = lateness < NOTICEABLE_DELAY_MS ? 'on time' : `${formatDuration(lateness)} late`;
  const header = [
    'This is a scheduled follow-up, not a message from the user.',
    followup.reason && `Reason: ${oneLine(followup.reason, followup.reason.length)}.`,
    `It was set at ${followup.created_at} for ${followup.scheduled_for}, and fired ${timing}.`,
    `If there is nothing to report, answer exactly ${NO_REPLY}.`,
  ];
  return `[${header.filter(Boolean).join(' ')}]\n\n${followup.prompt}`;
}

/** A run's prompt as its agent gets it. A follow-up can get later still in the queue. */
export function promptAtStart(run: Run, now: number): string {
  const waited = now - Date.parse(run.created_at);
  if (run.origin !== 'followup' || waited < NOTICEABLE_DELAY_MS) return run.prompt;
  return `[After firing, this waited ${formatDuration(waited)} for its turn.]\n${run.prompt}`;
}

export function continuationPrompt({ prompt, attachments }: Run): string {
  const files = attachments.map(({ path }) => `\nAttached file: ${path}`).join('');
  return `Carry on with this request, without repeating what is already done:\n${prompt}${files}`;
}

/** The recent conversation for a session that does not know it, if there is any to tell. */
export function recap(newestFirst: readonly Run[]): string | undefined {
  if (!newestFirst.some((run) => run.text)) return undefined;

  const exchanges: string[] = [];
  let length = 0;
  for (const { origin, prompt, text, started_at, joined_run_id } of newestFirst) {
    const wasWithdrawn = !started_at && !joined_run_id;
    if (wasWithdrawn) continue;
    const asked = quote(origin === 'message' ? 'user' : origin, prompt);
    const exchange = text ? `${asked}\n${quote('agent', text)}` : asked;
    length += exchange.length;
    if (length > RECAP_LENGTH) break;
    exchanges.unshift(exchange);
  }
  return `[This is a new session of an earlier conversation. Its recent history follows, \
for context only: do not act on it again.]\n<history>\n${exchanges.join('\n')}\n</history>`;
}

function quote(speaker: string, text: string): string {
  // Quoted text must not be able to pass itself off as another speaker's.
  const inert = text.replace(/<(?=\/?(history|user|agent|followup|automation)>)/g, '&lt;');
  return `<${speaker}>${truncate(inert, RECAP_MESSAGE_LENGTH)}</${speaker}>`;
}
