import { sql } from 'kysely';
import { formatJson, stringifyJson } from '../../base/raw-json.ts';
import type { OpenCallTable, ToolCallTable } from '../../core/journal/tables/tool-calls.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import type { ToolCall } from '../../protocol/tool-calls.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import { type Database, type Engine, fromJson } from '../schema.ts';
import { withAnswerers } from './approvals.ts';
import { intakeOf } from './intake.ts';
import { rowIsOn } from './on-node.ts';
import { readPage } from './paging.ts';

/** The most selective first. */
const FILTERS = ['run_id', 'thread_id', 'tool', 'server', 'outcome'] as const;

export function toolCallTable(db: Database, engine: Engine): ToolCallTable {
  const intake = intakeOf('tool_calls', db, engine);
  return {
    async insert(calls) {
      const rows = (await withAnswerers(db, calls)).map((call) => {
        const { thread_id, run_id, server, tool, outcome, started_at } = call;
        return { thread_id, run_id, server, tool, outcome, started_at, call: stringifyJson(call) };
      });
      await intake.insert(rows);
    },

    async list(filter) {
      let query = db.selectFrom(intake.allRows()).select(['position', 'call']);
      for (const [index, column] of FILTERS.filter((name) => filter[name]).entries()) {
        // SQLite may choose any of their indexes, and an expression rules one out.
        const operand = index === 0 ? sql.ref(column) : sql`${sql.ref(column)} || ''`;
        query = query.where(operand, '=', filter[column]);
      }
      // Words have no index, so a search reads the largest page and keeps what matches.
      const words = filter.q?.toLowerCase().match(/\S+/g);
      const limit = words ? MAX_PAGE_SIZE : filter.limit;
      const page = await readPage(query, { ...filter, limit, key: 'position', weigh: ['call'] });
      const found = page.rows
        .map(({ position, call }) => ({ position, call: fromJson<ToolCall>(call) }))
        .filter(({ call }) => !words || mentions(call, words));
      const rows = found.slice(0, filter.limit);
      return {
        tool_calls: rows.map(({ call }) => call),
        next_cursor: found.length > rows.length ? String(rows.at(-1)?.position) : page.next_cursor,
      };
    },

    async prune(time, limit) {
      await intake.file();
      const oldest = db
        .selectFrom('tool_calls')
        .select('position')
        .orderBy('position')
        .limit(limit);
      const deleted = await db
        .deleteFrom('tool_calls')
        .where('position', 'in', oldest)
        .where('started_at', '<', time)
        .returning('position')
        .execute();
      return deleted.length;
    },
  };
}

function mentions(call: ToolCall, words: string[]): boolean {
  const { error, agent_id, sender } = call;
  const parts = [qualifiedName(call), formatJson(call.arguments ?? {}), error, agent_id, sender];
  const text = parts.join(' ').toLowerCase();
  // In the arguments, a quote or a backslash is escaped.
  return words.every(
    (word) => text.includes(word) || text.includes(JSON.stringify(word).slice(1, -1)),
  );
}

export function openCallTable(db: Database): OpenCallTable {
  return {
    async insert(call, node_id) {
      const row = { call_id: call.call_id, node_id, call: stringifyJson(call) };
      await db.insertInto('open_calls').values(row).execute();
    },

    async delete(callId) {
      const query = db.deleteFrom('open_calls').where('call_id', '=', callId);
      return (await query.returning('call_id').execute()).length > 0;
    },

    async takeAll(nodeId) {
      const rows = await db
        .deleteFrom('open_calls')
        .where(rowIsOn(nodeId))
        .returning('call')
        .execute();
      return rows.map((row) => fromJson<ToolCall>(row.call));
    },
  };
}
