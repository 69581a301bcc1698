import * as z from 'zod';
import { oneLine, revealHidden } from '../base/text.ts';
import { Time } from './common.ts';
import { shortId } from './ids.ts';
import type { ChangeSummary } from './runs.ts';

const NAMED = 5;
const PATH_LENGTH = 200;

export const ChangedFile = z
  .object({
    path: z.string().describe('From the workspace.'),
    status: z.enum(['added', 'modified', 'deleted', 'renamed']),
    old_path: z.string().optional().describe('Of a renamed file.'),
    additions: z.int(),
    deletions: z.int(),
    binary: z.boolean().describe('It has no lines to show: it is no text, or is over 1 MiB.'),
    runs_later: z.boolean().describe("It runs by itself later, as a hook or a CLI's settings do."),
    patch: z.string().nullable().describe('Its part of the patch. Null if that was cut before it.'),
  })
  .meta({ id: 'ChangedFile' });
export type ChangedFile = z.infer<typeof ChangedFile>;

export const LeftOut = z.object({
  path: z.string(),
  reason: z.enum(['ignored', 'too_large', 'unreadable']),
  runs_later: z.boolean(),
});
export type LeftOut = z.infer<typeof LeftOut>;

export const Changes = z
  .object({
    files: z.array(ChangedFile),
    patch: z.string().describe("In git's format."),
    left_out: z.array(LeftOut).describe('These changed too, and cannot be shown or undone.'),
    truncated: z.boolean().describe('The patch or one of the lists was cut short.'),
    overlapping_run_ids: z
      .array(z.string())
      .describe('These worked in the folder meanwhile, so some of the changes may be theirs.'),
    after_crash: z
      .boolean()
      .describe('It includes whatever changed between a crash and the next start.'),
  })
  .meta({ id: 'Changes' });
export type Changes = z.infer<typeof Changes>;

export const RunChanges = Changes.extend({ undone_at: Time.nullable() }).meta({ id: 'RunChanges' });
export type RunChanges = z.infer<typeof RunChanges>;

export const UndoRun = z.strictObject({
  force: z.boolean().optional().describe('Go on though runs overlapped. A conflict still refuses.'),
});
export type UndoRun = z.infer<typeof UndoRun>;

export const Restored = z
  .object({
    files: z.array(
      z.object({
        path: z.string(),
        status: z
          .enum(['restored', 'removed', 'merged'])
          .describe('A `merged` file has kept its later edits.'),
      }),
    ),
    left_out: z.array(LeftOut).describe('The run changed these too, and they stay as they are.'),
    tools_called: z.array(z.string()).describe('The MCP tools that the run called.'),
  })
  .meta({ id: 'Restored' });
export type Restored = z.infer<typeof Restored>;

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

export function summaryLine({ files, additions, deletions, runs_later }: ChangeSummary): string {
  const warning = runs_later ? ` Runs by itself later: ${listSome(runs_later.map(showPath))}.` : '';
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
    running.length > 0 &&
      `Runs by itself later: ${listSome(running.map(({ path }) => showPath(path)))}.`,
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
