// How changes are put to a person, in a terminal, a chat or the console.
import { oneLine, revealHidden } from '../../base/text.ts';
import type { ChangedFile, Changes, LeftOut, Restored, RunChanges } from '../changes.ts';
import { shortId } from '../ids.ts';
import type { ChangeSummary } from '../runs.ts';

const NAMED = 5;
const PATH_LENGTH = 200;
const WHY_LEFT_OUT = { ignored: 'ignored', too_large: 'too large', unreadable: 'unreadable' };

/** An agent chose the name, which must not pass for a line of the gateway's. */
export function showPath(path: string): string {
  return oneLine(revealHidden(path).replaceAll('\n', '\\n'), PATH_LENGTH);
}

export function listSome(names: string[], most = NAMED): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + more;
}

export function countFiles(count: number): string {
  return `${count} file${count === 1 ? '' : 's'}`;
}

export function runsLaterLine(paths: string[]): string {
  return `Runs by itself later: ${listSome(paths.map(showPath))}.`;
}

export function summaryLine({ files, additions, deletions, runs_later }: ChangeSummary): string {
  const warning = runs_later ? ` ${runsLaterLine(runs_later)}` : '';
  return `Changed ${countFiles(files)} (+${additions} -${deletions}).${warning}`;
}

export function fileLine(file: ChangedFile): string {
  const { status, old_path, path, binary, additions, deletions } = file;
  const from = old_path === undefined ? '' : `${showPath(old_path)} → `;
  const lines = binary ? 'binary or large' : `+${additions} -${deletions}`;
  return `${status.padEnd(8)} ${from}${showPath(path)} (${lines})`;
}

/** What a reader must know besides the patch. */
export function remarksOn(changes: Changes & Partial<RunChanges>): string[] {
  const { files, left_out, overlapping_run_ids: others } = changes;
  const running = [...files, ...left_out].filter((file) => file.runs_later);
  return [
    files.length === 0 && left_out.length === 0 && 'No file changed. Ignored folders are left out.',
    running.length > 0 && runsLaterLine(running.map(({ path }) => path)),
    left_out.length > 0 && `Changed too, but left out: ${leftOutList(left_out)}.`,
    others.length > 0 &&
      `Other runs worked in this folder meanwhile, and some of this may be theirs: ${listSome(others.map(shortId))}.`,
    changes.after_crash && 'This includes whatever changed while the gateway was down.',
    changes.truncated && 'There is more than can be shown. An undo covers all of it.',
    changes.undone_at && 'These changes have been undone.',
  ].filter((line) => typeof line === 'string');
}

export function describeRestored({ files, left_out, tools_called }: Restored, most: number) {
  const lines = files.slice(0, most).map(({ status, path }) => `${status} ${showPath(path)}`);
  if (files.length > most) lines.push(`…and ${files.length - most} more.`);
  if (files.length === 0) lines.push('Every file was already as it should be.');
  if (left_out.length > 0) lines.push(`Left as they are: ${leftOutList(left_out)}.`);
  const tools =
    tools_called.length > 0 ? ` It called ${listSome(tools_called.map(showPath))}.` : '';
  lines.push(`Only files were changed: the run's commits, pushes and tool calls stand.${tools}`);
  return lines.join('\n');
}

function leftOutList(paths: LeftOut[]): string {
  return listSome(paths.map(({ path, reason }) => `${showPath(path)} (${WHY_LEFT_OUT[reason]})`));
}
