import { useCallback, useEffect, useLayoutEffect, useMemo, useRef } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { Button } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Boundary } from '../../ui/states.tsx';
import type { Draft, Feed } from '../events/feed.ts';
import type { Step, Turn } from '../events/turns.ts';
import { useOpenCalls } from './call.tsx';
import { Ending } from './ending.tsx';
import { useFollowing } from './following.ts';
import { Sought } from './sought.tsx';
import { StepView } from './steps.tsx';
import './chat.css';

const NEAR_START_PX = 600;

/** A row shows one step. A row without a step is the line that ends its turn. */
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
  const following = useFollowing(scroller, list, soughtSeq === undefined);

  // When earlier rows are loaded, the list is told to keep its place from the end.
  const drawnFirstSeq = useRef(firstSeq);
  useLayoutEffect(() => {
    drawnFirstSeq.current = firstSeq;
  });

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

  function onScroll(offset: number) {
    following.onScroll(offset);
    if (offset < NEAR_START_PX) void feed.reachBack();
  }

  function onToggle(seq: number) {
    following.setFollowing(false);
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
        {...following.scrollerProps}
      >
        <Virtualizer
          ref={list}
          data={rows}
          shift={firstSeq !== drawnFirstSeq.current}
          bufferSize={600}
          keepMounted={soughtIndex < 0 ? undefined : [soughtIndex]}
          onScroll={onScroll}
          onResize={following.onResize}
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
      {!following.isFollowing && (
        <div className="to-latest">
          <Button onClick={() => following.setFollowing(true)}>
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
