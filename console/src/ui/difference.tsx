import { breakable } from './breakable.tsx';

const TONES: Record<string, string> = { '+': 'good', '-': 'bad' };

/** Lines that begin with `+`, `-` or a space. */
export function Difference({ lines }: { lines: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <pre className="difference" tabIndex={0}>
      {lines.map((line, index) => (
        <span key={index} data-tone={TONES[line.charAt(0)]}>
          {breakable(`${line}\n`)}
        </span>
      ))}
    </pre>
  );
}
