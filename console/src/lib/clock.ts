import { useEffect, useReducer } from 'react';

/** The time, with a new render every `everyMs`. Without that, it does not tick. */
export function useNow(everyMs: number | undefined): number {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    if (everyMs === undefined) return;
    const timer = setInterval(() => document.hidden || tick(), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
