import type { ThreadEvent } from './events.ts';

/** The events after which a list of threads, runs, approvals or follow-ups may read differently. */
export const NEWS_TYPES: readonly string[] = [
  'run_queued',
  'run_started',
  'run_ended',
  'run_undone',
  'run_redone',
  'approval_requested',
  'approval_resolved',
  'question_answered',
  'allowance_revoked',
  'followup_scheduled',
  'followup_cancelled',
  'notice',
] satisfies ThreadEvent['type'][];

/** Says where to look. It is not stored, so it may be missed. */
export type News = Pick<ThreadEvent, 'type' | 'thread_id' | 'run_id'>;
