import * as z from 'zod';
import { Time } from './common.ts';

export const TeamNode = z
  .object({
    node_id: z.string(),
    state: z
      .enum(['up', 'stopped', 'down'])
      .describe('A stopped node keeps its threads until it has been away long enough to be down.'),
    draining: z.boolean().describe('It starts no run and takes no thread.'),
    version: z.string(),
    agents: z.array(z.string()).describe('The ones that are installed there.'),
    running: z.int(),
    max_concurrent_runs: z.int(),
    joined_at: Time,
  })
  .meta({ id: 'TeamNode' });
export type TeamNode = z.infer<typeof TeamNode>;

export const UpdateNode = z.strictObject({ draining: z.boolean() });
export type UpdateNode = z.infer<typeof UpdateNode>;

export const MoveThread = z.strictObject({
  node_id: z.string().min(1),
  workspace_dir: z
    .string()
    .min(1)
    .optional()
    .describe("An absolute path on that node. By default, a folder of the user's keeps its path."),
});
export type MoveThread = z.infer<typeof MoveThread>;
