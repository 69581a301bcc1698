import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import * as z from 'zod';
import { HOUR_MS } from '../../../base/clock.ts';
import type { Environment } from '../../../base/environment.ts';
import { isObject, type JsonObject, objectOr, tryParseJson } from '../../../base/json.ts';
import { peekAt } from '../../../config/file.ts';
import {
  CODEX_BEDROCK,
  CODEX_MACHINE_CONFIG,
  codexFolder,
  codexVariables,
  HOW_TO_LOG_IN_TO_CODEX,
} from '../../../config/logins/codex.ts';
import { VERSION } from '../../../package.ts';
import {
  type AccessToken,
  baseUrl,
  bearer,
  type Cli,
  type Login,
  PLACEHOLDER,
  refuseLogin,
  withoutSecrets,
} from './login.ts';

const CREDENTIALS = /^((AZURE_)?OPENAI_API_KEY|CODEX_(API_KEY|ACCESS_TOKEN))$/;
const PATHS = /^\/(responses(\/compact)?|models|alpha\/search)$/;
const RENEW_WITHIN_MS = 2 * HOUR_MS;
const LOCAL_MODELS: Record<string, string> = {
  ollama: 'http://localhost:11434/v1',
  lmstudio: 'http://localhost:1234/v1',
};
/** Each of these would become a question about a host. */
const QUIET = {
  check_for_update_on_startup: false,
  analytics: { enabled: false },
  features: { plugins: false, apps: false },
};

const Texts = z.record(z.string(), z.string()).catch({});
const Provider = z.looseObject({
  base_url: z.string().optional(),
  env_key: z.string().optional(),
  experimental_bearer_token: z.string().optional(),
  auth: z.object({ command: z.string(), args: z.array(z.string()).default([]) }).optional(),
  requires_openai_auth: z.boolean().optional(),
  http_headers: Texts,
  env_http_headers: Texts,
  query_params: Texts,
});
const Auth = z
  .object({
    auth_mode: z.string().nullish(),
    OPENAI_API_KEY: z.string().nullish(),
    tokens: z
      .object({ id_token: z.string(), access_token: z.string(), account_id: z.string().nullish() })
      .nullish(),
  })
  .catch({});

export function codexLogin(cli: Cli, modelUrl: string): Login {
  const folder = codexFolder(cli.env);
  const outside = { ...cli.env, ...codexVariables(cli.env) };
  // Its own servers are switched off in a run, and their entries hold secrets, as the others may.
  const { model_providers, mcp_servers, otel, notify, forced_login_method, ...config } = configOf(
    folder,
    cli.agent.args,
  );
  const id = String(config.model_provider ?? 'openai');
  const written = objectOr(model_providers)[id];
  const {
    base_url,
    env_key,
    experimental_bearer_token,
    auth: helper,
    http_headers,
    env_http_headers,
    query_params,
    ...provider
  } = Provider.safeParse(written ?? {}).data ?? refuseConfig(`model_providers.${id}`);

  const login = (changes: JsonObject, auth?: object) => {
    const inside = [QUIET, { cli_auth_credentials_store: 'file' }, changes].reduce(
      merge,
      withoutSecrets(config),
    );
    const files = { [join(folder, 'config.toml')]: stringify(inside) };
    if (auth) files[join(folder, 'auth.json')] = JSON.stringify(auth);
    return { outside, credentials: CREDENTIALS, env: {}, files };
  };
  if (id === CODEX_BEDROCK) {
    refuseLogin(
      'Codex logs in to Amazon Bedrock, whose credentials cannot stay outside a sandbox.',
      `Choose another model_provider. ${HOW_TO_LOG_IN_TO_CODEX}`,
    );
  }
  const local = !written && Object.hasOwn(LOCAL_MODELS, id) && LOCAL_MODELS[id];
  if (local) return { ...login({}), reaches: [new URL(local)] };
  if (!written && id !== 'openai') refuseConfig(`model_providers.${id}`);

  const ownKey = env_key ? variable(env_key, outside) : (experimental_bearer_token ?? helper);
  const stored = !ownKey && (!written || provider.requires_openai_auth) ? storedLogin(folder) : {};
  const address = written
    ? base_url
    : z.string().optional().catch(undefined).parse(config.openai_base_url);
  if (stored.tokens) {
    const { id_token, access_token, account_id } = stored.tokens;
    const tokens = { id_token: claimsOf(id_token), access_token, account_id, refresh_token: '' };
    const auth = { auth_mode: 'chatgptAuthTokens', tokens, last_refresh: new Date().toISOString() };
    const changes = written
      ? { model_providers: { [id]: { ...withoutSecrets(provider), base_url } } }
      : {};
    const urls = [String(config.chatgpt_base_url ?? 'https://chatgpt.com'), address ?? []].flat();
    const reaches = urls.map((url) => baseUrl(url, "Codex's base URL"));
    return { ...login(changes, auth), reaches, token: accessToken(cli, access_token) };
  }

  const base = baseUrl(address ?? 'https://api.openai.com/v1', "Codex's base URL");
  for (const [name, value] of Object.entries(query_params)) base.searchParams.set(name, value);
  const headers = { ...http_headers };
  const named = written
    ? env_http_headers
    : { 'OpenAI-Organization': 'OPENAI_ORGANIZATION', 'OpenAI-Project': 'OPENAI_PROJECT' };
  for (const [name, source] of Object.entries(named))
    if (outside[source]) headers[name] = outside[source];
  const key = ownKey ?? stored.OPENAI_API_KEY ?? undefined;
  const changes = written
    ? { model_providers: { [id]: { ...withoutSecrets(provider), base_url: modelUrl } } }
    : { openai_base_url: modelUrl };
  return {
    ...login(changes, stored.OPENAI_API_KEY ? { OPENAI_API_KEY: PLACEHOLDER } : undefined),
    service: { base, paths: PATHS, key, headersFor: bearer, headers },
  };
}

