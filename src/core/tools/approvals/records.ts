// Finding and closing approvals, inside somebody's transaction.
import type { Approval, ApprovalStatus, Person } from '../../../protocol/approvals.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Tables } from '../../journal/store.ts';

/** The id of the earlier answer that allowed this tool for the whole thread, if there is one. */
export async function allowanceFor(
  tx: Transaction,
  threadId: string,
  tool: Pick<Approval, 'server' | 'tool'>,
) {
  return (await tx.approvals.idsIn(threadId, 'allowed_for_thread', tool))[0];
}

/** Closes the requests of a run that is ending, however it ends. */
export async function cancelApprovals(tx: Transaction, threadId: string, runId: string) {
  for (const approvalId of await tx.approvals.idsIn(threadId, 'pending')) {
    const approval = await tx.approvals.get(approvalId);
    if (approval?.run_id === runId) await resolve(tx, approval, 'cancelled', null);
  }
}

export async function requireApproval(tables: Tables, approvalId: string): Promise<Approval> {
  const approval = await tables.approvals.get(approvalId);
  if (approval) return approval;
  const message = `There is no approval "${approvalId}". See \`garyx approval list\`.`;
  throw new GaryxError('not_found', message);
}

export async function resolveById(
  tx: Transaction,
  id: string,
  status: ApprovalStatus,
  by: Person | null,
) {
  const approval = await tx.approvals.get(id);
  if (approval?.status === 'pending') await resolve(tx, approval, status, by);
}

/** The answers to the first of several questions count for nothing without the rest. */
export async function resolve(
  tx: Transaction,
  { answers: _partial, ...approval }: Approval,
  status: ApprovalStatus,
  answered_by: Person | null,
  { reason, answers }: Pick<Approval, 'reason' | 'answers'> = {},
): Promise<Approval> {
  const { approval_id, thread_id, run_id } = approval;
  const outcome = { status, answered_by, ...(reason && { reason }), ...(answers && { answers }) };
  const resolved = { ...approval, ...outcome, resolved_at: tx.now };
  await tx.approvals.save(resolved);
  await tx.record({ type: 'approval_resolved', thread_id, run_id, approval_id, ...outcome });
  return resolved;
}
