import { useEffect, useReducer } from 'react';

/** Gives the time, and renders again every `everyMs` unless that is undefined. */
export function useNow(everyMs: number | undefined): number {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    if (everyMs === undefined) return;
    const timer = setInterval(() => document.hidden || tick(), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
