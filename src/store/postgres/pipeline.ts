import type { Query } from './pool.ts';

const IS_BLIND_WRITE = /^(insert|update|delete|select pg_notify)\b(?!.*\breturning\b)/s;
const WRITTEN_TABLE = /^(?:insert into|update) "?(\w+)/;
const MAX_PLANNED_PARAMETERS = 48;
const NO_RESULT = { command: '', rowCount: null, oid: 0, rows: [], fields: [] };

interface Statement {
  text: string;
  parameters: readonly unknown[];
}

interface Write extends Statement {
  table: string;
}

const names = new Map<string, string>();

/**
 * The statements of one transaction. Every node waits while it holds the lock, so it does not wait
 * for a write that returns nothing. Postgres takes statements in order, and after a failure refuses
 * the rest, so whatever is awaited next fails with that write's error. A write therefore gives no
 * count of rows: ask for them with `returning`.
 *
 * Each statement costs both sides more than a small row does. So such writes are held back until
 * something else is sent, and those that have nothing to do with each other go as one.
 */
export function pipelined(query: Query): Query {
  let failure: unknown;
  const held: Write[] = [];

  const send = (statement: Statement) =>
    query(statement.text, statement.parameters, nameOf(statement)).catch((error) => {
      failure ??= error;
      return NO_RESULT;
    });
  const sendHeld = () => held.length > 0 && void send(asOne(held.splice(0)));

  return async (text, parameters = []) => {
    const isBlind = IS_BLIND_WRITE.test(text);
    const table = isBlind && WRITTEN_TABLE.exec(text)?.[1];
    if (table) {
      const write = { text, parameters, table };
      if (!canJoin(write, held)) sendHeld();
      held.push(write);
      return NO_RESULT;
    }
    sendHeld();
    const result = send({ text, parameters });
    if (isBlind) return NO_RESULT;
    const answer = await result;
    if (failure) throw failure;
    return answer;
  };
}

/** The parts of one statement cannot see each other's changes, so none may name another's table. */
function canJoin(write: Write, held: readonly Write[]): boolean {
  const count = held.reduce((sum, { parameters }) => sum + parameters.length, 0);
  return (
    count + write.parameters.length <= MAX_PLANNED_PARAMETERS &&
    held.every(({ text, table }) => !write.text.includes(table) && !text.includes(write.table))
  );
}

function asOne(writes: readonly Write[]): Statement {
  const parameters: unknown[] = [];
  const texts = writes.map((write) => {
    const before = parameters.push(...write.parameters) - write.parameters.length;
    return write.text.replace(/\$(\d+)/g, (_, number) => `$${before + Number(number)}`);
  });
  const last = texts.pop() ?? '';
  const earlier = texts.map((text, index) => `write_${index} as (${text})`).join(', ');
  return { text: earlier ? `with ${earlier} ${last}` : last, parameters };
}

/** A statement over many rows has another text for each count, and Postgres would keep them all. */
function nameOf({ text, parameters: { length } }: Statement): string | undefined {
  if (length === 0 || length > MAX_PLANNED_PARAMETERS) return undefined;
  if (!names.has(text)) names.set(text, `statement ${names.size}`);
  return names.get(text);
}
