// Finds where the parts of a JSON text end, and checks them on the way, without building anything.
// Each function takes the index at which a part starts, gives the index just after it, and throws
// a SyntaxError on what JSON.parse would refuse.

const QUOTE = 0x22;
/** It takes a limited number of escapes at a time, since each uses the engine's stack. */
const IN_STRING = /(?:[ !#-[\]-\uffff]+|\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})){1,1000}/y;
const NUMBER_OR_WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

export function endOfSpace(text: string, start: number): number {
  for (let at = start; ; at++) {
    const code = text.charCodeAt(at);
    if (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09) return at;
  }
}

/** One of `{}[]:,`, with the space around it. */
export function endOfMark(text: string, start: number, mark: string): number {
  const at = endOfSpace(text, start);
  if (text[at] !== mark) throw unexpected(text, at);
  return endOfSpace(text, at + 1);
}

export function endOfString(text: string, start: number): number {
  if (text.charCodeAt(start) !== QUOTE) throw unexpected(text, start);
  let at = start + 1;
  while (text.charCodeAt(at) !== QUOTE) at = endOfMatch(text, at, IN_STRING);
  return at + 1;
}

/** It keeps a stack of its own, so no depth is too much for it. */
export function endOfValue(text: string, start: number): number {
  const closers: string[] = [];
  let at = start;
  for (;;) {
    const first = text[at];
    const opens = first === '{' || first === '[';
    if (opens) closers.push(first === '{' ? '}' : ']');
    at = opens ? at + 1 : first === '"' ? endOfString(text, at) : endOfMatch(text, at);

    let needsComma = !opens;
    for (;;) {
      if (closers.length === 0) return at;
      at = endOfSpace(text, at);
      if (text[at] !== closers[closers.length - 1]) break;
      closers.pop();
      needsComma = true;
      at++;
    }
    if (needsComma) at = endOfMark(text, at, ',');
    if (closers[closers.length - 1] === '}') at = endOfMark(text, endOfString(text, at), ':');
  }
}

export function unexpected(text: string, at: number): SyntaxError {
  const what = at < text.length ? JSON.stringify(text[at]) : 'end';
  return new SyntaxError(`Unexpected ${what} in JSON at position ${at}`);
}

function endOfMatch(text: string, start: number, pattern = NUMBER_OR_WORD): number {
  pattern.lastIndex = start;
  if (!pattern.test(text)) throw unexpected(text, start);
  return pattern.lastIndex;
}
