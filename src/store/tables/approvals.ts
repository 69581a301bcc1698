import { stringifyJson } from '../../base/raw-json.ts';
import type { ApprovalTable } from '../../core/journal/tables/approvals.ts';
import type { Approval } from '../../protocol/approvals.ts';
import type { ToolCall } from '../../protocol/tool-calls.ts';
import { type Database, fromJson } from '../schema.ts';
import { isNotDeleted } from './deletion.ts';
import { countOf, readPage, startsWith } from './paging.ts';

export function approvalTable(db: Database): ApprovalTable {
  const select = () =>
    db.selectFrom('approvals').select(['position', 'approval']).where(isNotDeleted('approvals'));
  const toApproval = (row: { approval: string }) => fromJson<Approval>(row.approval);

  return {
    async save(approval) {
      const { approval_id, thread_id, status } = approval;
      const changing = { status, approval: stringifyJson(approval) };
      const kind = { tool_key: keyOf(approval), is_question: approval.questions ? 1 : 0 };
      await db
        .insertInto('approvals')
        .values({ approval_id, thread_id, ...kind, ...changing })
        .onConflict((conflict) => conflict.column('approval_id').doUpdateSet(changing))
        .execute();
    },

    async get(approvalId) {
      const row = await select().where('approval_id', '=', approvalId).executeTakeFirst();
      return row && toApproval(row);
    },

    async idsIn(thread_id, status, tool) {
      let query = db.selectFrom('approvals').select('approval_id').where(isNotDeleted('approvals'));
      query = query.where((row) => row.and({ thread_id, status }));
      if (tool) query = query.where((row) => row.and({ tool_key: keyOf(tool), is_question: 0 }));
      return (await query.orderBy('position').execute()).map((row) => row.approval_id);
    },

    countPending: () => countOf(db.selectFrom('approvals').where('status', '=', 'pending')),

    async list({ thread_id, status, id_prefix, ...paging }) {
      let query = select();
      if (thread_id) query = query.where('thread_id', '=', thread_id);
      if (id_prefix) query = query.where(startsWith('approval_id', id_prefix));
      if (status !== 'any') query = query.where('status', '=', status);
      const page = await readPage(query, { ...paging, key: 'position', weigh: ['approval'] });
      return { approvals: page.rows.map(toApproval), next_cursor: page.next_cursor };
    },
  };
}

function keyOf({ server, tool }: Pick<Approval, 'server' | 'tool'>): string {
  return JSON.stringify([server, tool]);
}

/** An approval goes with its thread, so the audit has its own record of who answered. */
export async function withAnswerers(db: Database, calls: readonly ToolCall[]): Promise<ToolCall[]> {
  const answered: ToolCall[] = [];
  for (const call of calls) {
    const approval = call.approval_id ? await approvalTable(db).get(call.approval_id) : undefined;
    answered.push(approval?.answered_by ? { ...call, answered_by: approval.answered_by } : call);
  }
  return answered;
}
