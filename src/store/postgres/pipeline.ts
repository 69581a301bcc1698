import type { Query } from './pool.ts';

const IS_BLIND_WRITE = /^(insert|update|delete|select pg_notify)\b(?!.*\breturning\b)/s;
const MAX_PLANNED_PARAMETERS = 32;
const NO_RESULT = { command: '', rowCount: null, oid: 0, rows: [], fields: [] };

const names = new Map<string, string>();

/**
 * The statements of one transaction. Every node waits while it holds the lock, so it does not wait
 * for a write that returns nothing. Postgres takes statements in order, and after a failure refuses
 * the rest, so whatever is awaited next fails with that write's error. A write therefore gives no
 * count of rows: ask for them with `returning`.
 */
export function pipelined(query: Query): Query {
  let failure: unknown;
  return async (text, parameters = []) => {
    const result = query(text, parameters, nameOf(text, parameters)).catch((error) => {
      failure ??= error;
      return NO_RESULT;
    });
    if (IS_BLIND_WRITE.test(text)) return NO_RESULT;
    const answer = await result;
    if (failure) throw failure;
    return answer;
  };
}

/** A statement over many rows has another text for each count, and Postgres would keep them all. */
function nameOf(text: string, { length }: readonly unknown[]): string | undefined {
  if (length === 0 || length > MAX_PLANNED_PARAMETERS) return undefined;
  if (!names.has(text)) names.set(text, `statement ${names.size}`);
  return names.get(text);
}
