import * as z from 'zod';
import { Time } from './common.ts';

const MAX_QUOTES = 200;
const Name = z.string().max(200);

export const Quote = z
  .strictObject({
    kind: z
      .enum(['replied_to', 'forwarded', 'earlier'])
      .describe('What the message answers, what it passes on, or what was said before it.'),
    author: Name.optional(),
    at: Time.optional(),
    text: z.string(),
  })
  .meta({ id: 'Quote' });
export type Quote = z.infer<typeof Quote>;

/** What surrounds a message. The agent reads it as other people's words, and it runs no command. */
export const MessageContext = z.strictObject({
  speaker: Name.optional().describe('Who wrote the message, where several people could have.'),
  quotes: z.array(Quote).max(MAX_QUOTES).optional().describe('Oldest first.'),
  incomplete: z.boolean().optional().describe('More was said earlier than `quotes` holds.'),
});
export type MessageContext = z.infer<typeof MessageContext>;
