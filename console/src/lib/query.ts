import { useEffect, useEffectEvent, useState } from 'react';
import { MAX_PAGE_SIZE } from '../../../src/protocol/limits.ts';
import { gateway, reportFailure } from './session.ts';

const POLL_MS = 5000;

export interface Query<Data> {
  /** The last good answer. It outlasts a failure. */
  data?: Data;
  error?: string;
}

const refreshers = new Set<() => void>();

/** Asks again for everything that is on the page. */
export function refreshAll(): void {
  for (const refresh of refreshers) refresh();
}

/**
 * Loads data, and keeps it fresh while the page is visible. `key` names what `load` asks for.
 * When it changes, the old answer stands until the new one comes, so that nothing flickers.
 */
export function useQuery<Data>(
  key: string,
  load: () => Promise<Data>,
  everyMs = POLL_MS,
): Query<Data> {
  const [query, setQuery] = useState<Query<Data>>({});
  const loadLatest = useEffectEvent(load);

  useEffect(() => {
    let timer: number | undefined;
    let newest = 0;
    let answered = false;
    const refresh = async () => {
      clearTimeout(timer);
      if (document.hidden) return;
      const request = ++newest;
      const outcome = await loadLatest().then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error: reportFailure(error) }),
      );
      if (request !== newest) return;
      const keepsOld = answered;
      answered = true;
      setQuery((old) => (keepsOld ? { ...old, ...outcome } : outcome));
      timer = setTimeout(refresh, outcome.error ? Math.min(everyMs, POLL_MS) : everyMs);
    };

    void refresh();
    refreshers.add(refresh);
    document.addEventListener('visibilitychange', refresh);
    return () => {
      newest += 1;
      clearTimeout(timer);
      refreshers.delete(refresh);
      document.removeEventListener('visibilitychange', refresh);
    };
  }, [key, everyMs]);

  return query;
}

export interface List<Item> extends Query<{ items: Item[]; hasMore: boolean }> {
  showMore(): void;
}

/** The start of a paged list, `step` items at a time. */
export function useList<Page extends { next_cursor: string | null }, Item>(
  key: string,
  step: number,
  list: (page: { limit: number; cursor?: string }) => Promise<Page>,
  itemsOf: (page: Page) => Item[],
  everyMs?: number,
): List<Item> {
  const [wanted, setWanted] = useState({ key, count: step });
  const count = wanted.key === key ? wanted.count : step;

  async function load() {
    const items: Item[] = [];
    const limit = Math.min(count, MAX_PAGE_SIZE);
    for await (const page of gateway().pages((cursor) => list({ limit, cursor }))) {
      items.push(...itemsOf(page));
      if (items.length >= count) return { items, hasMore: page.next_cursor !== null };
    }
    return { items, hasMore: false };
  }

  const query = useQuery(`${count} ${key}`, load, everyMs);
  return { ...query, showMore: () => setWanted({ key, count: count + step }) };
}

/** Runs something that a person asked for, and then refreshes the page's data. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<string>();

  async function run(action: () => Promise<unknown>): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    setError(undefined);
    try {
      await action();
    } catch (failure) {
      setError(reportFailure(failure));
    }
    setBusy(false);
    refreshAll();
  }

  return { run, isBusy, error };
}
