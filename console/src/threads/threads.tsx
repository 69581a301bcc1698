import { useEffect, useRef, useState } from 'react';
import { hrefOf } from '../lib/route.ts';
import { Icon } from '../ui/icon.tsx';
import { SearchResults } from './list/search.tsx';
import { ThreadList } from './list/thread-list.tsx';
import { NewThread } from './new-thread.tsx';
import { ThreadPane } from './thread.tsx';
import './threads.css';

/** The list beside the open thread. A narrow screen shows one of the two. */
export function Threads({ route: [threadId, ...rest] }: { route: string[] }) {
  const [words, setWords] = useState('');
  const searchBox = useRef<HTMLInputElement>(null);

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      searchBox.current?.focus();
      searchBox.current?.select();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  return (
    <div className="threads" data-shows={threadId ? 'thread' : 'list'}>
      <section className="thread-index" aria-label="Threads">
        <header className="stack">
          <div className="heading">
            <h1>Threads</h1>
            <a className="button" href={hrefOf('threads', 'new')}>
              <Icon name="plus" /> New
            </a>
          </div>
          <search>
            <Icon name="search" />
            <input
              ref={searchBox}
              type="search"
              aria-label="Search"
              aria-keyshortcuts="Control+K Meta+K"
              placeholder="Search"
              maxLength={200}
              value={words}
              onChange={(event) => setWords(event.target.value)}
            />
          </search>
        </header>
        <div className="thread-links">
          {words.trim() ? <SearchResults words={words.trim()} /> : <ThreadList openId={threadId} />}
        </div>
      </section>
      {threadId && threadId !== 'new' ? (
        <ThreadPane key={threadId} threadId={threadId} route={rest} />
      ) : (
        <NewThread key={threadId} />
      )}
    </div>
  );
}