/** The machine's config, the user's, and the agent's `-c` arguments, each on top of the last. */
function configOf(folder: string, args: readonly string[]): JsonObject {
  const files = [CODEX_MACHINE_CONFIG, join(folder, 'config.toml')];
  const settings = args.flatMap((arg, index) => {
    if (['-c', '--config'].includes(args[index - 1] ?? '')) return arg;
    return /^(?:--config=|-c=?)(.+)/s.exec(arg)?.[1] ?? [];
  });
  // The arguments go in as they are, where they would outrank the door's address.
  if (settings.some((setting) => /^\s*(model_providers|openai_base_url)\b/.test(setting))) {
    refuseLogin(
      "The agent's args give Codex the address of its model, which a sandbox must set.",
      'Move that to config.toml, and keep only `-c model_provider=<name>` in args.',
    );
  }
  const chosen = settings.flatMap((setting) => {
    const name = /^\s*model_provider\s*=\s*["']?([^"']+)/.exec(setting)?.[1];
    return name ? { model_provider: name.trim() } : [];
  });
  const layers = files.map((file) => {
    try {
      return parse(peekAt(file), { integersAsBigInt: 'asNeeded' });
    } catch {
      return refuseConfig(file);
    }
  });
  return [...layers, ...chosen].reduce<JsonObject>(merge, {});
}

function merge(below: JsonObject, above: JsonObject): JsonObject {
  const merged = { ...below };
  for (const [name, value] of Object.entries(above)) {
    const earlier = below[name];
    merged[name] = isObject(earlier) && isObject(value) ? merge(earlier, value) : value;
  }
  return merged;
}

function refuseConfig(what: string): never {
  return refuseLogin(
    `Codex's ${what} is missing or cannot be read.`,
    'Run `codex`, which says what is wrong.',
  );
}

function variable(name: string, env: Environment): string {
  return (
    env[name] ||
    refuseLogin(`Codex's model provider needs ${name}.`, `Set ${name} for the gateway.`)
  );
}

/** Either a key or tokens. */
function storedLogin(folder: string): z.infer<typeof Auth> {
  const { auth_mode, OPENAI_API_KEY, tokens } = Auth.parse(
    tryParseJson(peekAt(join(folder, 'auth.json'))),
  );
  if (OPENAI_API_KEY && !auth_mode?.startsWith('chatgpt')) return { OPENAI_API_KEY };
  if (tokens) return { tokens };
  return refuseLogin(
    'Codex has no login that a sandbox can use. One in a keyring is not read.',
    `Leave cli_auth_credentials_store at "file". ${HOW_TO_LOG_IN_TO_CODEX}`,
  );
}

/** Codex reads its plan from the ID token. Without its signature, that proves nothing to anyone. */
function claimsOf(idToken: string): string {
  return idToken.replace(/[^.]*$/, 'unsigned');
}

function accessToken({ agent }: Cli, value: string): AccessToken {
  const [, claims = ''] = value.split('.');
  const { exp } = objectOr(tryParseJson(Buffer.from(claims, 'base64url').toString()));
  if (typeof exp !== 'number') return { value };
  const text = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'garyx', version: VERSION } } },
    { method: 'initialized' },
    { id: 'renew', method: 'account/read', params: { refreshToken: true } },
  ]
    .map((message) => `${JSON.stringify(message)}\n`)
    .join('');
  const errand = {
    command: agent.command,
    args: [...agent.args, 'app-server'],
    input: { text, until: /"id":"renew"/ },
  };
  const expiresAt = exp * 1000;
  return {
    value,
    renewal: { dueAt: expiresAt - RENEW_WITHIN_MS, expiresAt, errand, fix: 'Run `codex login`.' },
  };
}
