// A run's environment always exempts the gateway from any proxy. But each CLI also takes variables
// from files of the user's, and a `NO_PROXY` there would either replace the run's or be hidden by
// it. So the two lists are joined, in whatever way that CLI allows. In a sandbox the door's list
// stands alone, since a host that went round the door would be out of reach.

import { join } from 'node:path';
import type { Environment } from '../base/environment.ts';
import { mapValues, objectOr, tryParseJson } from '../base/json.ts';
import { peekAt, peekAtVariables } from '../config/file.ts';
import { claudeFolder } from '../config/logins/claude.ts';
import { codexVariables } from '../config/logins/codex.ts';
import { geminiPlaces } from '../config/logins/gemini.ts';
import type { SessionSpec } from '../core/agents/provider.ts';
import { bypassing, exemptions, hasProxy } from '../net/variables.ts';

/** Claude Code's settings replace the environment, and only `--settings` replaces those. */
export function claudeBypassArgs({ agent, env, workspaceDir }: SessionSpec): string[] {
  if (agent.sandbox) return [];
  const files = [
    join(claudeFolder(env), 'settings.json'),
    join(workspaceDir, '.claude', 'settings.json'),
    join(workspaceDir, '.claude', 'settings.local.json'),
  ];
  const joined = joinedWith(env, files.map(envOfSettings));
  return joined ? [`--settings=${JSON.stringify({ env: joined })}`] : [];
}

/** Gemini CLI's files give way to the environment. */
export function geminiBypassEnv({ agent, env, workspaceDir }: SessionSpec) {
  if (agent.sandbox) return undefined;
  const folders = [workspaceDir, geminiPlaces(env).home];
  const files = folders.flatMap((folder) => [
    join(folder, '.gemini', '.env'),
    join(folder, '.env'),
  ]);
  return joinedWith(env, files.map(peekAtVariables));
}

/** Codex reads the upper case first, so the run's would hide a `no_proxy` in its file. */
export function codexBypassEnv({ env }: SessionSpec) {
  return joinedWith(env, [codexVariables(env)]);
}

/** Nothing overrides Codex's file, and to Codex a star stands for names but not for addresses. */
export function codexWouldProxy({ agent, env }: SessionSpec, url: string): boolean {
  if (agent.sandbox) return false;
  const { no_proxy, NO_PROXY = no_proxy, ...rest } = { ...env, ...codexVariables(env) };
  if (!hasProxy(rest)) return false;
  const host = new URL(url).hostname.replace(/[[\]]/g, '');
  return !NO_PROXY?.split(',').some((entry) => entry.trim() === host);
}

/** Undefined if none of the user's files has such a list. */
function joinedWith(env: Environment, files: Environment[]) {
  const lists = files.filter((file) => 'no_proxy' in file || 'NO_PROXY' in file);
  return lists.length > 0 ? bypassing(lists.flatMap(exemptions), env) : undefined;
}

function envOfSettings(path: string): Environment {
  return mapValues(objectOr(objectOr(tryParseJson(peekAt(path))).env), String);
}
