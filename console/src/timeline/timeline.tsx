import { revealHidden } from '../../../src/base/text.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { useNow } from '../lib/clock.ts';
import { Outcome } from '../threads/chat/call.tsx';
import { SharedFile } from '../threads/chat/file.tsx';
import { withoutAttached } from '../threads/chat/steps.tsx';
import { callsOf, stateOf, type Turn } from '../threads/events/turns.ts';
import type { RunBodyProps } from '../threads/run-frame.tsx';
import { Icon } from '../ui/icon.tsx';
import { Markdown } from '../ui/markdown/markdown.tsx';
import { Section } from '../ui/page.tsx';
import { Chart } from './chart.tsx';
import { spansOf } from './spans.ts';
import { Summary } from './summary.tsx';

const REDRAW_MS = 200;

export function Timeline({ turn, scroller }: RunBodyProps) {
  return (
    <>
      <Figures turn={turn} scroller={scroller} />
      <Hosts turn={turn} />
      <Reply turn={turn} />
    </>
  );
}

function Figures({ turn, scroller }: RunBodyProps) {
  const spans = spansOf(turn, useNow(turn.end ? undefined : REDRAW_MS));
  return (
    <>
      <Summary spans={spans} turn={turn} />
      <Chart runId={turn.runId} spans={spans} scroller={scroller} />
    </>
  );
}

function Hosts({ turn }: { turn: Turn }) {
  const visits = callsOf(turn).filter(({ start }) => start.server === NETWORK);
  if (visits.length === 0) return null;
  return (
    <Section title="Hosts that the sandbox asked for">
      <ul className="actions">
        {visits.map((call) => (
          <li key={call.seq} className="chip">
            <Icon name="globe" />
            <span className="clip mono">{revealHidden(call.start.tool)}</span>
            <Outcome state={stateOf(call).replace(/^ok$/, 'allowed')} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Reply({ turn }: { turn: Turn }) {
  const reply = turn.steps.findLast((step) => step.type === 'text');
  const files = turn.steps.filter((step) => step.type === 'file');
  return (
    reply && (
      <Section title={turn.end ? 'Reply' : 'Latest message'}>
        <Markdown text={withoutAttached(reply.text, turn)} />
        {files.map((file) => (
          <SharedFile key={file.seq} threadId={file.thread_id} id={file.file_id} file={file} />
        ))}
      </Section>
    )
  );
}
