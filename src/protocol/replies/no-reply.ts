// The word with which an agent says that it has nothing to say. Models dress it in emphasis, quotes
// and full stops, or add it to a report. The record keeps it, and whatever shows a reply drops it.

export const NO_REPLY = 'NO_REPLY';

const OPENING = `[*_~\`"'“‘«[(<{]{0,6}`;
const CLOSING = `[*_~\`"'”’»\\])>}/.!。]{0,8}`;
const WORD = String.raw`${OPENING}NO\\?_REPLY${CLOSING}`;
const FENCE = '`{3,}';

const OWN_LINE = new RegExp(
  String.raw`^(?:${FENCE}\w*\s{1,4}${WORD}\s{1,4}${FENCE}|[ \t>#-]{0,8}${WORD})[ \t]*$\s*`,
  'gim',
);
const AFTER_SENTENCE = new RegExp(String.raw`(?<=[.!?。！？…]) ?${WORD}[ \t]*$`, 'gm');
const BEFORE_SENTENCE = new RegExp(`^${WORD}(?:(?<=[.!。])|:| [-–—]|—) ?`, 'gm');
const AT_AN_EDGE = new RegExp(
  String.raw`^${WORD},? |(?: [-–—→])?(?: |(?<![ -~]))${WORD}[ \t]*$`,
  'gm',
);
const UNDER_WAY = new RegExp(
  String.raw`${OPENING}(?:NO\\?_REPLY|(?:\bN(?:O\\?(?:_(?:R(?:E(?:PL?)?)?)?)?)?)?$)`,
);

/**
 * `wasOffered` is for a run whose prompt named the word. In a reply to a person it is kept inside
 * a sentence, where it is being talked about.
 */
export function withoutNoReply(text: string, wasOffered: boolean): string {
  if (!/no\\?_reply/i.test(text)) return text;
  const patterns = [OWN_LINE, AFTER_SENTENCE, BEFORE_SENTENCE, ...(wasOffered ? [AT_AN_EDGE] : [])];
  const rest = patterns.reduce((left, pattern) => left.replace(pattern, ''), text);
  return rest === text ? text : rest.trimEnd();
}

export function isNoReply(message: string): boolean {
  return message.trim() !== '' && withoutNoReply(message, true).trim() === '';
}

/** As much of a message that is still being written as cannot turn out to be the word. */
export function beforeNoReply(unfinished: string): string {
  return unfinished.slice(0, unfinished.search(UNDER_WAY));
}
