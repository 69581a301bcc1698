import { useMutation, useQuery } from '@tanstack/react-query';
import { type ClipboardEvent, type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { formatBytes } from '../../../src/base/bytes.ts';
import type { SendMessage } from '../../../src/client/index.ts';
import { mutateUnlessPending, slowPoll } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { recall, remember } from '../lib/storage.ts';
import { Button, IconButton } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/states.tsx';
import { objectionTo, toUpload } from './uploads.ts';
import './composer.css';

/** On a touch screen Enter makes a new line, and focus would raise the keyboard unasked. */
const HAS_KEYBOARD = !matchMedia('(pointer: coarse)').matches;

interface Props {
  /** Names the unsent text, which outlasts a reload. */
  draftKey: string;
  onSend(message: SendMessage, idempotencyKey: string): Promise<void>;
  /** Given while a run is under way. */
  onStop?(): Promise<unknown>;
}

interface Attempt {
  text: string;
  files: File[];
  key: string;
}

export function Composer({ draftKey, onSend, onStop }: Props) {
  const [text, setText] = useState(() => recall('sessionStorage', draftKey) ?? '');
  const [files, setFiles] = useState<File[]>([]);
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  // Sending again what may have arrived, unchanged, must not run it twice.
  const attempt = useRef<Attempt>(undefined);
  const sending = useMutation({
    mutationFn: async ({
      text,
      files,
      key,
      when_busy,
    }: Attempt & Pick<SendMessage, 'when_busy'>) => {
      const attachments = await Promise.all(files.map(toUpload));
      await onSend({ text, when_busy, ...(files.length > 0 && { attachments }) }, key);
    },
    onSuccess: (_, sent) => {
      attempt.current = undefined;
      // What was typed or attached in the meantime stays.
      const typed = input.current?.value ?? sent.text;
      write(typed.startsWith(sent.text) ? typed.slice(sent.text.length) : typed);
      setFiles((current) => current.filter((file) => !sent.files.includes(file)));
    },
  });
  const stopping = useMutation({ mutationFn: async () => onStop?.() });
  const objection = objectionTo(files);
  const canSend = (text.trim() !== '' || files.length > 0) && !objection;

  useEffect(() => {
    if (HAS_KEYBOARD && !document.activeElement?.closest('search')) input.current?.focus();
  }, []);

  function write(next: string) {
    setText(next);
    remember('sessionStorage', draftKey, next);
  }

  function attach(added: FileList | null, event?: { preventDefault(): void }) {
    if (!added?.length) return;
    event?.preventDefault();
    setFiles([...files, ...added]);
  }

  function send(when_busy?: SendMessage['when_busy']) {
    if (!canSend) return;
    if (attempt.current?.text !== text || attempt.current.files !== files) {
      attempt.current = { text, files, key: crypto.getRandomValues(new Uint32Array(4)).join('-') };
    }
    mutateUnlessPending(sending, { ...attempt.current, when_busy });
  }

  function onPaste(event: ClipboardEvent) {
    // Text that is copied from an office program comes with a picture of itself.
    const { types, files: pasted } = event.clipboardData;
    if (!types.includes('text/html') || !types.includes('text/plain')) attach(pasted, event);
  }

  function onKeyDown(event: KeyboardEvent) {
    const isPlainEnter = event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing;
    if (!isPlainEnter || !HAS_KEYBOARD) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer stack">
      <Problem message={objection ?? (sending.error ?? stopping.error)?.message} />
      <form
        aria-label="New message"
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => attach(event.dataTransfer.files, event)}
      >
        <textarea
          ref={input}
          aria-label="Message"
          placeholder={onStop ? 'Queue another message' : 'Write a message, or / for commands'}
          value={text}
          onChange={(event) => write(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        {/^\/\w*$/.test(text) && (
          <Commands
            prefix={text.slice(1).toLowerCase()}
            onPick={(name) => {
              write(`/${name} `);
              input.current?.focus();
            }}
          />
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
          {files.map((file, index) => (
            <span key={index} className="chip">
              <span className="clip">{file.name}</span>
              <span className="muted">{formatBytes(file.size)}</span>
              <IconButton
                icon="close"
                label={`Remove ${file.name}`}
                onClick={() => setFiles(files.toSpliced(index, 1))}
              />
            </span>
          ))}
          <span className="grow" />
          {onStop && canSend && (
            <Button title="Join the running turn, if its CLI can" onClick={() => send('steer')}>
              Steer
            </Button>
          )}
          {onStop && (
            <Button onClick={() => mutateUnlessPending(stopping)}>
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

function Commands({ prefix, onPick }: { prefix: string; onPick(name: string): void }) {
  const { data } = useQuery({
    queryKey: ['commands'],
    queryFn: () => gateway().commands.list(),
    refetchInterval: slowPoll(60_000),
  });
  const matches = data?.commands.filter(({ name }) => name.startsWith(prefix));
  if (!matches?.length) return null;
  return (
    <ul className="commands" aria-label="Commands">
      {matches.map(({ name, arguments: usage, description }) => (
        <li key={name}>
          <button type="button" onClick={() => onPick(name)}>
            <span className="mono">{`/${name} ${usage}`}</span>
            <span className="muted clip">{description}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
