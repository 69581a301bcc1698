import { ApprovalCard } from '../approvals/card.tsx';
import { formatTime } from '../lib/format.ts';
import { hrefOf } from '../lib/route.ts';
import { useStore } from '../lib/store.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { Page, Section } from '../ui/page.tsx';
import { Loading, Problem } from '../ui/states.tsx';
import { Steady } from '../ui/steady.tsx';
import { type Trouble, useNeeds } from './needs.ts';
import { Runs } from './runs.tsx';
import { markSeen, seenUntil, useLooking } from './seen.ts';
import './overview.css';

export function Overview() {
  const since = useStore(seenUntil);
  useLooking();
  return (
    <Page
      title="Overview"
      summary={`What needs you, and what has run since ${formatTime(since)}.`}
      actions={<Button onClick={() => markSeen()}>Mark as seen</Button>}
    >
      <Needs key={since} />
      <Runs since={since} />
    </Page>
  );
}

function Needs() {
  const { needs, error } = useNeeds();
  const calm = (
    <p className="callout" data-tone="good">
      <Icon name="check" /> Nothing needs you.
    </p>
  );
  return (
    <Section title="Needs you">
      {!needs && (error ? <Problem message={error.message} /> : <Loading />)}
      {needs && (
        <Steady items={needs} keyOf={({ key }) => key} always>
          {(rows) =>
            rows.length === 0
              ? calm
              : rows.map(({ key, item, isGone }) =>
                  'approval' in item ? (
                    <ApprovalCard key={key} approval={item.approval} isOver={isGone} />
                  ) : (
                    <TroubleCard key={key} trouble={item} isOver={isGone} />
                  ),
                )
          }
        </Steady>
      )}
    </Section>
  );
}

function TroubleCard({ trouble, isOver }: { trouble: Trouble; isOver: boolean }) {
  const { tone, title, detail, verb, view = 'overview', href = hrefOf(view) } = trouble;
  return (
    <article className="card trouble" data-tone={isOver ? 'good' : tone}>
      <Icon name={isOver ? 'check' : 'alert'} />
      <div>
        <h3>{title}</h3>
        {detail && <p className="muted small verbatim">{detail}</p>}
      </div>
      {isOver ? (
        <Badge state="ok">Over</Badge>
      ) : (
        <a className="button" href={href}>
          {verb}
        </a>
      )}
    </article>
  );
}
