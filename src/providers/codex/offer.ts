import * as z from 'zod';
import type { AgentConfig } from '../../config/schema/agents.ts';
import type { Offer } from '../../protocol/offers.ts';
import { OptionalText, Text } from '../lenient.ts';
import type { UserConfig } from './messages.ts';

const Models = z.object({
  data: z.array(
    z.object({
      model: z.string(),
      description: Text,
      isDefault: z.boolean().catch(false),
      defaultReasoningEffort: OptionalText,
      supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })).catch([]),
    }),
  ),
});

const Skill = z.object({
  name: z.string(),
  description: Text,
  path: z.string(),
  scope: Text,
  enabled: z.boolean().catch(true),
});
const Skills = z.object({ data: z.array(z.object({ skills: z.array(Skill) })) });

/** Reads the answer to `model/list`. */
export function readModels(answer: unknown): Offer['models'] {
  return Models.parse(answer).data.map((one) => ({
    model: one.model,
    description: one.description,
    is_default: one.isDefault,
    efforts: one.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
  }));
}

/** The agent's model and effort, with what a new thread would have in place of any that it leaves open. */
export function spelledOut(agent: AgentConfig, user: UserConfig, modelList: unknown): AgentConfig {
  const { data } = Models.parse(modelList);
  const model = agent.model ?? user.model ?? data.find(({ isDefault }) => isDefault)?.model;
  const usual = data.find((one) => one.model === model)?.defaultReasoningEffort;
  return { ...agent, model, effort: agent.effort ?? user.model_reasoning_effort ?? usual };
}

/** Reads the answer to `skills/list`, without those that come with Codex. */
export function readSkills(answer: unknown) {
  return Skills.parse(answer)
    .data.flatMap(({ skills }) => skills)
    .filter(({ scope, enabled }) => enabled && scope !== 'system')
    .map(({ name, description, path }) => ({ name, description, arguments: '', path }));
}
