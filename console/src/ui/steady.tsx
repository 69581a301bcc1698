import { type ReactNode, useRef, useState } from 'react';
import { Listed, type ListedProps } from './states.tsx';

interface Row<Item> {
  key: string;
  item: Item;
  /** It has left the list, and only keeps its place. */
  isGone: boolean;
}

interface Props<Item> {
  items: Item[];
  keyOf(item: Item): string;
  /** Holds the rows even with no pointer over them, as on a touch screen. Use it where a wrong click does harm. */
  always?: boolean;
  children(rows: Row<Item>[]): ReactNode;
}

/** A live list that holds still under the pointer: its rows stay, and new ones go to the end. */
export function Steady<Item>({ items, keyOf, always, children }: Props<Item>) {
  const [isPointedAt, setPointedAt] = useState(false);
  const shown = useRef<Row<Item>[]>([]);
  const held = always || isPointedAt ? shown.current : [];
  const rows = new Map(held.map((row) => [row.key, { ...row, isGone: true }]));
  for (const item of items) rows.set(keyOf(item), { key: keyOf(item), item, isGone: false });
  shown.current = [...rows.values()];

  return (
    <div
      className="section"
      onPointerMove={() => setPointedAt(true)}
      onPointerLeave={() => setPointedAt(false)}
      // What a person does through a row's own dialog shows at once.
      onSubmit={() => setPointedAt(false)}
    >
      {children(shown.current)}
    </div>
  );
}

type LiveListProps<Item> = Omit<ListedProps<Item>, 'children'> &
  Pick<Props<Item>, 'keyOf' | 'children'>;

/** A paged list that holds still under the pointer. */
export function LiveList<Item>({ list, empty, ...steady }: LiveListProps<Item>) {
  return (
    <Listed list={list} empty={empty}>
      {(items) => <Steady items={items} {...steady} />}
    </Listed>
  );
}
