// Events, approvals and audit rows hold a call's arguments, which must read as they were written.
import { type Plan, parseAll, parseJson } from '../../base/raw-json.ts';

const keepArguments: Plan = (key, firstCharacter) => {
  // A watch's arguments are part of a request that has a schema, so only their numbers stay text.
  if (key === 'watch' || key === 'schedule') return parseAll;
  return key === 'arguments' && firstCharacter !== '"' ? 'raw' : keepArguments;
};

/** Reads JSON that the gateway wrote. A call's `arguments` in it are a `RawJson`, unless cut. */
export function parseRecord<Value>(text: string): Value {
  return text.includes('"arguments":')
    ? (parseJson(text, keepArguments) as Value)
    : JSON.parse(text);
}
