// Some texts take the lexer quadratic time, and an agent may write anything. Past these limits,
// which ordinary prose is far from, there are no tokens and the text is shown as it was written.
import { Lexer, type Token } from 'marked';
import remend from 'remend';

const MAX_LENGTH = 50_000;
/** Work is counted in characters. At each step the lexer may look at all the text that is left. */
const MAX_WORK = 20_000_000;
/** Runs that cost too much within one step, where the work cannot be counted. */
const FLOOD = /\s{1000}|(?:> ?){200}|(?:[*+-] ){200}/;
const MAX_MENDED_LENGTH = 4000;

/** In a text that is still arriving, open marks such as `**` are closed so that they do not flash. */
export function lex(text: string, isUnfinished = false): Token[] | undefined {
  if (text.length > MAX_LENGTH || FLOOD.test(text)) return undefined;
  const tokens = lexWithinLimits(text);
  const last = tokens?.at(-1);
  if (!isUnfinished || !tokens || !last || last.raw.length > MAX_MENDED_LENGTH) return tokens;
  const mended = lex(remend(last.raw, { linkMode: 'text-only', katex: false }));
  return [...tokens.slice(0, -1), ...(mended ?? [last])];
}

function lexWithinLimits(text: string): Token[] | undefined {
  let work = 0;
  const count = (rest: string) => {
    work += rest.length;
    if (work > MAX_WORK) throw new RangeError('Too much work');
    return undefined;
  };
  try {
    const extensions = { inline: [count], renderers: {}, childTokens: {} };
    return new Lexer({ gfm: true, breaks: true, extensions }).lex(text);
  } catch {
    // Too much work, or nesting deep enough to overflow the stack.
    return undefined;
  }
}
