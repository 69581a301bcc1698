import * as z from 'zod';
import { Conditions } from './conditions.ts';

export const Verdict = z.enum(['allow', 'ask', 'deny']);
export type Verdict = z.infer<typeof Verdict>;

export const Rule = z.object({
  rule: Verdict,
  when: Conditions.optional().describe('It holds only if all of these arguments match.'),
  unless: Conditions.optional().describe('It does not hold if all of these arguments match.'),
  read_only: z
    .boolean()
    .optional()
    .describe('With false, it holds only for the tools that are not known to be read-only.'),
});
export type Rule = z.infer<typeof Rule>;

export const RuleInForce = Rule.extend({
  agent_id: z.string().nullable().describe("Null for the server's own, which binds every agent."),
  tool: z.string().describe('The glob, as the config has it.'),
}).meta({ id: 'RuleInForce' });
export type RuleInForce = z.infer<typeof RuleInForce>;
