import * as z from 'zod';

/** What an ACP provider keeps in its resume token. */
const SavedSession = z.object({
  id: z.string(),
  /** A digest of the instructions that the conversation holds, so that changed ones are sent. */
  instructions: z.string().optional(),
  /** The session's cost so far, since agents report a running total. */
  usd: z.number().optional(),
});
export type SavedSession = z.infer<typeof SavedSession>;

export function readToken(token: string): SavedSession {
  try {
    return SavedSession.parse(JSON.parse(token));
  } catch {
    return { id: token };
  }
}
