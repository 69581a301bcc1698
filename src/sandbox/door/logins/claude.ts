import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../base/environment.ts';
import { tryParseJson } from '../../../base/json.ts';
import { peekAt } from '../../../config/file.ts';
import { expandTilde } from '../../../config/home.ts';
import {
  CLAUDE_SUBSCRIPTION_TOKEN,
  claudeFolder,
  claudeSettings,
  claudeSettingsFiles,
  readClaudeSettings,
} from '../../../config/logins/claude.ts';
import { cloudOf } from '../../../config/logins/credentials.ts';
import {
  type AccessToken,
  baseUrl,
  bearer,
  type Cli,
  type Login,
  type ModelService,
  PLACEHOLDER,
  parseHeaders,
  refuseLogin,
  variablesLike,
  withoutSecrets,
} from './login.ts';

const CREDENTIALS =
  /^(ANTHROPIC_(?!\w*MODEL|BETAS)\w+|CLAUDE_CODE_(OAUTH_\w+|CLIENT_(CERT|KEY)\w*)|AWS_BEARER_TOKEN_BEDROCK)$/;
const CHOICE_OF_MODEL = /^ANTHROPIC_(\w*MODEL\w*|BETAS)$/;
/** The variables of its settings would outrank the door's. */
const SET_BY_THE_DOOR = /^((HTTPS?|ALL|NO)_PROXY|GARYX_\w+)$/i;
const PATHS = /^\/v1\/(messages(\/count_tokens)?|models(\/[\w.-]+)?)$/;
/** It renews its login no earlier than this. */
const RENEWS_WITHIN_MS = 5 * 60_000;
const FIX =
  'Set ANTHROPIC_API_KEY for the gateway or, with a subscription, run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN.';

const StoredLogin = z.object({
  claudeAiOauth: z.object({ accessToken: z.string().min(1), expiresAt: z.number().nullish() }),
});
const StoredKey = z.object({ primaryApiKey: z.string().min(1) });

export function claudeLogin(cli: Cli, modelUrl: string): Login {
  const { env: own, apiKeyHelper } = claudeSettings(cli.env);
  const outside = { ...cli.env, ...own };
  if (cloudOf('claude_code', outside)) {
    refuseLogin(
      'Claude Code logs in through a cloud, whose credentials cannot stay outside a sandbox.',
      `Turn its CLAUDE_CODE_USE_ variable off. ${FIX}`,
    );
  }
  const base = baseUrl(
    outside.ANTHROPIC_BASE_URL || 'https://api.anthropic.com',
    'ANTHROPIC_BASE_URL',
  );
  const common = { outside, credentials: CREDENTIALS, files: settingsFiles(cli.env) };
  // Its telemetry and updates would each become a question about a host.
  const env = {
    ...variablesLike(CHOICE_OF_MODEL, outside),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };

  const given = givenKey(outside, apiKeyHelper);
  const token = given ? undefined : subscription(cli, outside);
  if (token) {
    const address = variablesLike(/^ANTHROPIC_BASE_URL$/, outside);
    const inside = { ...env, ...address, [CLAUDE_SUBSCRIPTION_TOKEN]: token.value };
    return { ...common, env: inside, reaches: [base], token };
  }
  const headers = parseHeaders(outside.ANTHROPIC_CUSTOM_HEADERS?.split('\n') ?? []);
  const variable = outside.ANTHROPIC_AUTH_TOKEN ? 'ANTHROPIC_AUTH_TOKEN' : 'ANTHROPIC_API_KEY';
  return {
    ...common,
    env: { ...env, ANTHROPIC_BASE_URL: modelUrl, [variable]: PLACEHOLDER },
    service: { base, paths: PATHS, headers, ...(given ?? storedKey(outside)) },
  };
}

function settingsFiles(env: Environment): Record<string, string> {
  const { own, managed } = claudeSettingsFiles(env);
  // That check would go to Anthropic before each fetch, and the door judges every host anyway.
  const files = { [own]: JSON.stringify({ ...filtered(own), skipWebFetchPreflight: true }) };
  if (existsSync(managed)) files[managed] = JSON.stringify(filtered(managed));
  return files;
}

function filtered(file: string): object {
  // These fetch credentials, or insist on a kind of login.
  const {
    apiKeyHelper,
    awsAuthRefresh,
    awsCredentialExport,
    gcpAuthRefresh,
    otelHeadersHelper,
    forceLoginMethod,
    forceLoginOrgUUID,
    ...rest
  } = readClaudeSettings(file);
  const kept = Object.entries(rest.env).filter(
    ([name]) => !CREDENTIALS.test(name) && !SET_BY_THE_DOOR.test(name),
  );
  return withoutSecrets({ ...rest, env: Object.fromEntries(kept) });
}

type Key = Pick<ModelService, 'key' | 'headersFor'>;

const apiKey = (key: string) => ({ 'x-api-key': key });

function givenKey(env: Environment, helper: string | undefined): Key | undefined {
  if (env.ANTHROPIC_AUTH_TOKEN) return { key: env.ANTHROPIC_AUTH_TOKEN, headersFor: bearer };
  if (env.ANTHROPIC_API_KEY) return { key: env.ANTHROPIC_API_KEY, headersFor: apiKey };
  if (!helper) return undefined;
  const key = { command: '/bin/sh', args: ['-c', helper] };
  return { key, headersFor: (printed) => ({ ...apiKey(printed), ...bearer(printed) }) };
}

function subscription({ agent }: Cli, env: Environment): AccessToken | undefined {
  const given = env[CLAUDE_SUBSCRIPTION_TOKEN];
  if (given) return { value: given };
  const file = peekAt(join(claudeFolder(env), '.credentials.json'));
  const stored = StoredLogin.safeParse(tryParseJson(file)).data?.claudeAiOauth;
  if (!stored?.expiresAt) return stored && { value: stored.accessToken };
  const { accessToken: value, expiresAt } = stored;
  const errand = { command: agent.command, args: ['auth', 'status'] };
  return { value, renewal: { dueAt: expiresAt - RENEWS_WITHIN_MS, expiresAt, errand, fix: FIX } };
}

/** The key that a login to the Claude Console leaves. */
function storedKey(env: Environment): Key {
  const file = join(env.CLAUDE_CONFIG_DIR || expandTilde('~', env), '.claude.json');
  const key = StoredKey.safeParse(tryParseJson(peekAt(file))).data?.primaryApiKey;
  if (key) return { key, headersFor: apiKey };
  return refuseLogin(
    'Claude Code has no login that a sandbox can use. One in a keychain is not read.',
    FIX,
  );
}
