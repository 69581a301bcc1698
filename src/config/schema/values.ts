// The kinds of value that several sections have.
import * as z from 'zod';

/** Two weeks: longer than any real wait, and short enough for one timer. */
export const MAX_SECONDS = 14 * 86_400;

export const Seconds = z.number().positive().max(MAX_SECONDS);
export const Text = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');
export const Token = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'must be ASCII letters, digits and punctuation, without spaces');
export const HttpUrl = z.url({
  protocol: /^https?$/,
  error: (issue) => (issue.input ? 'must be a URL that starts with http:// or https://' : null),
});
export const Variables = z.record(z.string().regex(/^[^=\0]+$/), Text);
export const Headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
  z
    .string()
    .trim()
    .regex(/^[\t -~\xa0-\xff]*$/, 'must be one line of Latin-1 text'),
);

export const Budget = z.object({
  runs_per_day: z.int().min(0).optional().describe('Runs started.'),
  tokens_per_day: z.int().min(0).optional().describe('Tokens in and out, cached ones included.'),
  usd_per_day: z.number().min(0).optional().describe('Dollars, where the CLI reports them.'),
  searches_per_day: z.int().min(0).optional().describe('Calls of the `search` tool.'),
});
