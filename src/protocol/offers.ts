import * as z from 'zod';

/** Both go into a CLI's arguments, so neither may pass for an option. */
export const ModelName = z
  .string()
  .regex(/^[^\s\p{C}-][^\s\p{C}]{0,299}$/u, "must be a model's name, without spaces");
export const Effort = z.string().regex(/^\w[\w-]{0,31}$/, 'must be one word, such as low or high');

export const Offer = z
  .object({
    models: z.array(
      z.object({
        model: z.string(),
        description: z.string(),
        is_default: z.boolean(),
        efforts: z.array(z.string()).describe('Empty if the CLI has no such setting for it.'),
      }),
    ),
    commands: z
      .array(z.object({ name: z.string(), description: z.string(), arguments: z.string() }))
      .describe("The user's commands and skills, and `compact` if the CLI can do that."),
  })
  .meta({ id: 'Offer' });
export type Offer = z.infer<typeof Offer>;
export type OwnCommand = Offer['commands'][number];

export const COMPACT = 'compact';
