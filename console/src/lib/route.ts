// Routes live in the fragment, so the gateway serves one page, under any path of a proxy.
import { useEffect, useSyncExternalStore } from 'react';

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** The segments after `#/`. */
export function useRoute(): string[] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  try {
    return hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [hash];
  }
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

export function navigate(href: string): void {
  location.hash = href;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Garyx`;
  }, [title]);
}
