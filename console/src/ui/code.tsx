import { useState } from 'react';
import { formatJson } from '../../../src/base/raw-json.ts';
import { revealHidden } from '../../../src/base/text.ts';
import { breakable } from './breakable.tsx';
import { IconButton } from './controls.tsx';

export function CodeBlock({ label, text }: { label: string; text: string }) {
  return (
    <div className="code">
      <div className="code-label">
        <span className="clip">{label}</span>
        <CopyButton text={text} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <pre tabIndex={0}>{breakable(text)}</pre>
    </div>
  );
}

/** A tool's arguments. Ones that were too large to keep arrive as a string of cut JSON. */
export function Arguments({ value }: { value: unknown }) {
  const text = typeof value === 'string' ? value : formatJson(value ?? {}, 2);
  return <CodeBlock label="Arguments" text={revealHidden(text)} />;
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
