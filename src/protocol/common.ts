import * as z from 'zod';
import { MAX_PAGE_SIZE } from './limits.ts';

export const Time = z.iso.datetime({ offset: true });

export const Problem = z
  .object({
    code: z.string().describe('Stable and machine-readable. Later releases may add codes.'),
    message: z.string().describe('The cause and the fix, for a person.'),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;

export const ErrorReply = z.object({ error: Problem });

const PageSize = z.coerce.number<number>().int().min(1).max(MAX_PAGE_SIZE).default(100);

export const PageQuery = z.object({
  limit: PageSize,
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the next_cursor of an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;

/** For the lists of what people name by the start of its id. */
export const IdQuery = PageQuery.extend({
  id_prefix: z.string().optional().describe('Only those whose id starts with this.'),
});
export type IdQuery = z.infer<typeof IdQuery>;

export const NextCursor = z
  .string()
  .nullable()
  .describe('Pass it as `cursor` to get the next page. Null on the last page, and only then.');
