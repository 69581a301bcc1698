// What a thread waits for. It is worked out from approvals and follow-ups, so it cannot go stale.
import { type RawBuilder, type SqlBool, sql } from 'kysely';
import { WaitingFor } from '../../protocol/runs.ts';

/** The rows that make their thread wait. The conditions are those of the partial indexes. */
const CAUSES: Record<WaitingFor, RawBuilder<unknown>> = {
  approval: sql`approvals as cause where cause.status = 'pending' and is_question = 0`,
  answer: sql`approvals as cause where cause.status = 'pending' and is_question = 1`,
  usage_limit: sql`followups as cause where woken_run_id is null and kind <> 'scheduled'`,
  followup: sql`followups as cause where woken_run_id is null`,
};

/** The first of `kinds` that holds, for a query of any table that has a `thread_id`. */
export function waitingFor(table: string, kinds: readonly WaitingFor[] = WaitingFor.options) {
  const cases = kinds.map(
    (kind) => sql`when exists (select 1 from ${CAUSES[kind]}
      and cause.thread_id = ${sql.ref(`${table}.thread_id`)}) then ${sql.lit(kind)}`,
  );
  return sql<WaitingFor | null>`case ${sql.join(cases, sql` `)} end`;
}

/** For a query of threads. It starts from the causes, which are few beside the threads. */
export function isWaitingFor(kind: WaitingFor) {
  return sql<SqlBool>`thread_id in (select thread_id from ${CAUSES[kind]})
    and ${waitingFor('threads')} = ${kind}`;
}
