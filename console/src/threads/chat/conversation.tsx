import { type ComponentProps, useState } from 'react';
import { oneLine } from '../../../../src/base/text.ts';
import { gateway } from '../../lib/session.ts';
import { useStore } from '../../lib/store.ts';
import { labelOf } from '../../ui/badge.tsx';
import { IconButton } from '../../ui/controls.tsx';
import { Empty } from '../../ui/states.tsx';
import { Composer } from '../composer/composer.tsx';
import { commandReply, send } from '../composer/send.ts';
import { standingOf, statusOf, type Turn } from '../events/turns.ts';
import { Chat } from './chat.tsx';

interface Props extends Omit<ComponentProps<typeof Chat>, 'firstSeq'> {
  /** The oldest event that is loaded. A thread with no events has none. */
  firstSeq?: number;
}

/** The chat view of a thread: its messages, and the box for the next one. */
export function Conversation({ firstSeq, ...chat }: Props) {
  const { threadId, turns, soughtSeq, soughtWords } = chat;
  const [sentCount, setSentCount] = useState(0);
  const running = turns.findLast((turn) => turn.runId && statusOf(turn) === 'running');
  const run_id = running?.runId;
  return (
    <>
      {firstSeq === undefined ? (
        <Empty icon="chat" title="No messages yet">
          What you send starts this thread's first run.
        </Empty>
      ) : (
        // The key makes it start afresh at a sought message, and at the newest one after a send.
        <Chat key={`${sentCount} ${soughtSeq} ${soughtWords}`} firstSeq={firstSeq} {...chat} />
      )}
      <CommandAnswer threadId={threadId} />
      <Composer
        threadId={threadId}
        onSend={async (message, key) => {
          await send(threadId, message, key);
          setSentCount((count) => count + 1);
        }}
        onStop={run_id ? () => gateway().threads.interrupt(threadId, { run_id }) : undefined}
      />
      <p className="hidden" role="status">
        {announcementOf(running ?? turns.at(-1))}
      </p>
    </>
  );
}

function CommandAnswer({ threadId }: { threadId: string }) {
  const answer = useStore(commandReply);
  if (answer?.thread_id !== threadId) return null;
  return (
    <div className="command-answer">
      <div className="callout" data-tone="plain" role="status">
        <p>{answer.reply}</p>
        <IconButton icon="close" label="Dismiss" onClick={() => commandReply.set(undefined)} />
      </div>
    </div>
  );
}

/** What a screen reader is told. The list cannot be a live region, as it redraws rows on scrolling. */
function announcementOf(turn: Turn | undefined): string {
  if (!turn?.runId) return '';
  const reply = turn.end && turn.steps.findLast((step) => step.type === 'text');
  return `Run ${labelOf(standingOf(turn)).toLowerCase()}. ${reply ? oneLine(reply.text, 500) : ''}`;
}
