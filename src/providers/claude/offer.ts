import * as z from 'zod';
import type { TypedCommand } from '../../core/agents/provider.ts';
import { COMPACT, type Offer } from '../../protocol/offers.ts';
import { Text } from '../lenient.ts';

const Introduction = z.object({
  models: z
    .array(
      z.object({
        value: z.string(),
        description: Text,
        supportedEffortLevels: z.array(z.string()).catch([]),
      }),
    )
    .catch([]),
  commands: z
    .array(
      z.object({
        name: z.string(),
        description: Text,
        argumentHint: Text,
        builtin: z.boolean().catch(false),
      }),
    )
    .catch([]),
});

/**
 * Reads the answer to `initialize`. Of the built-in commands only /compact is offered, since others
 * would change the user's settings or lose the session.
 */
export function readOffer(answer: unknown): Offer {
  const { models, commands } = Introduction.parse(answer);
  return {
    models: models.map(({ value, description, supportedEffortLevels }) => ({
      model: value,
      description,
      is_default: value === 'default',
      efforts: supportedEffortLevels,
    })),
    commands: commands
      .filter(({ name, builtin }) => !builtin || name === COMPACT)
      .map(({ name, description, argumentHint }) => ({
        name,
        description,
        arguments: argumentHint,
      })),
  };
}

/** In a command's arguments, `@path` would read any file and !`…` would run, with nobody asked. */
export function commandLine(name: string, { args }: TypedCommand): string {
  return `/${name} ${args.replace(/(?<!\w)@/g, '\\@').replace(/!(?=`)|(?<=```)!/g, '\\! ')}`.trim();
}
