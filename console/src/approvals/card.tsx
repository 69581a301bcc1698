import type { Approval } from '../../../src/client/index.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { personName, toolName } from '../lib/format.ts';
import { RunLinks } from '../threads/run-links.tsx';
import { Arguments } from '../ui/arguments.tsx';
import { Ago } from '../ui/time.tsx';
import { Answer } from './answer.tsx';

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
