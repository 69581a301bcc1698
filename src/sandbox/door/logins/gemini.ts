import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { objectOr } from '../../../base/json.ts';
import { peekAt } from '../../../config/file.ts';
import { geminiLogin as readLogin } from '../../../config/logins/gemini.ts';
import {
  baseUrl,
  bearer,
  type Cli,
  type Login,
  PLACEHOLDER,
  parseHeaders,
  refuseLogin,
  variablesLike,
  withoutSecrets,
} from './login.ts';

const CREDENTIALS =
  /^(GEMINI_(API_KEY\w*|CLI_CUSTOM_HEADERS)|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_ACCESS_TOKEN|GENAI_USE_\w+))$/;
const PATHS =
  /^\/v1\w*\/models(\/[\w.-]+(:((stream)?[gG]enerateContent|countTokens|(batchE|e)mbedContents?))?)?$/;
const KEY_METHOD = 'gemini-api-key';
const FIX = `Set GEMINI_API_KEY for the gateway, and choose the API key under /auth in \`gemini\`.`;

export function geminiLogin(cli: Cli, modelUrl: string): Login {
  const { method, env: outside, folder } = readLogin(cli.env);
  if (method !== KEY_METHOD && method !== 'gateway') {
    refuseLogin(
      `Gemini CLI logs in by ${method}, but in a sandbox it can use only an API key.`,
      FIX,
    );
  }
  const key = outside.GEMINI_API_KEY || undefined;
  if (!key && method === KEY_METHOD) {
    refuseLogin(
      'Gemini CLI has no API key that a sandbox can use. One in a keychain is not read.',
      FIX,
    );
  }

  // Its own servers are switched off in a run, and their entries hold secrets.
  const file = join(folder, 'settings.json');
  const { mcpServers, telemetry, ...own } = objectOr(parse(peekAt(file)));
  const settings = {
    ...withoutSecrets(own),
    security: { ...withoutSecrets(objectOr(own.security)), auth: { selectedType: KEY_METHOD } },
    // Each of these would become a question about a host.
    privacy: { usageStatisticsEnabled: false },
    general: {
      ...withoutSecrets(objectOr(own.general)),
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
    },
  };
  const address = outside.GOOGLE_GEMINI_BASE_URL || 'https://generativelanguage.googleapis.com';
  const isBearer = outside.GEMINI_API_KEY_AUTH_MECHANISM === 'bearer';
  return {
    outside,
    credentials: CREDENTIALS,
    env: {
      ...variablesLike(/^(GEMINI_MODEL|GOOGLE_GENAI_API_VERSION)$/, outside),
      GEMINI_API_KEY: PLACEHOLDER,
      GEMINI_CLI_AUTH_OVERRIDE: KEY_METHOD,
      GOOGLE_GEMINI_BASE_URL: modelUrl,
    },
    files: { [file]: JSON.stringify(settings) },
    service: {
      base: baseUrl(address, 'GOOGLE_GEMINI_BASE_URL'),
      paths: PATHS,
      key,
      headersFor: (key) => ({ 'x-goog-api-key': key, ...(isBearer && bearer(key)) }),
      headers: parseHeaders(outside.GEMINI_CLI_CUSTOM_HEADERS?.split(/,(?=\s*[^,:]+:)/) ?? []),
    },
  };
}
