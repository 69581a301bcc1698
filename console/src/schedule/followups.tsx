import { formatDuration, oneLine } from '../../../src/base/text.ts';
import type { Followup } from '../../../src/client/index.ts';
import { toolName } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { ThreadLink } from '../threads/link.tsx';
import { Badge } from '../ui/badge.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Facts, Section } from '../ui/page.tsx';
import { Empty, Listed } from '../ui/states.tsx';
import { Steady } from '../ui/steady.tsx';
import { Countdown } from '../ui/time.tsx';

export function Followups() {
  const list = usePagedList({
    queryKey: ['followups'],
    fetchPage: (cursor) => gateway().followups.list({ limit: 50, cursor }),
    itemsOf: (page) => page.followups,
  });
  const empty = (
    <Empty icon="clock" title="No follow-ups are pending">
      Ask an agent to look again later, or to watch for a change, and it sets one itself.
    </Empty>
  );
  return (
    <Section title="Follow-ups and watches">
      <Listed list={list} empty={empty}>
        {(followups) => (
          <Steady items={followups.toSorted(soonestFirst)} keyOf={(one) => one.schedule_id}>
            {(rows) =>
              rows.map(({ key, item, isGone }) => (
                <FollowupCard key={key} followup={item} isGone={isGone} />
              ))
            }
          </Steady>
        )}
      </Listed>
    </Section>
  );
}

function soonestFirst(a: Followup, b: Followup): number {
  return Date.parse(a.scheduled_for) - Date.parse(b.scheduled_for);
}

function FollowupCard({ followup, isGone }: { followup: Followup; isGone: boolean }) {
  const { schedule_id, thread_id, reason, prompt, watch, scheduled_for } = followup;
  const name = oneLine(reason ?? prompt, 120);
  return (
    <article className="card stack" inert={isGone}>
      <header className="heading">
        <div className="actions">
          <h3>{name}</h3>
          {watch && <Badge state="running">Watch</Badge>}
        </div>
        <div className="actions">
          <span className="muted small">
            {watch ? 'Deadline' : 'Wakes'} <Countdown to={scheduled_for} />
          </span>
          <Confirm
            label="Cancel"
            title={`Cancel this ${watch ? 'watch' : 'follow-up'}?`}
            verb="Cancel it"
            onSubmit={() => gateway().followups.cancel(schedule_id)}
          >
            <p className="verbatim">The agent will not be woken for "{name}".</p>
          </Confirm>
        </div>
      </header>
      {name !== prompt && <p className="verbatim">{oneLine(prompt, 600)}</p>}
      <Facts>
        <ThreadLink id={thread_id} />
        {watch && `Polls ${toolName(watch)} every ${formatDuration(watch.every_seconds * 1000)}`}
        {watch && (watch.until ? `until it says "${watch.until}"` : 'until it changes')}
      </Facts>
    </article>
  );
}
