import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { placesOf, termsOf } from '../../../../src/base/words.ts';
import { slowPoll, usePagedList } from '../../lib/query.ts';
import { hrefOf } from '../../lib/route.ts';
import { gateway } from '../../lib/session.ts';
import { labelOf } from '../../ui/badge.tsx';
import { Facts } from '../../ui/page.tsx';
import { Empty, Listed } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { ThreadRow } from './thread-list.tsx';

const TYPING_PAUSE_MS = 200;
const MAX_TITLES = 20;

/** Results are an answer to a question, so they stay as they came, whatever happens meanwhile. */
const STILL = {
  staleTime: 'static',
  refetchInterval: slowPoll(Number.POSITIVE_INFINITY),
  placeholderData: keepPreviousData,
} as const;

export function SearchResults({ words }: { words: string }) {
  const [q, setAsked] = useState(words);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(words), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [words]);

  const list = usePagedList(
    {
      queryKey: ['search', q],
      fetchPage: (cursor) => gateway().search({ q, files: 'true', limit: 30, cursor }),
      itemsOf: (page) => page.matches,
    },
    STILL,
  );
  const titled = useQuery({
    queryKey: ['search', q, 'titles'],
    queryFn: () => gateway().threads.list({ title: q, order: 'activity', limit: MAX_TITLES }),
    ...STILL,
  });
  const threads = titled.data?.threads ?? [];
  const empty = threads.length === 0 && (
    <Empty icon="search" title="Nothing found">
      No title, message or file name has all of those words.
    </Empty>
  );
  return (
    <>
      {threads.length > 0 && (
        <ul className="titled" aria-label="Threads with that title">
          {threads.map((thread) => (
            <li key={thread.thread_id}>
              <ThreadRow thread={thread} title={highlight(thread.title ?? '', q)} />
            </li>
          ))}
        </ul>
      )}
      <Listed list={list} empty={empty}>
        {(items) => (
          <ul aria-label="Matches">
            {items.map(({ thread_id, seq, title, role, at, snippet }) => (
              <li key={`${thread_id} ${seq} ${snippet}`}>
                <a href={hrefOf('threads', thread_id, 'at', seq, q)}>
                  <strong className="clip">{title ?? 'Untitled'}</strong>
                  <p className="snippet">{highlight(snippet, q)}</p>
                  <Facts>
                    {labelOf(role)}
                    <Ago at={at} />
                  </Facts>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}

function highlight(text: string, query: string): ReactNode[] {
  const parts: ReactNode[] = [];
  let end = 0;
  for (const [from, to] of placesOf(text, termsOf(query))) {
    parts.push(text.slice(end, from), <mark key={from}>{text.slice(from, to)}</mark>);
    end = to;
  }
  return [...parts, text.slice(end)];
}
