// Gemini CLI has no command that says how it logs in, so this reads what it reads.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import type { Environment } from '../../base/environment.ts';
import { peekAt, peekAtVariables } from '../file.ts';
import { valueAt } from '../keys.ts';
import { GEMINI_MACHINE_FOLDER } from './machine-settings.ts';

export const HOW_TO_LOG_IN_TO_GEMINI =
  'Set GEMINI_API_KEY, or GOOGLE_GENAI_USE_VERTEXAI=true for Vertex AI. With a Gemini Code Assist licence, run `gemini` and sign in.';

export interface GeminiLogin {
  /** Its own name for the method, such as `vertex-ai`. */
  method: string;
  /** Whether its settings name the method, which then outranks every variable. */
  isChosen: boolean;
  /** Its variables, with those of its `.env` file. */
  env: Environment;
  /** Its own folder. */
  folder: string;
}

/** Where it looks for its settings, apart from the workspace. */
export function geminiPlaces(env: Environment) {
  const home = env.GEMINI_CLI_HOME || env.HOME || '/';
  const machineSettings =
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(GEMINI_MACHINE_FOLDER, 'settings.json');
  const machineDefaults = join(dirname(machineSettings), 'system-defaults.json');
  return { home, folder: join(home, '.gemini'), machineSettings, machineDefaults };
}

/** How the bare CLI would log in when started in `workspace`. */
export function geminiLogin(given: Environment, workspace?: string): GeminiLogin {
  const { home, folder, machineSettings, machineDefaults } = geminiPlaces(given);
  // It reads only the nearest file, and that adds to the environment without replacing any of it.
  const envFile = [...(workspace ? upwardsFrom(workspace) : []), home]
    .flatMap((place) => [join(place, '.gemini', '.env'), join(place, '.env')])
    .find(existsSync);
  const env = { ...(envFile && peekAtVariables(envFile)), ...given };

  const chosen = [
    choiceIn(machineSettings),
    given.GEMINI_CLI_AUTH_OVERRIDE,
    choiceIn(join(folder, 'settings.json')),
    choiceIn(machineDefaults),
  ].find(Boolean);
  return chosen
    ? { method: chosen, isChosen: true, env, folder }
    : { method: methodIn(env), isChosen: false, env, folder };
}

function choiceIn(settingsFile: string): string | undefined {
  const choice = valueAt(parse(peekAt(settingsFile)), ['security', 'auth', 'selectedType']);
  return typeof choice === 'string' ? choice : undefined;
}

function methodIn(env: Environment): string {
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  if (env.GOOGLE_GEMINI_BASE_URL) return 'gateway';
  const isOnGoogleCloud = env.CLOUD_SHELL === 'true' || env.GEMINI_CLI_USE_COMPUTE_ADC === 'true';
  return isOnGoogleCloud && !env.GEMINI_API_KEY ? 'compute-default-credentials' : 'gemini-api-key';
}

function upwardsFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwardsFrom(dirname(folder))];
}
