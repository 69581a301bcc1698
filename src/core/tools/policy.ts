import { matchesGlob } from '../../base/glob.ts';
import { type Config, PROBE_AGENT, type ToolRules } from '../../config/schema.ts';

export type Verdict = ToolRules[string];

/** A tool under its server's own name for it and, if agents know it by another, that one too. */
export interface ToolName {
  server: string;
  tool: string;
  alias?: string;
  /** Its name when it clashes with another server's tool. This can restrict it, but not admit it. */
  standIn?: string;
}

const STRICTEST_FIRST = ['deny', 'ask'] as const;

/** The strictest of the server's and the agent's rules that match. With none, a tool is allowed. */
export function verdictOn(config: Config, agentId: string, name: ToolName): Verdict {
  // An agent that was removed in mid-run, or under a watch, must not shed its rules with its entry.
  if (agentId !== PROBE_AGENT && !config.agents[agentId]) return 'deny';

  const names = namesOf(name);
  const server = config.mcp_servers[name.server];
  if (server?.only_tools && !matchesAny(server.only_tools, names)) return 'deny';

  if (name.standIn) names.push(name.standIn);
  const qualified = names.map((one) => `${name.server}.${one}`);
  const verdicts = [
    ...matchingRules(server?.tools, names),
    ...matchingRules(config.agents[agentId]?.tools, qualified),
  ];
  return STRICTEST_FIRST.find((verdict) => verdicts.includes(verdict)) ?? 'allow';
}

/** Whether the user vouches that a tool changes nothing. */
export function isListedReadOnly(config: Config, name: ToolName): boolean {
  const globs = config.mcp_servers[name.server]?.read_only_tools ?? [];
  return matchesAny(globs, namesOf(name));
}

function matchesAny(globs: string[], names: string[]): boolean {
  return globs.some((glob) => names.some((name) => matchesGlob(glob, name)));
}

function namesOf({ tool, alias }: ToolName): string[] {
  return alias === undefined || alias === tool ? [tool] : [tool, alias];
}

function matchingRules(rules: ToolRules | undefined, names: string[]): Verdict[] {
  return Object.entries(rules ?? {})
    .filter(([glob]) => matchesAny([glob], names))
    .map(([, verdict]) => verdict);
}
