import { DAY_MS } from '../../../src/base/clock.ts';
import type { UsageReport } from '../../../src/client/index.ts';
import { percent } from '../lib/format.ts';
import { figureOf, type Measure, toneAt } from './measures.ts';

const DATE_LABELS = 5;
// A report's days are dates in the gateway's own time zone, and must not shift into the reader's.
const DATE = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  timeZone: 'UTC',
});

/** A bar for each day, under the line of the budget if there is one. */
export function Plot({
  report,
  measure,
  limit,
}: {
  report: UsageReport;
  measure: Measure;
  limit?: number;
}) {
  const rows = new Map(report.usage.map((row) => [Date.parse(row.key), row]));
  const days: { date: string; amount: number; figure: string }[] = [];
  for (let day = Date.parse(report.from); day <= Date.parse(report.to); day += DAY_MS) {
    const row = rows.get(day);
    const figure = row ? figureOf(measure, row) : measure.exactly(0);
    days.push({ date: DATE.format(day), amount: row ? measure.of(row) : 0, figure });
  }
  const top = roundUp(Math.max(limit ?? 0, ...days.map(({ amount }) => amount)));
  const labelEvery = Math.ceil(days.length / DATE_LABELS);

  return (
    <div className="plot">
      {[0, top / 2, top].map((level) => (
        <div key={level} className="level" style={{ bottom: percent(level / top) }} aria-hidden>
          <span>{measure.briefly(level)}</span>
        </div>
      ))}
      <ol aria-label={`${measure.label} by day`}>
        {days.map(({ date, amount, figure }, index) => (
          <li key={date} data-tone={toneAt(amount, limit)}>
            <span
              className="column"
              data-empty={amount === 0}
              style={{ height: percent(amount / top) }}
            />
            <span className="reading">{`${date}: ${figure}`}</span>
            {(days.length - 1 - index) % labelEvery === 0 && (
              <span className="date" aria-hidden>
                {date}
              </span>
            )}
          </li>
        ))}
      </ol>
      {limit !== undefined && (
        <div className="limit" style={{ bottom: percent(limit / top) }}>
          <span>Budget: {measure.exactly(limit)} a day</span>
        </div>
      )}
    </div>
  );
}

/** A round number above `amount`, whose half is round too. */
function roundUp(amount: number): number {
  if (amount === 0) return 2;
  const unit = 10 ** Math.floor(Math.log10(amount));
  return (Math.floor(amount / unit / 2) + 1) * 2 * unit;
}
