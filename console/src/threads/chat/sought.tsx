import { type ReactNode, useEffect, useRef } from 'react';
import { placesOf, termsOf } from '../../../../src/base/words.ts';

const MAX_MARKS = 200;

interface Props {
  words: string;
  /** Gives what to scroll to: the first of the words, or else the whole message. */
  onPlace(place: Range | Element): void;
  children: ReactNode;
}

/** A message that a search has led to. Its words are marked as ranges, which leave the elements alone. */
export function Sought({ words, onPlace, children }: Props) {
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!row.current) return;
    const ranges = rangesIn(row.current, termsOf(words));
    // Firefox before 140 cannot mark them, and still scrolls there.
    CSS.highlights?.set('sought', new Highlight(...ranges));
    onPlace(ranges[0] ?? row.current);
    return () => void CSS.highlights?.delete('sought');
  }, [words, onPlace]);
  return (
    <div ref={row} className="sought">
      {children}
    </div>
  );
}

function rangesIn(element: Element, terms: string[]): Range[] {
  const ranges: Range[] = [];
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    for (const [from, to] of placesOf(node.textContent ?? '', terms)) {
      const range = new Range();
      range.setStart(node, from);
      range.setEnd(node, to);
      if (ranges.push(range) === MAX_MARKS) return ranges;
    }
  }
  return ranges;
}
