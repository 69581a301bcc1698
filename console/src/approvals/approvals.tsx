import { useQuery } from '@tanstack/react-query';
import { revealHidden } from '../../../src/base/text.ts';
import type { Approval } from '../../../src/client/index.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { gistOfArguments, personName, toolName } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { ThreadLink } from '../threads/link.tsx';
import { RunLinks } from '../threads/run-links.tsx';
import { Arguments } from '../ui/arguments.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Entry } from '../ui/entry.tsx';
import { Facts, Page, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { LiveList, Steady } from '../ui/steady.tsx';
import { Ago } from '../ui/time.tsx';
import { ApprovalCard, titleOf } from './card.tsx';
import { Verdict, VerdictBadge } from './verdict.tsx';
import { MAX_WAITING, waitingQuery } from './waiting.ts';

const idOf = ({ approval_id }: Approval) => approval_id;

export function Approvals() {
  return (
    <Page
      title="Approvals"
      summary="Calls and questions that wait for a person. A call that nobody answers is not made."
    >
      <Waiting />
      <Allowances />
      <Earlier />
    </Page>
  );
}

function Waiting() {
  const query = useQuery(waitingQuery);
  const empty = (
    <Empty icon="shield" title="Nothing is waiting">
      A call comes here when its tool has the rule <code>"ask"</code>, when an agent's CLI asks for
      permission, or when a sandbox meets an unknown host.
    </Empty>
  );
  return (
    <Section title="Waiting">
      <Loaded query={query}>
        {(approvals) => (
          <Steady items={approvals} keyOf={idOf} always>
            {(rows) =>
              rows.length === 0
                ? empty
                : rows.map(({ key, item, isGone }) => (
                    <ApprovalCard key={key} approval={item} isOver={isGone} />
                  ))
            }
          </Steady>
        )}
      </Loaded>
      {query.data?.length === MAX_WAITING && (
        <p className="muted small">These are the oldest. More may follow as you answer them.</p>
      )}
    </Section>
  );
}

function useNewest(status: 'allowed_for_thread' | 'any') {
  return usePagedList({
    queryKey: ['approvals', status],
    fetchPage: (cursor) => gateway().approvals.list({ status, order: 'newest', limit: 25, cursor }),
    itemsOf: (page) => page.approvals.filter((one) => one.status !== 'pending'),
  });
}

function Allowances() {
  const list = useNewest('allowed_for_thread');
  if (!list.data?.length) return null;
  return (
    <Section title="Allowed for a whole thread">
      <LiveList list={list} empty={null} keyOf={idOf}>
        {(rows) =>
          rows.map(({ key, item, isGone }) => (
            <article key={key} className="card heading" inert={isGone}>
              <div>
                <h3 className="mono">{toolName(item)}</h3>
                <Facts>
                  <ThreadLink id={item.thread_id} />
                  {item.answered_by && `by ${personName(item.answered_by)}`}
                  <Ago at={item.resolved_at ?? item.created_at} />
                </Facts>
              </div>
              <Confirm
                label="Take back"
                title={`Ask again for ${toolName(item)}?`}
                verb="Take back"
                onSubmit={() => gateway().approvals.revoke(key)}
              >
                <p>The next time in this thread, it will wait for approval.</p>
              </Confirm>
            </article>
          ))
        }
      </LiveList>
    </Section>
  );
}

function Earlier() {
  const list = useNewest('any');
  if (!list.data?.length && !list.hasNextPage) return null;
  return (
    <Section title="Earlier">
      <LiveList list={list} empty={null} keyOf={idOf}>
        {(rows) => (
          <ul className="rows">
            {rows.map(({ key, item }) => (
              <Settled key={key} approval={item} />
            ))}
          </ul>
        )}
      </LiveList>
    </Section>
  );
}

function Settled({ approval }: { approval: Approval }) {
  const { questions, answers, server, agent_id } = approval;
  const asked = questions?.map(({ question_id, text }) =>
    revealHidden(`${text} ${answers?.[question_id]?.join(', ') || '(no answer)'}`),
  );
  return (
    <Entry
      name={titleOf(approval)}
      gist={asked?.join(' · ') ?? gistOfArguments(approval.arguments)}
      outcome={<VerdictBadge ruling={approval} />}
      when={<Ago at={approval.created_at} />}
    >
      {asked && <p className="verbatim">{asked.join('\n')}</p>}
      {!asked && server !== NETWORK && <Arguments value={approval.arguments} />}
      <Verdict ruling={approval} />
      <p className="facts">{`Asked by ${agent_id}, for ${personName(approval)}`}</p>
      <RunLinks run={approval} />
    </Entry>
  );
}
