// What the platforms share in reading a message.
import type { RemoteFile } from '../core/chat/channel.ts';

/** The texts that there are, one to a line. */
export function lines(...texts: (string | null | undefined | false)[]): string {
  return texts.filter(Boolean).join('\n');
}

/** Somebody else's message as it is quoted, with its files by name. */
export function withFileNames(text: string, files: RemoteFile[]): string {
  return lines(text, ...files.map(({ name }) => `[file: ${name}]`));
}

/**
 * What stood between this text and its next piece, if it may be a piece. An app cuts at a line's
 * end anywhere past half of the limit, and at the limit itself only where it finds none.
 */
export function jointOf(written: string, limit: number): string | undefined {
  if (written.length < limit / 2) return undefined;
  return written.length === limit ? written.slice(written.trimEnd().length) : '\n';
}
