// Where Claude Code keeps its settings and its login.
import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../base/environment.ts';
import { tryParseJson } from '../../base/json.ts';
import { peekAt } from '../file.ts';
import { expandTilde } from '../home.ts';
import { CLAUDE_MACHINE_FOLDER } from './machine-settings.ts';

/** In its order of precedence. Its `apiKeyHelper` comes after these, and then a subscription. */
export const CLAUDE_KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
export const CLAUDE_SUBSCRIPTION_TOKEN = 'CLAUDE_CODE_OAUTH_TOKEN';

const Settings = z
  .looseObject({
    env: z.record(z.string(), z.coerce.string()).catch({}),
    apiKeyHelper: z.string().optional().catch(undefined),
  })
  .catch({ env: {} });

export function claudeFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || expandTilde('~/.claude', env);
}

type ClaudeSettings = z.infer<typeof Settings>;

export function claudeSettingsFiles(env: Environment) {
  return {
    own: join(claudeFolder(env), 'settings.json'),
    managed: join(CLAUDE_MACHINE_FOLDER, 'managed-settings.json'),
  };
}

export function readClaudeSettings(file: string): ClaudeSettings {
  return Settings.parse(tryParseJson(peekAt(file)));
}

/** The user's settings, with an administrator's on top. Their `env` outranks the environment. */
export function claudeSettings(env: Environment): ClaudeSettings {
  const files = claudeSettingsFiles(env);
  const own = readClaudeSettings(files.own);
  const managed = readClaudeSettings(files.managed);
  return { ...own, ...managed, env: { ...own.env, ...managed.env } };
}
