import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Icon } from './icon.tsx';

interface Props {
  name: string;
  /** A line that tells it from its neighbours. */
  gist: string;
  outcome: ReactNode;
  when: ReactNode;
  /** For an entry whose state is kept elsewhere, as in the address. */
  isOpen?: boolean;
  onToggle?(): void;
  children: ReactNode;
}

/** A row of a record, in a list of class `rows`, which opens to show the whole of it. */
export function Entry({ name, gist, outcome, when, children, ...kept }: Props) {
  const [isOpenHere, setOpenHere] = useState(false);
  const { isOpen = isOpenHere, onToggle = () => setOpenHere(!isOpenHere) } = kept;
  const row = useRef<HTMLLIElement>(null);
  const startsOpen = useRef(isOpen);
  useEffect(() => {
    if (startsOpen.current) row.current?.scrollIntoView({ block: 'center' });
  }, []);
  return (
    <li ref={row} className="entry">
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <Icon name="forward" />
        <span className="entry-text">
          <strong className="mono">{name}</strong>
          <span className="muted clip">{gist}</span>
        </span>
        <span className="entry-end">
          {outcome}
          <span className="muted">{when}</span>
        </span>
      </button>
      {isOpen && <div className="stack">{children}</div>}
    </li>
  );
}
