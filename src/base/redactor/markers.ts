// What stands in a secret's place. It depends on who reads it.
import { stringifyJson } from '../raw-json.ts';
import { Matcher } from './matcher.ts';

export const REDACTED = '[redacted]';

/**
 * An agent may write back what it has read. This marker is ours alone, so such a write is known by
 * its arguments, with nothing to remember, and the plain word stays free for anyone to use.
 */
export const HIDDEN_FROM_AGENT = `${REDACTED}[garyx]`;

/** A person who approves a call must know that it carries a secret, and not just a word. */
export const SENT_AS_IT_IS = `${REDACTED}[the real secret is sent]`;

const agentMarker = new Matcher();
agentMarker.add(HIDDEN_FROM_AGENT);

/** Why a call may not go ahead, if it would put the marker where a secret belongs. */
export function markerRefusal(args: unknown): string | undefined {
  const text = stringifyJson(args ?? {});
  let match = agentMarker.next(text, 0);
  while (match && match.end === match.start) match = agentMarker.next(text, match.start + 1);
  if (!match) return undefined;
  return (
    `This was not done: its arguments hold ${HIDDEN_FROM_AGENT}, which stands for a secret that ` +
    'the gateway hid from you. Sent on, it would take the place of the real value. Leave that ' +
    'value as it is, for example by editing only other lines, or ask the user to make the change.'
  );
}
