import * as z from 'zod';

export const Command = z
  .object({
    name: z.string(),
    description: z.string(),
    arguments: z.string().describe('How to write what follows the name.'),
    prompt: z.string().nullable().describe("A shortcut's text. Null for a built-in command."),
  })
  .meta({ id: 'Command' });
export type Command = z.infer<typeof Command>;

export const CommandList = z.object({ commands: z.array(Command) });
export type CommandList = z.infer<typeof CommandList>;

export const CommandReply = z
  .object({
    reply: z.string().describe('Plain text.'),
    thread_id: z.string().describe('Where to carry on: another thread after /newthread.'),
  })
  .meta({ id: 'CommandReply' });
export type CommandReply = z.infer<typeof CommandReply>;
