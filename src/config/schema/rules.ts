import * as z from 'zod';
import { Rule, Verdict } from '../../protocol/rules.ts';

const RuleEntry = z.union([Verdict, Rule, z.array(Rule)]);
export const ToolRules = z.record(z.string(), RuleEntry);
export type ToolRules = z.infer<typeof ToolRules>;

/** A rule without its server would match nothing, and so protect nothing. */
export const AgentToolRules = z.record(z.string().regex(/^\*$|^[\w*-]+\../), RuleEntry, {
  error: (issue) =>
    issue.code === 'invalid_key'
      ? 'must be <server>.<tool>, such as "garyx.search" or "*.delete_*"'
      : undefined,
});
