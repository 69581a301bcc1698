import * as z from 'zod';
import { NextCursor, PageQuery, Time } from './common.ts';

export const SearchQuery = PageQuery.extend({
  q: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .describe(
      'A message matches if it contains every word, whole or in part, ' +
        'whatever the case and accents. Words in quotes must stand together.',
    ),
  files: z.enum(['true', 'false']).optional().describe('Find the names of files too.'),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

export const SearchMatch = z
  .object({
    thread_id: z.string(),
    title: z.string().nullable(),
    seq: z.int(),
    run_id: z.string().nullable(),
    role: z.enum(['user', 'agent']),
    at: Time,
    snippet: z.string().describe('The text around the first word.'),
  })
  .meta({ id: 'SearchMatch' });
export type SearchMatch = z.infer<typeof SearchMatch>;

export const SearchResults = z.object({ matches: z.array(SearchMatch), next_cursor: NextCursor });
export type SearchResults = z.infer<typeof SearchResults>;
