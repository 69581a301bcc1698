import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { Button } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Boundary } from '../../ui/states.tsx';
import type { Draft, Feed } from '../events/feed.ts';
import type { Step, Turn } from '../events/turns.ts';
import { useOpenCalls } from './call.tsx';
import { Ending } from './ending.tsx';
import { Sought } from './sought.tsx';
import { StepView } from './steps.tsx';
import './chat.css';

const NEAR_END_PX = 40;
const NEAR_START_PX = 600;
const KEYS_UPWARDS = ['ArrowUp', 'PageUp', 'Home'];

/** A step, or with none the line that ends its turn. */
interface Row {
  key: number | string;
  turn: Turn;
  step?: Step;
}

interface Props {
  threadId: string;
  turns: Turn[];
  draft?: Draft;
  feed: Feed;
  /** The oldest event that is loaded. */
  firstSeq: number;
  /** An event to show, in place of the newest. */
  soughtSeq?: number;
  /** The search that led to it. */
  soughtWords?: string;
}

export function Chat(props: Props) {
  const { threadId, turns, draft, feed, firstSeq, soughtSeq, soughtWords = '' } = props;
  const rows = useMemo(() => turns.flatMap(rowsOf), [turns]);
  const calls = useOpenCalls();
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const lastOffset = useRef(0);
  const answered = useRef<Element>(null);
  const [followsEnd, setFollowsEnd] = useState(soughtSeq === undefined);

  const drawnFirstSeq = useRef(firstSeq);
  useLayoutEffect(() => {
    drawnFirstSeq.current = firstSeq;
  });

  // By the list's own measure. A row that has just grown reaches past that, to where nothing is drawn.
  const endOffset = () => (list.current ? list.current.scrollSize - list.current.viewportSize : 0);
  const gapToEnd = () => endOffset() - (scroller.current?.scrollTop ?? 0);
  const keepToEnd = () => {
    if (!followsEnd) return;
    // Someone is about to answer, and scrolling could put another call's buttons under their pointer.
    const aimedAt = scroller.current?.querySelector('.decision:hover');
    if (aimedAt && aimedAt !== answered.current && gapToEnd() > NEAR_END_PX) setFollowsEnd(false);
    else scroller.current?.scrollTo({ top: endOffset() });
  };
  useLayoutEffect(keepToEnd);

  const soughtIndex = soughtSeq ? rows.findIndex(({ key }) => key === soughtSeq) : -1;
  useEffect(() => {
    if (soughtSeq !== undefined) void feed.reach(soughtSeq);
  }, [feed, soughtSeq]);

  // The list scrolls by rows, and a row can be many screens long.
  const hasLanded = useRef(false);
  const land = useCallback(
    (place: Range | Element) => {
      const row = scroller.current?.querySelector('.sought');
      if (hasLanded.current || !row || !list.current) return;
      hasLanded.current = true;
      const depth = place.getBoundingClientRect().top - row.getBoundingClientRect().top;
      list.current.scrollToIndex(soughtIndex, { offset: depth - innerHeight / 4 });
    },
    [soughtIndex],
  );

  function onResize() {
    keepToEnd();
    if (soughtSeq === undefined && gapToEnd() < 1) setFollowsEnd(true);
  }

  function onScroll(offset: number) {
    // Growth alone moves the end away too. Only a move upwards means that the reader has left it.
    const isUpwards = offset < lastOffset.current;
    const isNearEnd = gapToEnd() < NEAR_END_PX;
    if (isUpwards && !isNearEnd) setFollowsEnd(false);
    if (!isUpwards && isNearEnd) setFollowsEnd(true);
    lastOffset.current = offset;
    if (offset < NEAR_START_PX) void feed.reachBack();
  }

  /** A wheel or a key starts slowly, and the next redraw would undo its first few pixels. */
  function leaveEnd() {
    if (scroller.current?.scrollTop) setFollowsEnd(false);
  }

  function onToggle(seq: number) {
    setFollowsEnd(false);
    calls.toggle(seq);
  }

  return (
    <div className="chat">
      <section
        ref={scroller}
        className="chat-scroller"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
        tabIndex={0}
        onWheel={({ deltaX, deltaY }) => -deltaY > Math.abs(deltaX) && leaveEnd()}
        onPointerDown={() => {
          answered.current = scroller.current?.querySelector('.decision:hover') ?? null;
        }}
        onKeyDown={({ key }) => KEYS_UPWARDS.includes(key) && leaveEnd()}
      >
        <Virtualizer
          ref={list}
          data={rows}
          shift={firstSeq !== drawnFirstSeq.current}
          bufferSize={600}
          keepMounted={soughtIndex < 0 ? undefined : [soughtIndex]}
          onScroll={onScroll}
          onResize={onResize}
        >
          {({ key, turn, step }) => {
            const content = step ? (
              <StepView step={step} turn={turn} showingOf={calls.showingOf} onToggle={onToggle} />
            ) : (
              <Ending threadId={threadId} turn={turn} draft={draft} feed={feed} />
            );
            return (
              <div key={key} className="chat-row">
                <Boundary>
                  {key === soughtSeq ? (
                    <Sought words={soughtWords} onPlace={land}>
                      {content}
                    </Sought>
                  ) : (
                    content
                  )}
                </Boundary>
              </div>
            );
          }}
        </Virtualizer>
      </section>
      {!followsEnd && (
        <div className="to-latest">
          <Button onClick={() => setFollowsEnd(true)}>
            <Icon name="down" /> Latest
          </Button>
        </div>
      )}
    </div>
  );
}

function rowsOf(turn: Turn): Row[] {
  const steps = turn.request ? [turn.request, ...turn.steps] : turn.steps;
  const rows = steps.map((step) => ({ key: step.seq, turn, step }));
  return turn.runId === null ? rows : [...rows, { key: turn.runId, turn }];
}
