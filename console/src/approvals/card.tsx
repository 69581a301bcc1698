import { queryOptions } from '@tanstack/react-query';
import type { Approval } from '../../../src/client/index.ts';
import { listAll } from '../../../src/protocol/pages.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { personName, toolName } from '../lib/format.ts';
import { gateway } from '../lib/session.ts';
import { RunLinks } from '../threads/run-links.tsx';
import { Arguments } from '../ui/code.tsx';
import { Ago } from '../ui/time.tsx';
import { Answer } from './answer.tsx';

export const MAX_WAITING = 100;

/** Oldest first. A hidden tab asks too, for the count in its title. */
export const waitingQuery = queryOptions({
  queryKey: ['approvals', 'waiting'],
  queryFn: () => listAll(gateway().approvals.list, (page) => page.approvals, MAX_WAITING),
  refetchIntervalInBackground: true,
});

export function ApprovalCard({ approval, isOver }: { approval: Approval; isOver: boolean }) {
  const { agent_id, server, questions } = approval;
  return (
    <article className="card stack">
      <header>
        <h3 className={questions ? undefined : 'mono'}>{titleOf(approval)}</h3>
        <div className="approval-facts">
          <p className="facts clip">
            {agent_id}, for {personName(approval)}, <Ago at={approval.created_at} />
          </p>
          <RunLinks run={approval} />
        </div>
      </header>
      {server !== NETWORK && !questions && <Arguments value={approval.arguments} />}
      <Answer approval={approval} isOver={isOver} />
    </article>
  );
}

export function titleOf(approval: Approval): string {
  const { server, agent_id, questions } = approval;
  return questions ? `${server ?? agent_id} asks` : toolName(approval);
}
