import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { BY_CURSOR, slowPoll } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { labelOf } from '../ui/badge.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty, Listed } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

const TYPING_PAUSE_MS = 200;

export function SearchResults({ words }: { words: string }) {
  const [q, setAsked] = useState(words);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(words), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [words]);

  const list = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['search', q],
    queryFn: ({ pageParam }) => gateway().search({ q, limit: 30, cursor: pageParam }),
    select: ({ pages }) => pages.flatMap((page) => page.matches),
    refetchInterval: slowPoll(60_000),
    placeholderData: keepPreviousData,
  });
  const empty = (
    <Empty icon="search" title="Nothing found">
      No message or reply has all of those words.
    </Empty>
  );
  return (
    <Listed list={list} empty={empty}>
      {(items) => (
        <ul aria-label="Matches">
          {items.map(({ thread_id, seq, title, role, at, snippet }) => (
            <li key={`${thread_id} ${seq}`}>
              <a href={hrefOf('threads', thread_id, 'at', seq)}>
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
  );
}

function highlight(text: string, query: string) {
  const words = query.match(/[\p{L}\p{N}]+/gu);
  if (!words) return text;
  return text
    .split(new RegExp(`(${words.join('|')})`, 'iu'))
    .map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}
