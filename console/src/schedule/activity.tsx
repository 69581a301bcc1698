import type { Activity } from '../../../src/protocol/automations.ts';
import { formatTime, plural } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { timelineHref } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Facts, Table } from '../ui/page.tsx';
import { LiveList } from '../ui/steady.tsx';

export function ActivityTable({ id }: { id: string }) {
  const list = usePagedList({
    queryKey: ['automations', id, 'activity'],
    fetchPage: (cursor) => gateway().automations.activity(id, { limit: 10, cursor }),
    itemsOf: (page) => page.activity,
  });
  const empty = <p className="muted small">It has not run yet.</p>;
  return (
    <LiveList list={list} empty={empty} keyOf={({ at, run_id }) => `${at} ${run_id}`}>
      {(rows) => (
        <Table label="Activity" columns={['When', 'Outcome', 'Note']}>
          {rows.map(({ key, item }) => (
            <Row key={key} activity={item} />
          ))}
        </Table>
      )}
    </LiveList>
  );
}

function Row({ activity }: { activity: Activity }) {
  const { scheduled_for, trigger, missed, message, thread_id, run_id } = activity;
  const time = formatTime(activity.at);
  return (
    <tr>
      <td className="clip">
        {thread_id && run_id ? <a href={timelineHref({ thread_id, run_id })}>{time}</a> : time}
      </td>
      <td>
        <Badge state={activity.run_status ?? activity.outcome} />
      </td>
      <td className="prose">
        <Facts>
          {scheduled_for ? 'On schedule' : `By ${trigger ?? 'hand'}`}
          {missed > 0 && `${plural(missed, 'time')} missed`}
          {message}
        </Facts>
      </td>
    </tr>
  );
}
