import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Changes as Diff, RunChanges } from '../../../src/client/index.ts';
import { remarksOn } from '../../../src/protocol/words/changes.ts';
import { plural } from '../lib/format.ts';
import { slowPoll } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import type { RunBodyProps } from '../threads/run-frame.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Empty, Loaded, Warning } from '../ui/states.tsx';
import { ChangeCount } from './count.tsx';
import { FileDiff } from './file-diff.tsx';
import { Undo } from './undo.tsx';

/** Each look at a running run's changes takes a snapshot. */
const RUNNING_POLL_MS = 10_000;
const FILES_AT_A_TIME = 100;
/** Files start open until they have shown this many changed lines between them. */
const OPEN_LINES = 600;
/** An ended run's changes alter only with an undo, and the thread's stream reports that. */
const ONLY_AFTER_FAILURE = slowPoll(Number.POSITIVE_INFINITY);

export function Changes({ turn: { runId, request, end } }: RunBodyProps) {
  const query = useQuery({
    queryKey: ['changes', runId],
    queryFn: () => gateway().runs.changes(runId),
    refetchInterval: end ? ONLY_AFTER_FAILURE : RUNNING_POLL_MS,
  });
  const wholeThread = (
    <a href={hrefOf('threads', request.thread_id, 'changes', 'all')}>
      All of this thread's changes
    </a>
  );
  return (
    <Loaded query={query}>
      {(changes) => (
        <Files changes={changes} isSoFar={!end} link={wholeThread}>
          {end && changes.files.length > 0 && <Undo runId={runId} changes={changes} />}
        </Files>
      )}
    </Loaded>
  );
}

export function ThreadChanges({ threadId }: { threadId: string }) {
  const query = useQuery({
    queryKey: ['changes', threadId],
    queryFn: () => gateway().threads.changes(threadId),
    refetchInterval: ONLY_AFTER_FAILURE,
  });
  const lastRun = <a href={hrefOf('threads', threadId, 'changes')}>The last run's changes</a>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <section className="run-frame" aria-label="Changes" tabIndex={0}>
      <div className="run-frame-body">
        <header className="run-heading">
          <div>
            <h2>All of this thread's changes</h2>
            <p className="muted small">
              Its ended runs taken together, without those that were undone.
            </p>
          </div>
        </header>
        <Loaded query={query}>{(changes) => <Files changes={changes} link={lastRun} />}</Loaded>
      </div>
    </section>
  );
}

interface FilesProps {
  changes: Diff & Partial<RunChanges>;
  isSoFar?: boolean;
  link: ReactNode;
  children?: ReactNode;
}

function Files({ changes, isSoFar, link, children }: FilesProps) {
  const { files, left_out } = changes;
  const [shownCount, setShownCount] = useState(FILES_AT_A_TIME);
  if (files.length + left_out.length === 0) {
    return (
      <Empty icon="diff" title={isSoFar ? 'No file has changed so far' : 'No file changed'}>
        Ignored folders are left out. <span className="remark">{link}</span>
      </Empty>
    );
  }

  const sumOf = (key: 'additions' | 'deletions') => files.reduce((sum, file) => sum + file[key], 0);
  let room = OPEN_LINES;
  const takeRoom = (lines: number) => {
    if (lines > room) return false;
    room -= lines;
    return true;
  };
  return (
    <>
      <div className="changes-summary">
        <div>
          <strong>
            {plural(files.length, 'file')} changed{isSoFar && ' so far'}
          </strong>{' '}
          <ChangeCount additions={sumOf('additions')} deletions={sumOf('deletions')} />{' '}
          {changes.undone_at && <Badge state="undone" />}
          <p className="facts">{link}</p>
        </div>
        {children}
      </div>
      {remarksOn({ ...changes, undone_at: null }).map((remark) => (
        <Warning key={remark}>{remark}</Warning>
      ))}
      <ul className="stack" aria-label="Changed files">
        {files.slice(0, shownCount).map((file) => (
          <FileDiff
            key={file.path}
            file={file}
            startsOpen={takeRoom(file.additions + file.deletions)}
          />
        ))}
      </ul>
      {files.length > shownCount && (
        <div className="show-more">
          <Button onClick={() => setShownCount(shownCount + FILES_AT_A_TIME)}>
            Show more files
          </Button>
        </div>
      )}
    </>
  );
}
