// The APIs that many services speak, for the CLIs that can be pointed at any of those.
import { baseUrl, bearer, type ModelService } from './login.ts';

/** A base URL may or may not hold the version. */
const PATHS =
  /^(\/v1\w*)?\/(chat\/completions|responses|messages(\/count_tokens)?|models(\/[\w.-]+(:((stream)?[gG]enerateContent|countTokens))?)?)$/;

const KEY_HEADERS = {
  openai: bearer,
  anthropic: (key: string) => ({ 'x-api-key': key }),
  gemini: (key: string) => ({ 'x-goog-api-key': key }),
};

export type Api = keyof typeof KEY_HEADERS;

export function isApi(name: string): name is Api {
  return Object.hasOwn(KEY_HEADERS, name);
}

export function serviceOf(
  api: Api,
  address: string,
  key: ModelService['key'],
  headers: Record<string, string> = {},
): ModelService {
  const base = baseUrl(address, "The model's base URL");
  return { base, paths: PATHS, key, headersFor: KEY_HEADERS[api], headers };
}
