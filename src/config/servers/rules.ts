import type { Rule, RuleInForce } from '../../protocol/rules.ts';
import type { Finding } from '../conform.ts';
import type { KeyPath } from '../keys.ts';
import type { Config } from '../schema/config.ts';
import type { ToolRules } from '../schema/rules.ts';

/** Every rule with its glob, in whichever of the three forms it was written. */
export function listRules(rules: ToolRules = {}): (Rule & { tool: string })[] {
  return Object.entries(rules).flatMap(([tool, entry]) =>
    (typeof entry === 'string' ? [{ rule: entry }] : [entry].flat()).map((one) => ({
      ...one,
      tool,
    })),
  );
}

/** People who know firewalls write an exception as `allow`, and here that would do nothing. */
export function idleExceptions(rules: ToolRules, path: KeyPath): Finding[] {
  const message =
    'has no effect, since the strictest rule wins. To let some calls pass, give the "ask" or ' +
    '"deny" rule an "unless".';
  return listRules(rules)
    .filter(
      ({ rule, tool: _tool, ...conditions }) =>
        rule === 'allow' && Object.keys(conditions).length > 0,
    )
    .map(({ tool }) => ({ kind: 'unknown', path: [...path, 'tools', tool], message }));
}

/** Tells a person which agents go without a server, and which rules bind those that have it. */
export function rulesOfServer(config: Config, server: string) {
  const agents = Object.keys(config.agents);
  const has = (agentId: string) => config.agents[agentId]?.mcp_servers?.includes(server) ?? true;
  return {
    rules: rulesFor(config, server, agents.filter(has)).filter(({ rule }) => rule !== 'allow'),
    only_tools: config.mcp_servers[server]?.only_tools ?? null,
    excluded_agents: agents.filter((agentId) => !has(agentId)),
  };
}

/** A server's own rules, and those of the agents that may bear on it. */
export function rulesFor(config: Config, server: string, agentIds: string[]): RuleInForce[] {
  const own = listRules(config.mcp_servers[server]?.tools).map((one) => ({
    ...one,
    agent_id: null,
  }));
  const ofAgents = agentIds.flatMap((agent_id) =>
    listRules(config.agents[agent_id]?.tools)
      .filter(({ tool }) => mayName(tool, server))
      .map((one) => ({ ...one, agent_id })),
  );
  return [...own, ...ofAgents];
}

/** A `*` may run on past the dot, into the name of a tool that has one itself. */
function mayName(glob: string, server: string): boolean {
  const [start = ''] = glob.split('*');
  return `${server}.`.startsWith(start) || start.startsWith(`${server}.`);
}
