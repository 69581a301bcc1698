// The MCP SDK parses and writes JSON itself. So that it changes nothing, each raw part passes
// through it as a string that holds the part's text, and is put back in what the SDK writes.
import { endOfString } from './json-scan.ts';
import { spellOnOneLine, stringifyJson } from './raw-json.ts';

/** No text that we carry can guess it. */
const MARK = crypto.randomUUID();

/** A copy that JSON.stringify can write without loss. */
export function withStandIns<Value>(value: Value): Value {
  return JSON.parse(stringifyJson(value, (raw) => JSON.stringify(MARK + spellOnOneLine(raw))));
}

/** `text` is JSON, or whole lines that hold some. */
export function withoutStandIns(text: string): string {
  let restored = '';
  let from = 0;
  for (let at = text.indexOf(`"${MARK}`); at !== -1; at = text.indexOf(`"${MARK}`, from)) {
    const end = endOfString(text, at);
    const standIn: string = JSON.parse(text.slice(at, end));
    restored += text.slice(from, at) + standIn.slice(MARK.length);
    from = end;
  }
  return restored + text.slice(from);
}
