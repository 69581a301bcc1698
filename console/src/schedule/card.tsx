import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { oneLine } from '../../../src/base/text.ts';
import type { Automation } from '../../../src/client/index.ts';
import { causeOf, needsPerson } from '../../../src/protocol/words/outcomes.ts';
import { formatDay, formatTime } from '../lib/format.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { ThreadLink } from '../threads/link.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Facts } from '../ui/page.tsx';
import { Problem, Warning } from '../ui/states.tsx';
import { Ago, Countdown } from '../ui/time.tsx';
import { ActivityTable } from './activity.tsx';
import { describeSchedule } from './timing.ts';

interface Props {
  automation: Automation;
  isGone: boolean;
  onEdit(): void;
  onNewSecret(automation: Automation): void;
}

export function AutomationCard({ automation, isGone, onEdit, onNewSecret }: Props) {
  const { automation_id: id, label, paused, next_times, thread_id, reply_to, webhook } = automation;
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
    <article className="card stack" inert={isGone}>
      <header className="heading">
        <div className="actions">
          <h3>{label}</h3>
          {!next_times[0] && (paused || automation.schedule.kind === 'once') && (
            <Badge state={paused ? 'paused' : 'finished'} />
          )}
        </div>
        <div className="actions automation-actions">
          <Button onClick={onEdit}>Edit</Button>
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
      </header>
      <p className="verbatim">{oneLine(automation.prompt, 600)}</p>
      <div>
        <Facts>
          {describeSchedule(automation)}
          {thread_id ? (
            <ThreadLink id={thread_id} />
          ) : (
            `A new ${automation.worktree ? 'worktree' : 'thread'} each time`
          )}
          {automation.agent_id}
          {automation.workspace_dir}
          {reply_to && `Reports to ${reply_to.chat} on ${reply_to.account}`}
        </Facts>
        {next_times[0] && (
          <p className="muted small">
            Runs <Countdown to={next_times[0]} />:{' '}
            {next_times.map((at) => formatDay(at, automation.timezone)).join('; then ')}
          </p>
        )}
      </div>
      {webhook && (
        <div className="heading">
          <span className="mono small verbatim">{webhook.url}</span>
          <Confirm
            label="New secret"
            title="Replace the webhook's secret?"
            verb="Replace"
            onSubmit={() => automations.update(id, { new_secret: true }).then(onNewSecret)}
          >
            <p>Whatever sends the old one will be refused.</p>
          </Confirm>
        </div>
      )}
      <LastOutcome automation={automation} />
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

function LastOutcome({ automation }: { automation: Automation }) {
  const { last_outcome: last, failures_in_a_row: failures } = automation;
  if (!last) return null;
  const { at, status, error, thread_id, continues_at } = last;
  const run = thread_id ? <a href={hrefOf('threads', thread_id)}>last run</a> : 'last run';
  const ending = (
    <>
      The {run} {status === 'interrupted' ? 'was interrupted' : status} <Ago at={at} />
    </>
  );
  if (!error || !needsPerson(last)) return <p className="facts">{ending}.</p>;
  return (
    <Warning tone={continues_at ? 'warning' : 'bad'}>
      {ending}
      {failures > 1 && `, making ${failures} in a row`}: {causeOf(error)}
      {continues_at && ` It goes on at ${formatTime(continues_at)}.`}
    </Warning>
  );
}
