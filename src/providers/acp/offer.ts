import type { AvailableCommand, SessionConfigOption } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { AgentConfig } from '../../config/schema/agents.ts';
import type { Offer } from '../../protocol/offers.ts';
import type { Dialect } from './dialect.ts';

/** What agents offered before the protocol had config options. */
const OlderModels = z.object({
  models: z.object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), description: z.string().catch('') })),
  }),
});

type Options = SessionConfigOption[] | null | undefined;

export function optionOf(options: Options, category: 'model' | 'thought_level') {
  const option = options?.find((one) => one.category === category);
  if (option?.type !== 'select') return undefined;
  const choices = option.options.flatMap((one) => ('group' in one ? one.options : [one]));
  return { ...option, choices };
}

/** Reads the answer to `session/new`, whose efforts are those of the model in use. */
export function readModels(opened: { configOptions?: Options }, dialect: Dialect): Offer['models'] {
  const efforts =
    optionOf(opened.configOptions, 'thought_level')?.choices.map((one) => one.value) ?? [];
  const option = optionOf(opened.configOptions, 'model');
  const older = OlderModels.safeParse(opened).data?.models;
  const models =
    option?.choices.map(({ value, description }) => ({ modelId: value, description })) ??
    older?.availableModels ??
    [];
  return models.map(({ modelId, description }) => ({
    model: dialect.modelName?.(modelId) ?? modelId,
    description: description ?? '',
    is_default: modelId === (option?.currentValue ?? older?.currentModelId),
    efforts,
  }));
}

/** Those that a person may send. `word` is what the agent itself calls each. */
export function readCommands(listed: AvailableCommand[], dialect: Dialect, agent: AgentConfig) {
  return [...listed, ...(dialect.unlisted ?? [])].flatMap((command) => {
    const { name: word, description, input } = command;
    const name = dialect.offerAs?.(command, agent);
    return name ? { name, word, description, arguments: input?.hint ?? '' } : [];
  });
}
