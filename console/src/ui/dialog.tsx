import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { mutateUnlessPending } from '../lib/query.ts';
import { Button } from './controls.tsx';
import { Problem } from './states.tsx';

interface DialogProps {
  title: string;
  /** The label of the button that submits it. One that only tells something has none. */
  verb?: string;
  isDangerous?: boolean;
  isWide?: boolean;
  /** The dialog closes if this succeeds, and says why if it does not. */
  onSubmit?(field: (name: string) => string): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** A modal form. The browser keeps focus inside it, and gives it back afterwards. */
export function Dialog(props: DialogProps) {
  const { title, verb, isDangerous, isWide, onSubmit, onClose, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = () => dialog.current?.close();
  const [edits, setEdits] = useState<'none' | 'unsaved' | 'at risk'>('none');
  const submission = useMutation({
    mutationFn: async (form: HTMLFormElement) => onSubmit?.(fieldsOf(form)),
    onSuccess: close,
  });
  useEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      data-wide={isWide}
      onClose={onClose}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || edits !== 'unsaved') return;
        event.preventDefault();
        setEdits('at risk');
      }}
    >
      <form
        className="stack"
        onChange={() => {
          setEdits('unsaved');
          if (submission.isError) submission.reset();
        }}
        onSubmit={(event) => {
          event.preventDefault();
          mutateUnlessPending(submission, event.currentTarget);
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        <footer className="stack">
          <Problem message={submission.error?.message} />
          <div className="actions end">
            {edits === 'at risk' && (
              <p className="small grow" role="alert">
                Not saved. Press Escape again to discard it.
              </p>
            )}
            <Button onClick={close}>Close</Button>
            {verb && (
              <Button
                type="submit"
                kind={isDangerous ? 'danger' : 'primary'}
                aria-busy={submission.isPending}
              >
                {verb}
              </Button>
            )}
          </div>
        </footer>
      </form>
    </dialog>
  );
}

/** Reads a form's values, trimmed. The browser alone would accept spaces in a required field. */
function fieldsOf(form: HTMLFormElement): (name: string) => string {
  const required = [...form.querySelectorAll<HTMLInputElement>(':required')];
  const blank = required.find(({ value }) => !value.trim());
  if (blank) {
    blank.focus();
    throw new Error(`${blank.labels?.[0]?.firstChild?.textContent ?? 'This'} cannot be blank.`);
  }
  const values = new FormData(form);
  return (name) => String(values.get(name) ?? '').trim();
}

/** A button for what cannot be undone: it asks first. */
export function Confirm(
  props: Pick<DialogProps, 'title' | 'verb' | 'onSubmit' | 'children'> & { label: string },
) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>{props.label}</Button>
      {isAsking && <Dialog {...props} isDangerous onClose={() => setAsking(false)} />}
    </>
  );
}
