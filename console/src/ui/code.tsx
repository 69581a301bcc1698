import { type ReactNode, useMemo, useState } from 'react';
import { formatJson, parseAll, parseJson } from '../../../src/base/raw-json.ts';
import { revealHidden } from '../../../src/base/text.ts';
import { Fields, hasFields } from './argument-fields.tsx';
import { breakable } from './breakable.tsx';
import { IconButton } from './controls.tsx';

interface CodeBlockProps {
  label: string;
  text: string;
  actions?: ReactNode;
  /** Shown in place of the text, which is still what is copied. */
  children?: ReactNode;
}

export function CodeBlock({ label, text, actions, children }: CodeBlockProps) {
  return (
    <div className="code">
      <div className="code-label">
        <span className="clip grow">{label}</span>
        {actions}
        <CopyButton text={text} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      {children || <pre tabIndex={0}>{breakable(text)}</pre>}
    </div>
  );
}

/** A tool's arguments. Ones that were too large to keep arrive as a string of cut JSON. */
export function Arguments({ value }: { value: unknown }) {
  const [showsJson, setShowsJson] = useState(false);
  const isCut = typeof value === 'string';
  const { text, fields } = useMemo(() => {
    const json = typeof value === 'string' ? value : formatJson(value ?? {}, 2);
    const object = typeof value === 'string' ? undefined : parseUnrepeated(json);
    return { text: revealHidden(json), fields: hasFields(object) && <Fields object={object} /> };
  }, [value]);
  const toggle = (
    <button type="button" className="code-action" onClick={() => setShowsJson(!showsJson)}>
      {showsJson ? 'As fields' : 'As JSON'}
    </button>
  );
  return (
    <CodeBlock
      label={isCut ? 'Arguments, cut short' : 'Arguments'}
      text={text}
      actions={fields && toggle}
    >
      {!showsJson && fields}
    </CodeBlock>
  );
}

/** Fields could show only one of two values under one key, so such JSON gives nothing. */
function parseUnrepeated(json: string): unknown {
  let isRepeated = false;
  const value = parseJson(json, parseAll, () => {
    isRepeated = true;
  });
  return isRepeated ? undefined : value;
}

function CopyButton({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  // A page served over plain HTTP to another machine has no clipboard.
  if (!isSecureContext) return null;
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  return (
    <IconButton
      icon={isCopied ? 'check' : 'copy'}
      label={isCopied ? 'Copied' : 'Copy'}
      onClick={copy}
      onBlur={() => setCopied(false)}
    />
  );
}
