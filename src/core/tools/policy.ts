// The user's rules for tools. The strictest one that holds wins, and with none a tool is allowed.

import { matchesGlob } from '../../base/glob.ts';
import type { RawJson } from '../../base/raw-json.ts';
import { PROBE_AGENT } from '../../config/schema/agents.ts';
import type { Config } from '../../config/schema/config.ts';
import { rulesFor } from '../../config/servers/rules.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Verdict } from '../../protocol/rules.ts';
import { describeRule } from '../../protocol/words/rules.ts';
import { argumentReader } from './arguments.ts';

/** A tool under its server's own name for it and, if agents know it by another, that one too. */
export interface ToolName {
  server: string;
  tool: string;
  alias?: string;
  /** Its name when it clashes with another server's tool. This can restrict it, but not admit it. */
  standIn?: string;
  /** By its server's own annotation. */
  readOnly?: boolean;
  /** It is new or has changed, and its server's entry says to hold such tools. */
  isHeld?: boolean;
}

export interface Ruling {
  verdict: Verdict;
  /** Which rule it was, in sentences for the agent and the audit. */
  grounds?: string;
}

const ALLOWED: Ruling = { verdict: 'allow' };
const STRICTEST_FIRST = ['deny', 'ask'] as const;

/** Without `args`, it rules on the tool as a whole, and leaves out the rules that read a call. */
export function ruleOn(config: Config, agentId: string, name: ToolName, args?: RawJson): Ruling {
  // An agent that was removed in mid-run, or under a watch, must not shed its rules with its entry.
  if (agentId !== PROBE_AGENT && !config.agents[agentId]) {
    return { verdict: 'deny', grounds: `The agent ${agentId} is no longer in the config.` };
  }
  if (name.isHeld) return { verdict: 'deny', grounds: heldForReview(name.server) };
  const names = namesOf(name);
  const server = config.mcp_servers[name.server];
  if (server?.only_tools && !matchesAny(server.only_tools, names)) {
    return { verdict: 'deny', grounds: `It is not in mcp_servers.${name.server}.only_tools.` };
  }

  if (name.standIn) names.push(name.standIn);
  const qualified = names.map((one) => `${name.server}.${one}`);
  const rules = rulesFor(config, name.server, [agentId]).filter(
    ({ agent_id, tool, read_only }) =>
      matchesAny([tool], agent_id ? qualified : names) &&
      (read_only === undefined || read_only === isReadOnly(config, name)),
  );
  if (rules.length === 0) return ALLOWED;

  const test = args && argumentReader(args);
  for (const verdict of STRICTEST_FIRST) {
    for (const rule of rules.filter((one) => one.rule === verdict)) {
      const readsCall = Object.keys({ ...rule.when, ...rule.unless }).length > 0;
      const doubts = readsCall ? test?.(rule) : [];
      if (!doubts) continue;
      const key = rule.agent_id ? `agents.${agentId}` : `mcp_servers.${name.server}`;
      const named = `The rule is "${describeRule(rule)}", in ${key}.tools.`;
      return { verdict, grounds: [named, ...doubts].join(' ') };
    }
  }
  return ALLOWED;
}

export function heldForReview(server: string): string {
  return `It is new or has changed, and is held until the user accepts it with \`garyx mcp review ${server}\`.`;
}

/** By its server's word or the user's. The gateway's own tools change nothing of the user's. */
export function isReadOnly(config: Config, name: ToolName): boolean {
  if (name.readOnly || name.server === BUILT_IN_SERVER) return true;
  return matchesAny(config.mcp_servers[name.server]?.read_only_tools ?? [], namesOf(name));
}

function matchesAny(globs: string[], names: string[]): boolean {
  return globs.some((glob) => names.some((name) => matchesGlob(glob, name)));
}

function namesOf({ tool, alias }: ToolName): string[] {
  return alias === undefined || alias === tool ? [tool] : [tool, alias];
}
