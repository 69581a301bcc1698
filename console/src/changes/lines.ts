// A file's patch as the rows that are drawn.
import { diffWordsWithSpace, parsePatch } from 'diff';

/** Two lines that differ in more words than this are taken to be unrelated. */
const MAX_WORD_EDITS = 12;
const MAX_COMPARED_LENGTH = 1000;

export interface Line {
  kind: 'added' | 'removed' | 'kept' | 'note';
  text: string;
  /** In the new file, or for a removed line in the old one. */
  number?: number;
  /** The line that it replaces, or that replaces it. */
  counterpart?: string;
}

const KINDS: Record<string, Line['kind']> = { '+': 'added', '-': 'removed', '\\': 'note' };

export function linesOf(patch: string): Line[] {
  const [, oldMode, newMode] = /^old mode (\d+)\nnew mode (\d+)$/m.exec(patch) ?? [];
  const lines: Line[] = oldMode ? [{ kind: 'note', text: `Mode ${oldMode} → ${newMode}` }] : [];
  let nextOld = 1;
  for (const hunk of parsePatch(patch).flatMap(({ hunks }) => hunks)) {
    const skipped = hunk.oldStart - nextOld;
    if (skipped > 0)
      lines.push({ kind: 'note', text: `${skipped} unchanged line${skipped === 1 ? '' : 's'}` });
    nextOld = hunk.oldStart;
    let nextNew = hunk.newStart;
    for (const written of hunk.lines) {
      const kind = KINDS[written.charAt(0)] ?? 'kept';
      const number = { added: nextNew, kept: nextNew, removed: nextOld, note: undefined }[kind];
      lines.push({ kind, number, text: kind === 'note' ? written.slice(2) : written.slice(1) });
      if (kind === 'removed' || kind === 'kept') nextOld++;
      if (kind === 'added' || kind === 'kept') nextNew++;
    }
  }
  pairUp(lines);
  return lines;
}

/** Removed lines are paired, in order, with the added ones that follow them. */
function pairUp(lines: Line[]): void {
  let removed: Line[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.kind === 'kept' || (line.kind === 'removed' && paired > 0))
      [removed, paired] = [[], 0];
    if (line.kind === 'removed') removed.push(line);
    const old = line.kind === 'added' && removed[paired++];
    if (old) [line.counterpart, old.counterpart] = [old.text, line.text];
  }
}

/** A line in parts, of which those that its counterpart lacks are marked. */
export function partsOf({ text, counterpart }: Line): { text: string; isMarked: boolean }[] {
  // A carriage return is worth showing only where it is what changed.
  const own = counterpart?.endsWith('\r') === false ? text : text.replace(/\r$/, '');
  const other = counterpart?.replace(/\r$/, '') ?? '';
  const isComparable = other && own.length + other.length <= MAX_COMPARED_LENGTH;
  const limit = { maxEditLength: MAX_WORD_EDITS };
  const words = (isComparable && diffWordsWithSpace(other, own, limit)) || [];
  const hasCommon = words.some(({ added, removed, value }) => !added && !removed && value.trim());
  if (!hasCommon) return [{ text: own, isMarked: false }];
  return words.flatMap(({ value, added, removed }) =>
    removed ? [] : { text: value, isMarked: added },
  );
}
