// Routes live in the fragment, so the gateway serves one page, under any path of a proxy.
import { useSyncExternalStore } from 'react';

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

function useHash(): [path: string, query: string] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [path = '', query = ''] = hash.split(/\?(.*)/s);
  return [path, query];
}

/** The segments after `#/`. */
export function useRoute(): string[] {
  const [path] = useHash();
  try {
    return path.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [path];
  }
}

type Params = Record<string, string | undefined>;

/** What follows `?`, which a reload, a link and Back all keep. A change adds nothing to the history. */
export function useParams(): [Params, (changes: Params) => void] {
  const [path, query] = useHash();
  const params = Object.fromEntries(new URLSearchParams(query));
  const change = (changes: Params) => {
    history.replaceState(null, '', withParams(path || '#/', { ...params, ...changes }));
    // The change is announced at once, or an input that shows a parameter would lose its caret.
    dispatchEvent(new Event('hashchange'));
  };
  return [params, change];
}

export function withParams(href: string, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length > 0 ? `${href}?${new URLSearchParams(given)}` : href;
}

export function hrefOf(...segments: (string | number)[]): string {
  const escaped = segments.map((segment) => encodeURIComponent(segment).replaceAll('%3A', ':'));
  return `#/${escaped.join('/')}`;
}

export function timelineHref(run: { thread_id: string; run_id: string }): string {
  return hrefOf('threads', run.thread_id, 'timeline', run.run_id);
}

export function changesHref(run: { thread_id: string; run_id: string }): string {
  return hrefOf('threads', run.thread_id, 'changes', run.run_id);
}

export function automationHref(automationId: string): string {
  return withParams(hrefOf('schedule'), { edit: automationId });
}

export function navigate(href: string): void {
  location.hash = href;
}
