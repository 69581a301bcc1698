import { structuredPatch } from 'diff';
import { revealHidden } from '../../base/text.ts';
import type { ChangedTool } from '../changed-tools.ts';

/** Lines that begin with `+`, `-` or a space. A description's own lines are compared one by one. */
export function differenceOf({ before, after }: ChangedTool): string[] {
  const unfold = (json: string) =>
    `${json.replace(/\\./g, (pair) => (pair === '\\n' ? '\\n\n    ' : pair))}\n`;
  const { hunks } = structuredPatch('', '', before === null ? '' : unfold(before), unfold(after));
  return hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? [' …'] : []),
    ...lines.map(revealHidden),
  ]);
}
