import { useEffect } from 'react';
import { Store, useStore } from './store.ts';

/** How many things wait for a person. Every page's title starts with it. */
export const waitingCount = new Store(0);

export function useTitle(title: string): void {
  const count = useStore(waitingCount);
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ''}${title} · Garyx`;
  }, [title, count]);
}
