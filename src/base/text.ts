/** Cuts `text` to at most `maxLength` UTF-16 units, marking the cut and splitting no character. */
export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The same, for a limit that counts UTF-8 bytes. */
export function truncateBytes(text: string, maxBytes: number): string {
  const fitting = (bytes: number) => new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read;
  return fitting(maxBytes) === text.length ? text : `${text.slice(0, fitting(maxBytes - 3))}…`;
}

/** `text` on one line, cut to `maxLength`. */
export function oneLine(text: string, maxLength: number): string {
  return truncate(text.trim().replace(/\s+/g, ' '), maxLength);
}

/** Spells out characters that would not show, or would reorder others, as JSON escapes. */
export function revealHidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{DI}]/gu, asEscapes);
}

export function asEscapes(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

/** A duration in its two largest units, such as "2 h 5 min". */
export function formatDuration(milliseconds: number): string {
  let seconds = Math.round(Math.abs(milliseconds) / 1000);
  const parts: string[] = [];
  for (const [unit, size] of TIME_UNITS) {
    if (seconds >= size) parts.push(`${Math.floor(seconds / size)} ${unit}`);
    seconds %= size;
  }
  return parts.slice(0, 2).join(' ') || '0 s';
}

export function isoTime(epochMilliseconds: number): string {
  return new Date(epochMilliseconds).toISOString();
}
