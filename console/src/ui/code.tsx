import { type ReactNode, useState } from 'react';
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
