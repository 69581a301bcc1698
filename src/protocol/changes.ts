import * as z from 'zod';
import { Time } from './common.ts';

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
