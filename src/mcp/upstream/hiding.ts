import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { isObject, type JsonObject } from '../../base/json.ts';
import { RawJson } from '../../base/raw-json.ts';
import { HIDDEN_FROM_AGENT } from '../../base/redactor/markers.ts';
import { type Redactor, STEP_LENGTH } from '../../base/redactor/redactor.ts';

/** The lists whose items are asked for by name. */
const NAMED_ITEMS: Record<string, string | undefined> = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
};

/** A result as an agent may see it. Rules and calls go by a tool's name, so that never changes. */
export function resultForAgent(
  method: string,
  result: JsonObject,
  redactor: Redactor,
): JsonObject | Promise<JsonObject> {
  if (Object.values(result).some(isLong)) return inSteps(method, result, redactor);
  const key = NAMED_ITEMS[method];
  const items = key && result[key];
  if (!Array.isArray(items) || !key) return redactor.forAgent(result);

  const named = items.map((item) =>
    isObject(item) ? { ...redactor.forAgent(item), name: item.name } : redactor.forAgent(item),
  );
  return { ...redactor.forAgent({ ...result, [key]: [] }), [key]: named };
}

function isLong(member: unknown): member is RawJson {
  return member instanceof RawJson && member.text.length > STEP_LENGTH;
}

/** Other work goes on while the long members are searched. Each keeps its place among the rest. */
async function inSteps(
  method: string,
  result: JsonObject,
  redactor: Redactor,
): Promise<JsonObject> {
  const members = Object.entries(result);
  const short = Object.fromEntries(members.map(([key, it]) => [key, isLong(it) ? null : it]));
  const hidden = { ...(await resultForAgent(method, short, redactor)) };
  for (const [key, member] of members) {
    if (!isLong(member)) continue;
    const steps = redactor.jsonTextInSteps(member.text, HIDDEN_FROM_AGENT);
    let step: IteratorResult<void, string>;
    do {
      await nextLoopTurn();
      step = steps.next();
    } while (!step.done);
    hidden[redactor.forAgent(key)] = new RawJson(step.value);
  }
  return hidden;
}
