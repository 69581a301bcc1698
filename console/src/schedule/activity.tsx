import { formatTime, plural } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { timelineHref } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Facts, Table } from '../ui/page.tsx';
import { Listed } from '../ui/states.tsx';

export function ActivityTable({ id }: { id: string }) {
  const list = usePagedList({
    queryKey: ['automations', id, 'activity'],
    fetchPage: (cursor) => gateway().automations.activity(id, { limit: 10, cursor }),
    itemsOf: (page) => page.activity,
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
