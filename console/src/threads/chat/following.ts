// The chat follows its newest row until the reader scrolls away, and again once they come back.
// Rows also grow while they are read, which moves the end but must not count as scrolling away.

import {
  type KeyboardEvent,
  type RefObject,
  useLayoutEffect,
  useRef,
  useState,
  type WheelEvent,
} from 'react';
import type { VirtualizerHandle } from 'virtua';

const NEAR_END_PX = 40;
const KEYS_UPWARDS = ['ArrowUp', 'PageUp', 'Home'];

export function useFollowing(
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
  startsAtEnd: boolean,
) {
  const [isFollowing, setFollowing] = useState(startsAtEnd);
  const lastOffset = useRef(0);
  const clickedDecision = useRef<Element>(null);

  // The list's own measure is used, since a row that has just grown reaches past what is drawn.
  const endOffset = () => (list.current ? list.current.scrollSize - list.current.viewportSize : 0);
  const gapToEnd = () => endOffset() - (scroller.current?.scrollTop ?? 0);
  const hoveredDecision = () => scroller.current?.querySelector('.decision:hover') ?? null;

  function keepToEnd() {
    if (!isFollowing) return;
    // Scrolling could put another call's buttons under the pointer of someone who is about to answer.
    const hovered = hoveredDecision();
    const isAboutToAnswer = hovered && hovered !== clickedDecision.current;
    if (isAboutToAnswer && gapToEnd() > NEAR_END_PX) setFollowing(false);
    else scroller.current?.scrollTo({ top: endOffset() });
  }
  useLayoutEffect(keepToEnd);

  function onResize() {
    keepToEnd();
    if (startsAtEnd && gapToEnd() < 1) setFollowing(true);
  }

  function onScroll(offset: number) {
    const isUpwards = offset < lastOffset.current;
    const isNearEnd = gapToEnd() < NEAR_END_PX;
    if (isUpwards && !isNearEnd) setFollowing(false);
    if (!isUpwards && isNearEnd) setFollowing(true);
    lastOffset.current = offset;
  }

  /** A wheel or a key starts slowly, and the next redraw would undo its first few pixels. */
  function leaveEnd() {
    if (scroller.current?.scrollTop) setFollowing(false);
  }

  const scrollerProps = {
    onWheel: ({ deltaX, deltaY }: WheelEvent) => -deltaY > Math.abs(deltaX) && leaveEnd(),
    onKeyDown: ({ key }: KeyboardEvent) => KEYS_UPWARDS.includes(key) && leaveEnd(),
    onPointerDown: () => {
      clickedDecision.current = hoveredDecision();
    },
  };
  return { isFollowing, setFollowing, onResize, onScroll, scrollerProps };
}
