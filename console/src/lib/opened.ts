import { useState } from 'react';

/** Which rows are expanded. A virtual list forgets what its rows hold, so this lives above it. */
export function useOpened(): [ReadonlySet<number>, (key: number) => void] {
  const [opened, setOpened] = useState<ReadonlySet<number>>(new Set());
  const toggle = (key: number) => {
    const next = new Set(opened);
    if (!next.delete(key)) next.add(key);
    setOpened(next);
  };
  return [opened, toggle];
}
