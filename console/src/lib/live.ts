import { type QueryClient, useQueryClient } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import { pause, systemClock } from '../../../src/base/clock.ts';
import { gateway } from './session.ts';

/** The queries that news can outdate, by the first part of their keys. */
const OUTDATED = ['approvals', 'runs', 'threads', 'followups', 'automations', 'usage', 'status'];
const REST_MS = 500;
const RETRY_MS = 2000;

function onVisibility(listener: () => void): () => void {
  addEventListener('visibilitychange', listener);
  return () => removeEventListener('visibilitychange', listener);
}

export function useIsVisible(): boolean {
  return useSyncExternalStore(onVisibility, () => !document.hidden);
}

/** Asks again whenever the gateway has news. A browser has few connections, so a hidden tab holds none. */
export function useLiveLists(): void {
  const client = useQueryClient();
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const lifetime = new AbortController();
    void listen(refresherOf(client), lifetime.signal);
    return () => lifetime.abort();
  }, [client, isVisible]);
}

async function listen(refresh: () => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const _ of gateway().news({ signal, onConnect: refresh })) refresh();
    } catch {
      // The polls tell of an outage, and of a session that has ended.
      await pause(systemClock, RETRY_MS, signal);
    }
  }
}

/** A burst of news costs one round of requests at once, and one more after it. */
function refresherOf(client: QueryClient): () => void {
  let isOutdated = false;
  let isRefreshing = false;
  return async () => {
    isOutdated = true;
    if (isRefreshing) return;
    isRefreshing = true;
    while (isOutdated) {
      isOutdated = false;
      await client.invalidateQueries({
        predicate: ({ queryKey }) => OUTDATED.includes(String(queryKey[0])),
      });
      await pause(systemClock, REST_MS);
    }
    isRefreshing = false;
  };
}
