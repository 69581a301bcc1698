import { useMutation } from '@tanstack/react-query';
import { type ClipboardEvent, type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { formatBytes } from '../../../../src/base/bytes.ts';
import type { SendMessage } from '../../../../src/client/index.ts';
import { mutateUnlessPending } from '../../lib/query.ts';
import { Button, IconButton } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Problem } from '../../ui/states.tsx';
import { useCommandMenu } from './commands.tsx';
import { type Unsent, useUnsent } from './unsent.ts';
import { objectionTo, toUpload } from './uploads.ts';
import './composer.css';

/** On a touch screen Enter makes a new line, and focus would raise the keyboard unasked. */
const HAS_KEYBOARD = !matchMedia('(pointer: coarse)').matches;

export const NEW_THREAD = 'new-thread';

interface Props {
  /** It is absent for the first message of a thread that is still to be made. */
  threadId?: string;
  onSend(message: SendMessage, idempotencyKey: string): Promise<void>;
  /** Given while a run is under way. */
  onStop?(): Promise<unknown>;
}

export function Composer({ threadId, onSend, onStop }: Props) {
  const [unsent, edit] = useUnsent(threadId ?? NEW_THREAD);
  const { text, files, lostFiles } = unsent;
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const write = (next: string) => edit(() => ({ text: next }));
  const menu = useCommandMenu(text, threadId, write);
  const isDraggedOver = useDrops(attach);
  const sending = useMutation({
    mutationFn: async (sent: Unsent & Pick<SendMessage, 'when_busy'>) => {
      const attachments = await Promise.all(sent.files.map(toUpload));
      const message = { text: sent.text, when_busy: sent.when_busy };
      await onSend({ ...message, ...(attachments[0] && { attachments }) }, sent.idempotencyKey);
    },
    // What was typed or attached in the meantime stays.
    onSuccess: (_, sent) =>
      edit((now) => ({
        text: now.text.startsWith(sent.text) ? now.text.slice(sent.text.length) : now.text,
        files: now.files.filter((file) => !sent.files.includes(file)),
        options: {},
      })),
  });
  const stopping = useMutation({ mutationFn: async () => onStop?.() });
  const objection = objectionTo(files);
  const canSend = (text.trim() !== '' || files.length > 0) && !objection && !lostFiles[0];

  useEffect(() => {
    if (HAS_KEYBOARD && !document.activeElement?.closest('search')) input.current?.focus();
  }, []);

  function attach(list: FileList | null) {
    const added = [...(list ?? [])];
    edit((now) => ({
      files: [...now.files, ...added],
      lostFiles: now.lostFiles.filter((name) => !added.some((file) => file.name === name)),
    }));
  }

  function send(when_busy?: SendMessage['when_busy']) {
    if (canSend) mutateUnlessPending(sending, { ...unsent, when_busy });
  }

  function onPaste(event: ClipboardEvent) {
    // Text that is copied from an office program comes with a picture of itself.
    const { types, files: pasted } = event.clipboardData;
    if (!pasted[0] || (types.includes('text/html') && types.includes('text/plain'))) return;
    event.preventDefault();
    attach(pasted);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.shiftKey || event.nativeEvent.isComposing) return;
    if (menu.takeKey(event.key)) return event.preventDefault();
    if (event.key !== 'Enter' || !HAS_KEYBOARD) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer stack">
      <Problem message={objection ?? (sending.error ?? stopping.error)?.message} />
      <Problem
        message={
          lostFiles[0] && `The reload dropped ${lostFiles.join(', ')}. Attach again what you need.`
        }
      >
        <Button onClick={() => edit(() => ({ lostFiles: [] }))}>Go on without</Button>
      </Problem>
      <form
        aria-label="New message"
        data-dragged-over={isDraggedOver}
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        <textarea
          ref={input}
          aria-label="Message"
          placeholder={onStop ? 'Queue another message' : 'Write a message, or / for commands'}
          value={text}
          onChange={(event) => write(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          {...menu.inputProps}
        />
        {menu.list}
        {files.length > 0 && (
          <div className="actions">
            {files.map((file, index) => (
              <span key={index} className="chip">
                <span className="clip">{file.name}</span>
                <span className="muted">{formatBytes(file.size)}</span>
                <IconButton
                  icon="close"
                  label={`Remove ${file.name}`}
                  onClick={() => edit(() => ({ files: files.toSpliced(index, 1) }))}
                />
              </span>
            ))}
          </div>
        )}
        <div className="actions">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              attach(target.files);
              target.value = '';
            }}
          />
          <IconButton icon="clip" label="Attach files" onClick={() => picker.current?.click()} />
          <span className="grow muted small">{isDraggedOver && 'Drop to attach'}</span>
          {onStop && canSend && (
            <Button title="Join the running turn, if its CLI can" onClick={() => send('steer')}>
              Steer
            </Button>
          )}
          {onStop && (
            <Button aria-busy={stopping.isPending} onClick={() => mutateUnlessPending(stopping)}>
              <Icon name="stop" /> Stop
            </Button>
          )}
          <Button type="submit" kind="primary" disabled={!canSend} aria-busy={sending.isPending}>
            <Icon name="up" /> Send
          </Button>
        </div>
      </form>
    </div>
  );
}

/** Takes files that are dropped anywhere on the page, and says whether some are being held over it. */
function useDrops(onDrop: (files: FileList) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      const onDrag = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        setOver(type === 'dragover');
        if (type === 'drop') onDrop(event.dataTransfer.files);
      };
      addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  });
  return isOver;
}
