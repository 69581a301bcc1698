import { totalTokens } from '../../../src/protocol/total-tokens.ts';
import { ChangeCount } from '../changes/count.tsx';
import { formatCost, formatCount, formatSpan, plural } from '../lib/format.ts';
import { changesHref } from '../lib/route.ts';
import { stateOf, type Turn } from '../threads/events/turns.ts';
import { Stat } from '../ui/page.tsx';
import { lengthOf, type Span, type Spans } from './spans.ts';

const MISHAPS = { error: 'failed', denied: 'denied', cancelled: 'cancelled' };

export function Summary({ spans, turn: { end, isUndone } }: { spans: Spans; turn: Turn }) {
  const usage = end?.usage;
  const { length, bars, working, waiting, thinking } = spans;
  const states = bars.map(({ call }) => stateOf(call));
  const mishaps = Object.entries(MISHAPS).flatMap(([outcome, word]) => {
    const count = states.filter((state) => state === outcome).length;
    return count > 0 ? `${count} ${word}` : [];
  });
  const questions = bars.filter(({ wait }) => wait).length;
  const timeIn = (part: Span[]) => formatSpan(lengthOf(part));
  const share = Math.round((100 * lengthOf(working)) / (length || 1));

  return (
    <dl className="stats">
      <Stat label="Duration" value={formatSpan(length)} note={`${timeIn(thinking)} in the agent`} />
      <Stat label="Tool calls" value={bars.length} note={mishaps.join(', ') || 'None failed'} />
      <Stat label="In tools" value={timeIn(working)} note={`${share}% of the run`} />
      <Stat
        label="Held for approval"
        value={questions > 0 ? timeIn(waiting) : '–'}
        note={questions > 0 ? plural(questions, 'request') : 'Nothing asked'}
      />
      {usage && (
        <Stat
          label="Tokens"
          value={formatCount(totalTokens(usage))}
          note={usage.cost_usd === null ? 'Cost not reported' : formatCost(usage.cost_usd)}
        />
      )}
      {end?.changes && end.run_id && (
        <Stat
          label="Changed"
          value={
            <a href={changesHref({ ...end, run_id: end.run_id })}>
              {plural(end.changes.files, 'file')}
            </a>
          }
          note={<ChangeCount {...end.changes} isUndone={isUndone} />}
        />
      )}
    </dl>
  );
}
