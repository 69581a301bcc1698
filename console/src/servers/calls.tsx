import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { oneLine } from '../../../src/base/text.ts';
import { formatSpan, toolName } from '../lib/format.ts';
import { BY_CURSOR } from '../lib/query.ts';
import { timelineHref } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Outcome } from '../threads/call.tsx';
import { Choice } from '../ui/controls.tsx';
import { Facts, Section, Table } from '../ui/page.tsx';
import { Empty, Listed } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

const FILTERS = { all: 'All', error: 'Errors', denied: 'Denied' };

/** The audit, newest first. */
export function RecentCalls() {
  const [filter, setFilter] = useState<keyof typeof FILTERS>('all');
  const outcome = filter === 'all' ? undefined : filter;
  const list = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['tool-calls', { outcome }],
    queryFn: ({ pageParam }) =>
      gateway().toolCalls.list({ order: 'newest', outcome, limit: 25, cursor: pageParam }),
    select: ({ pages }) => pages.flatMap((page) => page.tool_calls),
    placeholderData: keepPreviousData,
  });
  const empty = (
    <Empty icon="timeline" title="No such calls on record">
      Every call that crosses the gateway is listed here, with a link to its run.
    </Empty>
  );

  return (
    <Section
      title="Recent calls"
      actions={<Choice label="Outcome" options={FILTERS} value={filter} onChange={setFilter} />}
    >
      <Listed list={list} empty={empty}>
        {(calls) => (
          <Table label="Recent calls" columns={['Tool', 'Outcome', 'Time', 'When', 'Agent']}>
            {calls.map((call) => (
              <tr key={call.call_id}>
                <td className="mono clip">
                  <a href={timelineHref(call)}>{toolName(call)}</a>
                </td>
                <td>
                  <Outcome state={call.outcome} />
                </td>
                <td className="clip">{formatSpan(call.duration_ms)}</td>
                <td>
                  <Ago at={call.started_at} />
                </td>
                <td className="prose">
                  <Facts>
                    {call.agent_id}
                    {call.schedule_id && 'polled for a watch'}
                    {call.error && oneLine(call.error, 120)}
                  </Facts>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Listed>
    </Section>
  );
}
