// OpenCode has no flags for permissions or servers, only a config that it merges over the user's.
// Of its rules the last match wins, and a merged key keeps its old place. So a rule that must come
// last is keyed `<tool> *`, which to OpenCode is another way to write the tool's name.

import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { mapValues } from '../../../base/json.ts';
import type { SessionSpec } from '../../../core/agents/provider.ts';
import { GATEWAY_CALL_TIMEOUT_MS } from '../../call-timeout.ts';

const Section = z.record(z.string(), z.unknown()).default({});

/** By tool, then by a pattern of its argument. One action alone stands for the pattern `*`. */
const Rules = byPattern(byPattern(z.string())).default({});
type Rules = z.infer<typeof Rules>;

export const Config = z.looseObject({
  mcp: Section,
  agent: z.record(z.string(), z.looseObject({ permission: Rules })).default({}),
  experimental: Section,
  permission: Rules,
});
type Config = z.infer<typeof Config>;

/** It never passes on a subagent's request for permission, so one that asked would hang. */
const NO_SUBAGENTS = { 'task *': { '*': 'deny' } };

/** What to merge over `own`. It takes the place of any inline config of the user's, so includes it. */
export function configOver(own: Config, spec: SessionSpec): object {
  const inline = Config.parse(parse(spec.env.OPENCODE_CONFIG_CONTENT ?? '') ?? {});
  const mode = spec.agent.permission_mode;
  const overrides = (rules: Rules): Rules =>
    ({
      read_only: { 'bash *': { '*': 'deny' }, 'edit *': { '*': 'deny' }, ...NO_SUBAGENTS },
      ask: NO_SUBAGENTS,
      full: granted(rules),
    })[mode];
  const defaults: Rules = {
    read_only: {},
    // Left alone it asks before none of these.
    ask: unlessRuled(own.permission, ['bash', 'edit', 'webfetch'], 'ask'),
    full: granted(
      unlessRuled(own.permission, ['read', 'external_directory', 'doom_loop'], 'allow'),
    ),
  }[mode];

  return {
    ...inline,
    mcp: mapValues(own.mcp, () => ({ enabled: false })),
    permission: written({
      ...inline.permission,
      ...defaults,
      ...overrides(own.permission),
      'external_directory *': {
        ...defaults['external_directory *'],
        [`${spec.attachmentsDir}/*`]: 'allow',
      },
    }),
    // The rules of one of its agents come after the general ones.
    agent: mapValues(own.agent, ({ permission }, name) => ({
      ...inline.agent[name],
      permission: written({ ...inline.agent[name]?.permission, ...overrides(permission) }),
    })),
    experimental: {
      ...inline.experimental,
      // Otherwise a denial would end the turn, with no reply.
      continue_loop_on_deny: true,
      mcp_timeout: GATEWAY_CALL_TIMEOUT_MS,
    },
  };
}

/** Gives each tool `action` wherever the user's rules say nothing of it. */
function unlessRuled(own: Rules, tools: string[], action: string): Rules {
  if ('*' in own) return {};
  return Object.fromEntries(tools.map((tool) => [`${tool} *`, { '*': action, ...own[tool] }]));
}

function granted(rules: Rules): Rules {
  return mapValues(rules, (patterns) =>
    mapValues(patterns, (action) => (action === 'ask' ? 'allow' : action)),
  );
}

/** Some tools take no patterns, so a rule for every call goes back to being an action alone. */
function written(rules: Rules): object {
  return mapValues(rules, (patterns) =>
    Object.keys(patterns).join() === '*' ? patterns['*'] : patterns,
  );
}

function byPattern<Value>(value: z.ZodType<Value>) {
  return z.preprocess(
    (given) => (typeof given === 'string' ? { '*': given } : given),
    z.record(z.string(), value),
  );
}
