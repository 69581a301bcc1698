import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type {
  BudgetStatus,
  UsageReport,
  UsageRow,
  UsageTotals,
} from '../../../src/protocol/usage.ts';
import { percent, plural } from '../lib/format.ts';
import { slowPoll } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { ThreadLink } from '../threads/link.tsx';
import { Choice } from '../ui/controls.tsx';
import { Page, Section, Stat, Table } from '../ui/page.tsx';
import { Empty, Loaded, Warning } from '../ui/states.tsx';
import { Countdown } from '../ui/time.tsx';
import { describeSpent, figureOf, isSpent, MEASURES, toneAt } from './measures.ts';
import { Plot } from './plot.tsx';
import './usage.css';

const RANGES = { 7: '7 days', 30: '30 days', 90: '90 days' };
const PLOTS = {
  runs_per_day: 'Runs',
  tokens_per_day: 'Tokens',
  usd_per_day: 'Cost',
  searches_per_day: 'Searches',
};
const TOP_ROWS = 10;

export function Usage() {
  const [range, setRange] = useState<`${keyof typeof RANGES}`>('7');
  const [agent, setAgent] = useState('');
  const agents = useQuery(statusQuery).data?.providers ?? [];

  const report = (by: 'day' | 'agent' | 'thread') =>
    gateway().usage({ by, days: Number(range), agent_id: agent || undefined });
  const query = useQuery({
    queryKey: ['usage', range, agent],
    queryFn: () =>
      Promise.all([
        report('day'),
        report('agent'),
        report('thread'),
        gateway().usage({ by: 'agent', days: 1 }),
      ]),
    refetchInterval: slowPoll(15_000),
    placeholderData: keepPreviousData,
  });

  const filters = (
    <div className="actions">
      <select aria-label="Agent" value={agent} onChange={(event) => setAgent(event.target.value)}>
        <option value="">All agents</option>
        {agents.map(({ agent_id }) => (
          <option key={agent_id}>{agent_id}</option>
        ))}
      </select>
      <Choice label="Period" options={RANGES} value={range} onChange={setRange} />
    </div>
  );

  return (
    <Page title="Usage" summary="As the agents' CLIs report it." actions={filters}>
      <Loaded query={query}>
        {([daily, byAgent, byThread, today]) => (
          <>
            {today.budgets.filter(isSpent).map((budget) => {
              const { title, detail } = describeSpent(budget, today.resets_at);
              return (
                <Warning key={detail} tone="bad">
                  <strong>{title}.</strong> {detail}
                </Warning>
              );
            })}
            <Budgets today={today} />
            <Breakdown
              title="Today, by agent"
              by="Agent"
              rows={today.usage.filter(({ key }) => !agent || key === agent)}
            />
            <Daily report={daily} period={RANGES[range]} agent={agent} />
            <Breakdown title={`${RANGES[range]}, by agent`} by="Agent" rows={byAgent.usage} />
            <Breakdown title={`${RANGES[range]}, by thread`} by="Thread" rows={byThread.usage} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** `agent` is empty for all agents, whose budget is the gateway's. */
function Daily({ report, period, agent }: { report: UsageReport; period: string; agent: string }) {
  const [plotted, setPlotted] = useState<BudgetStatus['name']>('runs_per_day');
  const budget = report.budgets.find(
    ({ name, agent_id }) => name === plotted && (agent_id ?? '') === agent,
  );
  return (
    <Section
      title={`The last ${period}, in ${report.timezone}`}
      actions={<Choice label="Measure" options={PLOTS} value={plotted} onChange={setPlotted} />}
    >
      <dl className="stats">
        {Object.values(MEASURES).map((measure) => (
          <Stat
            key={measure.label}
            label={measure.label}
            value={figureOf(measure, report.total)}
            note={measure.isKnown && unpricedIn(report.total)}
          />
        ))}
      </dl>
      <div className="card">
        <Plot report={report} measure={MEASURES[plotted]} limit={budget?.limit} />
      </div>
    </Section>
  );
}

function Budgets({ today }: { today: UsageReport }) {
  const { budgets, resets_at, usage, total } = today;
  const uncounted = (agentId: string | null) => {
    const totals = agentId === null ? total : usage.find(({ key }) => key === agentId);
    const unpriced = totals && unpricedIn(totals);
    return unpriced && <p className="muted small">Not counting {unpriced}.</p>;
  };
  const reset = (
    <span className="muted small">
      The day ends <Countdown to={resets_at} />
    </span>
  );
  return (
    <Section title="Today's budgets" actions={reset}>
      {budgets.length === 0 && (
        <Empty icon="chart" title="No budgets are set">
          Cap a day's runs, tokens or cost with <code>budget</code>, under <code>gateway</code> or
          an agent in garyx.json.
        </Empty>
      )}
      <ul className="budgets">
        {budgets.map(({ agent_id, name, used, limit }) => (
          <li key={`${agent_id} ${name}`} className="card stack" data-tone={toneAt(used, limit)}>
            <div className="heading">
              <strong>{`${MEASURES[name].label}, ${agent_id ?? 'whole gateway'}`}</strong>
              <span className="muted small">{`${MEASURES[name].exactly(used)} of ${MEASURES[name].exactly(limit)}`}</span>
            </div>
            <div className="meter">
              <span style={{ width: percent(used >= limit ? 1 : used / limit) }} />
            </div>
            {name === 'usd_per_day' && uncounted(agent_id)}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function unpricedIn({ unpriced_runs }: UsageTotals): string | false {
  return unpriced_runs > 0 && `${plural(unpriced_runs, 'run')} with no price`;
}

function Breakdown(props: { title: string; by: 'Agent' | 'Thread'; rows: UsageRow[] }) {
  const { by, rows } = props;
  if (rows.length === 0) return null;
  const measures = Object.values(MEASURES);
  const title = `${props.title}${rows.length > TOP_ROWS ? `: the ${TOP_ROWS} with most tokens` : ''}`;
  return (
    <Section title={title}>
      <Table label={title} columns={[by, ...measures.map(({ label }) => label)]}>
        {rows.slice(0, TOP_ROWS).map((row) => (
          <tr key={row.key}>
            <td className="clip breakdown-name">
              {by === 'Thread' ? <ThreadLink id={row.key} /> : row.key}
            </td>
            {measures.map((measure) => (
              <td key={measure.label}>
                {figureOf(measure, row)}
                {measure.isKnown?.(row) && <div className="muted">{unpricedIn(row)}</div>}
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </Section>
  );
}
