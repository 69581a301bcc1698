import type {
  Approval,
  ApprovalList,
  ApprovalQuery,
  ApprovalStatus,
} from '../../../protocol/approvals.ts';

export interface ApprovalTable {
  /** Inserts or replaces. */
  save(approval: Approval): Promise<void>;
  get(approvalId: string): Promise<Approval | undefined>;
  /** Oldest first. With `tool`, only the requests to call it. */
  idsIn(
    threadId: string,
    status: ApprovalStatus,
    tool?: Pick<Approval, 'server' | 'tool'>,
  ): Promise<string[]>;
  countPending(): Promise<number>;
  list(query: ApprovalQuery): Promise<ApprovalList>;
}
