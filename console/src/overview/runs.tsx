import { useMemo } from 'react';
import { DAY_MS } from '../../../src/base/clock.ts';
import { oneLine } from '../../../src/base/text.ts';
import type { ListedRun } from '../../../src/client/index.ts';
import { ORIGINS } from '../../../src/protocol/origins.ts';
import { runsLaterLine } from '../../../src/protocol/words/changes.ts';
import { causeOf, needsPerson, outcomeOf } from '../../../src/protocol/words/outcomes.ts';
import { ChangeCount } from '../changes/count.tsx';
import { formatCost, formatSpan, formatTime, plural } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { automationHref, changesHref, hrefOf, timelineHref, useParams } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge, labelOf } from '../ui/badge.tsx';
import { Choice } from '../ui/controls.tsx';
import { proseOf } from '../ui/markdown/prose.ts';
import { Facts, Section } from '../ui/page.tsx';
import { Empty, Warning } from '../ui/states.tsx';
import { LiveList } from '../ui/steady.tsx';

const PERIODS: Record<string, string> = { new: 'New', day: '24 hours', week: '7 days' };
const DAYS: Record<string, number> = { day: 1, week: 7 };
const EXCERPT_LENGTH = 200;

export function Runs({ since: seen }: { since: string }) {
  const [{ period = 'new' }, setParams] = useParams();
  const since = useMemo(() => {
    const days = DAYS[period];
    return days ? new Date(Date.now() - days * DAY_MS).toISOString() : seen;
  }, [period, seen]);
  const list = usePagedList({
    queryKey: ['runs', 'since', since],
    fetchPage: (cursor) => gateway().runs.list({ since, limit: 50, cursor }),
    itemsOf: (page) => page.runs,
  });
  const empty = (
    <Empty icon="sun" title={`No runs since ${formatTime(since)}`}>
      Start a <a href={hrefOf('threads', 'new')}>thread</a>, or put a prompt on a{' '}
      <a href={hrefOf('schedule')}>schedule</a>.
    </Empty>
  );
  const choose = (chosen: string) => setParams({ period: chosen });

  return (
    <Section
      title="Runs"
      actions={<Choice label="Period" options={PERIODS} value={period} onChange={choose} />}
    >
      <LiveList key={since} list={list} empty={empty} keyOf={(run) => run.run_id}>
        {(rows) => (
          <ul className="rows">
            {rows.map(({ key, item }) => (
              <Row key={key} run={item} />
            ))}
          </ul>
        )}
      </LiveList>
    </Section>
  );
}

function Row({ run }: { run: ListedRun }) {
  const { started_at, ended_at, error, changes, undone_at, automation_id, usage } = run;
  const said = run.silent ? 'Nothing to report.' : proseOf(run.text) || run.prompt;
  const excerpt =
    error && needsPerson(run) ? causeOf(error, EXCERPT_LENGTH) : oneLine(said, EXCERPT_LENGTH);
  const cost = usage?.cost_usd ?? null;
  return (
    <li className="run">
      <div>
        <a className="run-title" href={hrefOf('threads', run.thread_id)}>
          {run.thread_title ?? 'Untitled'}
        </a>
        {excerpt !== run.thread_title && <p className="run-excerpt">{excerpt}</p>}
        {changes?.runs_later && <Warning>{runsLaterLine(changes.runs_later)}</Warning>}
        <Facts>
          {formatTime(started_at ?? run.created_at)}
          {run.agent_id}
          {started_at && ended_at && formatSpan(Date.parse(ended_at) - Date.parse(started_at))}
          {started_at && ended_at && (cost === null ? 'cost unknown' : formatCost(cost))}
          {automation_id ? (
            <a href={automationHref(automation_id)}>Automation</a>
          ) : (
            run.origin !== 'message' && ORIGINS[run.origin].label
          )}
          {started_at && <a href={timelineHref(run)}>Timeline</a>}
        </Facts>
      </div>
      <div className="run-end">
        <Badge state={stateOf(run)}>{labelOf(outcomeOf(run))}</Badge>
        {changes && (
          <a className="chip" href={changesHref(run)}>
            {plural(changes.files, 'file')}
            <ChangeCount {...changes} isUndone={Boolean(undone_at)} />
          </a>
        )}
      </div>
    </li>
  );
}

/** The state whose colour its outcome takes. */
function stateOf(run: ListedRun): string {
  if (run.waiting_for) return 'waiting';
  if (run.continuation_run_id || run.joined_run_id) return 'over';
  if (needsPerson(run)) return 'failed';
  return run.status === 'interrupted' ? 'over' : run.status;
}
