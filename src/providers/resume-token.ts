import { hash } from 'node:crypto';
import * as z from 'zod';
import type { SessionSpec } from '../core/agents/provider.ts';

/** What a resume token holds, where a session's id is not enough. */
const SavedSession = z.object({
  id: z.string(),
  /** A session keeps the model and effort that it was last given. It had these before, if known. */
  replaced: z.object({ model: z.string(), effort: z.string() }).partial().optional(),
  /** The digest of the instructions that the conversation holds, so that changed ones are sent. */
  instructions: z.string().optional(),
  /** The session's cost so far, for an agent that reports a running total. */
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

export function instructionsDigest(spec: SessionSpec): string {
  return hash('sha256', spec.instructions, 'base64url');
}
