// Where Codex keeps its config and its login.

import { join } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { peekAtVariables } from '../file.ts';
import { expandTilde } from '../home.ts';

export const CODEX_MACHINE_CONFIG = '/etc/codex/config.toml';
export const CODEX_BEDROCK = 'amazon-bedrock';

export const HOW_TO_LOG_IN_TO_CODEX =
  'Run `codex login`. For an API key, which it does not read from a variable, run `printenv OPENAI_API_KEY | codex login --with-api-key`.';

export function codexFolder(env: Environment): string {
  return env.CODEX_HOME || expandTilde('~/.codex', env);
}

/** The variables of its `.env` file, which outrank the environment. */
export function codexVariables(env: Environment): Environment {
  return peekAtVariables(join(codexFolder(env), '.env'));
}
