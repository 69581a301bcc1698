import { useInfiniteQuery } from '@tanstack/react-query';
import type { Approval } from '../../../src/client/index.ts';
import { NETWORK } from '../../../src/protocol/tool-names.ts';
import { personName, toolName } from '../lib/format.ts';
import { BY_CURSOR } from '../lib/query.ts';
import { timelineHref } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { ThreadLink } from '../threads/link.tsx';
import { Badge } from '../ui/badge.tsx';
import { Arguments } from '../ui/code.tsx';
import { Facts, Page, Section, Table } from '../ui/page.tsx';
import { Empty, Listed } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Answer } from './answer.tsx';

function useApprovals(status: 'pending' | 'any', order: 'oldest' | 'newest', everyMs: number) {
  return useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['approvals', status, order],
    queryFn: ({ pageParam }) =>
      gateway().approvals.list({ status, order, limit: 25, cursor: pageParam }),
    select: ({ pages }) => pages.flatMap((page) => page.approvals),
    refetchInterval: everyMs,
  });
}

export function Approvals() {
  // Oldest first, so that a new one never moves a button from under the pointer.
  const pending = useApprovals('pending', 'oldest', 2000);
  const all = useApprovals('any', 'newest', 5000);
  const empty = (
    <Empty icon="shield" title="Nothing is waiting">
      A call comes here when its tool has the rule <code>"ask"</code>, when an agent's CLI asks for
      permission, or when a sandbox meets an unknown host.
    </Empty>
  );

  return (
    <Page
      title="Approvals"
      summary="Tool calls that wait for a person. One that nobody answers is not made."
    >
      <Section title="Waiting">
        <Listed list={pending} empty={empty}>
          {(approvals) =>
            approvals.map((approval) => <Question key={approval.approval_id} approval={approval} />)
          }
        </Listed>
      </Section>
      {all.data?.some(isSettled) && (
        <Section title="Earlier">
          <Listed list={all} empty={null}>
            {(approvals) => <History approvals={approvals.filter(isSettled)} />}
          </Listed>
        </Section>
      )}
    </Page>
  );
}

function isSettled({ status }: Approval): boolean {
  return status !== 'pending';
}

function History({ approvals }: { approvals: Approval[] }) {
  return (
    <Table label="Earlier approvals" columns={['Tool', 'Answer', 'By', 'Agent', 'Asked']}>
      {approvals.map((approval) => (
        <tr key={approval.approval_id}>
          <td className="mono clip">
            <a href={timelineHref(approval)}>{toolName(approval)}</a>
          </td>
          <td>
            <Badge state={approval.status} />
          </td>
          <td className="clip">{approval.answered_by ? personName(approval.answered_by) : '–'}</td>
          <td className="clip">{approval.agent_id}</td>
          <td>
            <Ago at={approval.created_at} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

function Question({ approval }: { approval: Approval }) {
  return (
    <article className="card stack">
      <header>
        <h3 className="mono">{toolName(approval)}</h3>
        <Facts>
          {`${approval.agent_id}, for ${personName(approval)}`}
          <Ago at={approval.created_at} />
          <ThreadLink id={approval.thread_id} />
          <a href={timelineHref(approval)}>Timeline</a>
        </Facts>
      </header>
      {approval.server !== NETWORK && <Arguments value={approval.arguments} />}
      <Answer approval={approval} />
    </article>
  );
}
