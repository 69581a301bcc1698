import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { formatDuration, oneLine } from '../../../src/base/text.ts';
import type { Automation } from '../../../src/client/index.ts';
import { describeTrigger } from '../../../src/protocol/schedule-words.ts';
import { formatTime, plural } from '../lib/format.ts';
import { BY_CURSOR, mutateUnlessPending } from '../lib/query.ts';
import { timelineHref } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { ThreadLink } from '../threads/link.tsx';
import { Badge, labelOf } from '../ui/badge.tsx';
import { Button, Confirm } from '../ui/controls.tsx';
import { Facts, Section, Table } from '../ui/page.tsx';
import { Empty, Listed, Problem } from '../ui/states.tsx';
import { Countdown } from '../ui/time.tsx';
import { NewAutomation } from './new-automation.tsx';

export function Automations() {
  const list = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['automations'],
    queryFn: ({ pageParam }) => gateway().automations.list({ limit: 50, cursor: pageParam }),
    select: ({ pages }) => pages.flatMap((page) => page.automations),
  });
  const empty = (
    <Empty icon="clock" title="No automations">
      An automation gives an agent the same prompt on a schedule of yours.
    </Empty>
  );
  return (
    <Section title="Automations" actions={<NewAutomation />}>
      <Listed list={list} empty={empty}>
        {(automations) =>
          automations.map((one) => <AutomationCard key={one.automation_id} automation={one} />)
        }
      </Listed>
    </Section>
  );
}

function AutomationCard({ automation }: { automation: Automation }) {
  const { automation_id: id, label, prompt, paused, next_times, thread_id, agent_id } = automation;
  const [showsActivity, setShowsActivity] = useState(false);
  const { automations } = gateway();
  // One mutation serves both buttons, so that the card shows only the latest failure.
  const action = useMutation({
    mutationFn: async (verb: 'run' | 'pause' | 'resume') => {
      if (verb === 'run') await automations.run(id);
      else await automations.update(id, { paused: verb === 'pause' });
    },
    onSuccess: (_, verb) => verb === 'run' && setShowsActivity(true),
  });

  return (
    <article className="card stack">
      <header className="heading">
        <div className="actions">
          <h3>{label}</h3>
          {!next_times[0] && (paused || automation.schedule.kind === 'once') && (
            <Badge state={paused ? 'paused' : 'finished'} />
          )}
        </div>
        <div className="actions">
          {next_times[0] && (
            <span className="muted small">
              Runs <Countdown to={next_times[0]} />
            </span>
          )}
          <div className="actions">
            <Button onClick={() => mutateUnlessPending(action, 'run')}>Run now</Button>
            <Button onClick={() => mutateUnlessPending(action, paused ? 'resume' : 'pause')}>
              {paused ? 'Resume' : 'Pause'}
            </Button>
            <Confirm
              label="Delete"
              title={`Delete "${label}"?`}
              verb="Delete"
              onSubmit={() => automations.delete(id)}
            >
              <p>It will not run again. The threads of its earlier runs stay.</p>
            </Confirm>
          </div>
        </div>
      </header>
      <p className="verbatim">{oneLine(prompt, 600)}</p>
      <Facts>
        {describeSchedule(automation)}
        {thread_id ? <ThreadLink id={thread_id} /> : 'A new thread each time'}
        {agent_id}
      </Facts>
      <Problem message={action.error?.message} />
      <details
        open={showsActivity}
        onToggle={(event) => setShowsActivity(event.currentTarget.open)}
      >
        <summary>Activity</summary>
        {showsActivity && <ActivityTable id={id} />}
      </details>
    </article>
  );
}

function ActivityTable({ id }: { id: string }) {
  const list = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['automations', id, 'activity'],
    queryFn: ({ pageParam }) =>
      gateway().automations.activity(id, { limit: 10, cursor: pageParam }),
    select: ({ pages }) => pages.flatMap((page) => page.activity),
  });
  return (
    <Listed list={list} empty={<p className="muted small">It has not run yet.</p>}>
      {(activity) => (
        <Table label="Activity" columns={['When', 'Outcome', 'Note']}>
          {activity.map(
            ({
              at,
              scheduled_for,
              trigger,
              missed,
              outcome,
              message,
              thread_id,
              run_id,
              run_status,
            }) => (
              <tr key={`${at} ${run_id}`}>
                <td className="clip">
                  {thread_id && run_id ? (
                    <a href={timelineHref({ thread_id, run_id })}>{formatTime(at)}</a>
                  ) : (
                    formatTime(at)
                  )}
                </td>
                <td>
                  <Badge state={run_status ?? outcome} />
                </td>
                <td className="prose">
                  <Facts>
                    {scheduled_for ? 'On schedule' : `By ${trigger ?? 'hand'}`}
                    {missed > 0 && `${plural(missed, 'time')} missed`}
                    {message}
                  </Facts>
                </td>
              </tr>
            ),
          )}
        </Table>
      )}
    </Listed>
  );
}

function describeSchedule({ schedule, timezone }: Automation): string {
  switch (schedule.kind) {
    case 'interval':
      return `Every ${formatDuration(schedule.every_hours * 3_600_000)}`;
    case 'daily':
      return `${schedule.weekdays?.map(labelOf).join(', ') ?? 'Daily'} at ${schedule.time} (${timezone})`;
    case 'cron':
      return `Cron ${schedule.expression} (${timezone})`;
    case 'once':
      return `Once, at ${schedule.at}`;
    default:
      return `Runs ${describeTrigger(schedule)}`;
  }
}
