// Rules and conditions, as the terminal and the console both say them.
import type { Conditions } from '../conditions.ts';
import type { McpServerDetails } from '../mcp-servers.ts';
import type { RuleInForce } from '../rules.ts';

export function describeConditions(conditions: Conditions): string {
  return Object.entries(conditions)
    .map(([path, wanted]) => `${path} is ${[wanted].flat().join(' or ')}`)
    .join(' and ');
}

/** Such as "ask for push unless branch is feature/*". */
export function describeRule({ rule, tool, read_only, when, unless }: RuleInForce): string {
  const clause = (word: string, conditions: Conditions = {}) =>
    Object.keys(conditions).length > 0 && `${word} ${describeConditions(conditions)}`;
  return [
    rule === 'ask' ? `ask for ${tool}` : `${rule} ${tool}`,
    read_only !== undefined && `if it is ${read_only ? '' : 'not '}read-only`,
    clause('when', when),
    clause('unless', unless),
  ]
    .filter(Boolean)
    .join(' ');
}

/** The rules in force, as pairs of whom each binds and what it says. */
export function rulesInWords({ rules, only_tools, excluded_agents }: McpServerDetails): string[][] {
  const everyone = 'every agent';
  return [
    ...(only_tools ? [[everyone, `only ${only_tools.join(', ') || 'no tools'}`]] : []),
    ...rules.map((rule) => [rule.agent_id ?? everyone, describeRule(rule)]),
    ...excluded_agents.map((agentId) => [agentId, 'not given this server']),
  ];
}
