import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Environment } from '../../../base/environment.ts';
import { objectOr, tryParseJson } from '../../../base/json.ts';
import { peekAt } from '../../../config/file.ts';
import { expandTilde } from '../../../config/home.ts';
import { mapStrings } from '../../../config/keys.ts';
import { type Api, serviceOf } from './apis.ts';
import { type Cli, type Login, PLACEHOLDER, refuseLogin, withoutSecrets } from './login.ts';

/** Those that it knows with no `baseURL`, each with the variable that holds its key. */
const KNOWN: Record<string, [api: Api, address: string, variable: string]> = {
  anthropic: ['anthropic', 'https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY'],
  google: [
    'gemini',
    'https://generativelanguage.googleapis.com/v1beta',
    'GOOGLE_GENERATIVE_AI_API_KEY',
  ],
  openai: ['openai', 'https://api.openai.com/v1', 'OPENAI_API_KEY'],
  openrouter: ['openai', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'],
};
const CREDENTIALS = /^(ANTHROPIC|GOOGLE_GENERATIVE_AI|OPENAI|OPENROUTER)_API_KEY$/;

const Options = z.looseObject({
  baseURL: z.string().optional(),
  apiKey: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
});

/** Inside, it knows of the one provider that its model belongs to. */
export function opencodeLogin({ agent, env }: Cli, modelUrl: string): Login {
  const folder = join(env.XDG_CONFIG_HOME || expandTilde('~/.config', env), 'opencode');
  const file = join(folder, 'opencode.json');
  const written = peekAt([`${file}c`, file].find(existsSync) ?? file);
  // Its own servers are switched off in a run, and their entries hold secrets.
  const { provider: providers, mcp, ...own } = objectOr(parse(written));
  const [, id] = /^([^/]+)\//.exec(String(agent.model ?? own.model)) ?? [];
  if (!id) {
    refuseLogin(
      'A sandbox must know which provider OpenCode is to use.',
      'Set the `model` of the agent or of opencode.json, as in anthropic/claude-sonnet-4-5.',
    );
  }

  const { options: given, ...provider } = objectOr(objectOr(providers)[id]);
  const filled = mapStrings(objectOr(given), (text) => fillIn(text, folder, env));
  const { baseURL, apiKey, headers, ...options } = Options.catch({}).parse(filled);
  const [usualApi = 'openai', usualAddress, variable = ''] = KNOWN[id] ?? [];
  const address = baseURL ?? usualAddress;
  const key = apiKey || storedKey(id, env) || env[variable];
  if (!address || (!key && !baseURL)) {
    refuseLogin(
      `OpenCode has no API key and address for ${id} that a sandbox can use.`,
      `Set provider.${id}.options.${address ? 'apiKey' : 'baseURL'} in ${file}.`,
    );
  }

  const api = KNOWN[String(provider.npm).replace('@ai-sdk/', '')]?.[0] ?? usualApi;
  const inside = { ...withoutSecrets(options), baseURL: modelUrl, apiKey: PLACEHOLDER };
  const config = {
    ...withoutSecrets(own),
    provider: { [id]: { ...withoutSecrets(provider), options: inside } },
    enabled_providers: [id],
  };
  return {
    outside: env,
    credentials: CREDENTIALS,
    // Each of these would become a question about a host.
    env: { OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_MODELS_FETCH: '1' },
    files: { [file]: JSON.stringify(config) },
    service: serviceOf(api, address, key, headers),
  };
}

function fillIn(text: string, folder: string, env: Environment): string {
  return text.replace(/\{(env|file):([^}]+)\}/g, (_, kind, name) =>
    kind === 'env' ? (env[name] ?? '') : peekAt(resolve(folder, expandTilde(name, env))).trim(),
  );
}

/** What `opencode auth login` leaves. The login to a subscription has tokens, and no `key`. */
function storedKey(id: string, env: Environment): string | undefined {
  const file = join(env.XDG_DATA_HOME || expandTilde('~/.local/share', env), 'opencode/auth.json');
  const { type, key } = objectOr(objectOr(tryParseJson(peekAt(file)))[id]);
  return type === 'api' ? String(key) : undefined;
}
