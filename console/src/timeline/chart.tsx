import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type RefObject, useLayoutEffect, useRef, useState } from 'react';
import { Virtualizer } from 'virtua';
import { MAX_PAGE_SIZE } from '../../../src/protocol/limits.ts';
import { listAll } from '../../../src/protocol/pages.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { formatSpan, percent } from '../lib/format.ts';
import { slowPoll } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { useOpenCalls } from '../threads/chat/call.tsx';
import { Empty } from '../ui/states.tsx';
import { CallLane, extentOf, Track } from './lane.tsx';
import { foldLabel, foldsOf, type Scale, scaleOf, tickLabel } from './scale.ts';
import { type Bar, lengthOf, type Spans } from './spans.ts';
import './chart.css';

/** The number of `data-colour` rules in chart.css. */
const SERVER_COLOURS = 6;
const OWN_TOOLS = "CLI's own";
/** The lane of the whole run has room for no more marks than this. */
const MAX_MARKS = 400;

interface Props {
  runId: string;
  spans: Spans;
  scroller: RefObject<HTMLElement | null>;
}

export function Chart({ runId, spans, scroller }: Props) {
  const [onlyServer, setOnlyServer] = useState<string>();
  const [isFolded, setFolded] = useState(true);
  const { showingOf, toggle } = useOpenCalls();
  const approved = useApprovedCalls(runId, spans.bars.filter(({ call }) => call.end).length);
  const lanes = useRef<HTMLDivElement>(null);
  const [lanesTop, setLanesTop] = useState(0);
  useLayoutEffect(() => setLanesTop(lanes.current?.offsetTop ?? 0));

  const folds = foldsOf(spans);
  const scale = scaleOf(spans.length, isFolded ? folds : []);
  const servers = [...new Set(spans.bars.map(serverOf))];
  const colourOf = (server: string) =>
    server === OWN_TOOLS ? 'own' : servers.indexOf(server) % SERVER_COLOURS;
  const bars = spans.bars.filter((bar) => !onlyServer || serverOf(bar) === onlyServer);

  return (
    <div className="chart">
      <div className="chart-tools actions">
        {servers.map((server) => (
          <button
            key={server}
            type="button"
            className="chip"
            data-colour={colourOf(server)}
            aria-pressed={server === onlyServer}
            title="Show only these calls"
            onClick={() => setOnlyServer(server === onlyServer ? undefined : server)}
          >
            <span className="swatch" />
            <span className="clip">{server}</span>
            <span className="muted">
              {spans.bars.filter((bar) => serverOf(bar) === server).length}
            </span>
          </button>
        ))}
        <span className="grow" />
        {folds.length > 0 && (
          <label className="check small">
            <input type="checkbox" checked={isFolded} onChange={() => setFolded(!isFolded)} />
            Fold long stretches
          </label>
        )}
      </div>
      <Axis scale={scale} />
      <WholeRun spans={spans} scale={scale} />
      <div ref={lanes}>
        <Virtualizer
          data={bars}
          scrollRef={scroller}
          startMargin={lanesTop}
          itemSize={45}
          bufferSize={600}
        >
          {(bar) => (
            <CallLane
              key={bar.call.seq}
              bar={bar}
              scale={scale}
              colour={colourOf(serverOf(bar))}
              isApproved={approved.has(bar.call.end?.call_id)}
              showing={showingOf(bar.call)}
              onToggle={toggle}
            />
          )}
        </Virtualizer>
      </div>
      {bars.length === 0 && <Empty icon="timeline" title="No tool calls in this run" />}
      <ul className="legend" aria-label="Legend">
        {Object.entries(LEGEND).map(([kind, label]) => (
          <li key={kind}>
            <span className="mark" data-kind={kind} /> {label}
          </li>
        ))}
      </ul>
    </div>
  );
}

const LEGEND = {
  thinking: 'Agent',
  working: 'Tool',
  waiting: 'Waiting for approval',
  failed: 'Failed or denied',
  message: 'Message',
};

function serverOf({ call }: Bar): string {
  const { server } = call.start;
  return server === NETWORK ? 'Sandbox hosts' : (server ?? OWN_TOOLS);
}

/** Only the audit knows of a call that an earlier "allow for this thread" let through unasked. */
function useApprovedCalls(run_id: string, endedCount: number): Set<string | undefined> {
  const { data } = useQuery({
    // Each of the first calls that ends changes the key, so that its mark need not wait for a poll.
    queryKey: ['tool-calls', { run_id }, Math.min(endedCount, 50)],
    queryFn: () =>
      listAll(
        (query) => gateway().toolCalls.list({ ...query, run_id }),
        (page) => page.tool_calls,
        MAX_PAGE_SIZE,
      ),
    refetchInterval: slowPoll(30_000),
    placeholderData: keepPreviousData,
  });
  return new Set(data?.filter((row) => row.approval_id).map((row) => row.call_id));
}

function Axis({ scale }: { scale: Scale }) {
  return (
    <div className="lane axis" aria-hidden="true">
      <span className="lane-name">Call</span>
      <span className="track">
        {scale.ticks.map((time) => (
          <span key={time} className="tick" style={{ left: percent(scale.place(time)) }}>
            {tickLabel(time)}
          </span>
        ))}
        {scale.folds.map((fold) => (
          <span key={fold.from} className="fold" style={extentOf(fold, scale)}>
            {foldLabel(fold)}
          </span>
        ))}
      </span>
      <span className="lane-span">Time</span>
      <span className="lane-outcome">Outcome</span>
    </div>
  );
}

/** The whole run in one line: the agent's time, with the tools' and the waits laid over it. */
function WholeRun({ spans, scale }: { spans: Spans; scale: Scale }) {
  const marksOf = (kind: 'working' | 'waiting') =>
    spans[kind]
      .toSorted((a, b) => lengthOf([b]) - lengthOf([a]))
      .slice(0, MAX_MARKS)
      .map((span) => (
        <span key={span.from} className="mark" data-kind={kind} style={extentOf(span, scale)} />
      ));
  return (
    <div className="lane whole-run">
      <strong className="lane-name">Whole run</strong>
      <Track scale={scale}>
        <span className="mark" data-kind="thinking" />
        {marksOf('waiting')}
        {marksOf('working')}
        {spans.messages.slice(-MAX_MARKS).map((time, index) => (
          <span
            key={index}
            className="mark"
            data-kind="message"
            style={{ left: percent(scale.place(time)) }}
          />
        ))}
      </Track>
      <span className="lane-span">{formatSpan(spans.length)}</span>
    </div>
  );
}
