import { isObject, type JsonObject } from '../../base/json.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';

/** The lists whose items are asked for by name. */
const NAMED_ITEMS: Record<string, string | undefined> = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
};

/** A result as an agent may see it. Rules and calls go by a tool's name, so that never changes. */
export function resultForAgent(method: string, result: JsonObject, redactor: Redactor): JsonObject {
  const key = NAMED_ITEMS[method];
  const items = key && result[key];
  if (!Array.isArray(items) || !key) return redactor.forAgent(result);

  const named = items.map((item) =>
    isObject(item) ? { ...redactor.forAgent(item), name: item.name } : redactor.forAgent(item),
  );
  return { ...redactor.forAgent({ ...result, [key]: [] }), [key]: named };
}
