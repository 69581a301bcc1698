// How a CLI in a sandbox reaches its model. A login is read from the environment and from the user's
// own files, and never from the workspace, where the agent could name an address for the key.

import type { Environment } from '../../../base/environment.ts';
import { isObject } from '../../../base/json.ts';
import type { AgentConfig } from '../../../config/schema/agents.ts';
import { isSecret, secretsWithin } from '../../../config/secrets/shapes.ts';
import { RunFailure } from '../../../core/agents/provider.ts';

/** What stands inside for a key or a token. It opens nothing. */
export const PLACEHOLDER = 'kept-outside-the-sandbox';

/** Such as the value of CLAUDE_CODE_MAX_OUTPUT_TOKENS, whose name would mark a secret. */
const COUNT = /^\d{1,7}$/;

export interface Cli {
  agent: AgentConfig;
  env: Environment;
}

/** `modelUrl` is the door's route to the model. Throws a `RunFailure` if no login would work. */
export type ReadLogin = (cli: Cli, modelUrl: string) => Login;

export interface Login {
  /** The variables that the CLI would have outside, those of its own files included. */
  outside: Environment;
  env: Record<string, string>;
  /** The names of the variables that it logs in with. */
  credentials: RegExp;
  files: Record<string, string>;
  /** For an API key: where the door passes the CLI's requests. */
  service?: ModelService;
  /** For a subscription, which is not relayed: where the CLI goes itself. */
  reaches?: URL[];
  token?: AccessToken;
}

export interface ModelService {
  base: URL;
  /** The paths below `base` that may be called. */
  paths: RegExp;
  /** The key, or the user's program that prints it. A local model may need none. */
  key?: string | Errand;
  headersFor(key: string): Record<string, string>;
  headers: Record<string, string>;
}

export interface AccessToken {
  value: string;
  /** Only the CLI itself renews a login, outside, since a refresh token works once. */
  renewal?: { dueAt: number; expiresAt: number; errand: Errand; fix: string };
}

/** A program of the user's that is run outside for a moment. */
export interface Errand {
  command: string;
  args: readonly string[];
  /** Written to stdin, which stays open until stdout matches `until`. */
  input?: { text: string; until: RegExp };
}

export function refuseLogin(cause: string, fix: string): never {
  throw new RunFailure('logged_out', `${cause}\n${fix}`);
}

export function baseUrl(written: string, setting: string): URL {
  const url = URL.parse(written);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  return refuseLogin(
    `${setting} is not an address that a sandbox can use.`,
    'Write it as an http or https URL, without a user or password.',
  );
}

export function bearer(key: string): Record<string, string> {
  return { authorization: `Bearer ${key}` };
}

/** Reads lines such as `Name: value`. */
export function parseHeaders(lines: string[]): Record<string, string> {
  const pairs = lines.map((line) => /^\s*([\w-]+)\s*:(.*)$/s.exec(line) ?? []);
  return Object.fromEntries(
    pairs.flatMap(([, name, value = '']) => (name ? [[name, value.trim()]] : [])),
  );
}

export function variablesLike(names: RegExp, env: Environment): Record<string, string> {
  const entries = Object.entries(env);
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (names.test(name) && value ? [[name, value]] : [])),
  );
}

/** A CLI's settings without each text that is or holds a secret, by its name or its look. */
export function withoutSecrets(settings: object): Record<string, unknown> {
  const clean = (value: unknown, name: string): unknown => {
    if (typeof value === 'string' && !COUNT.test(value)) {
      return isSecret(value, [name]) || secretsWithin(value).length > 0 ? undefined : value;
    }
    if (Array.isArray(value))
      return value.flatMap((item) => [clean(item, name)].filter((kept) => kept !== undefined));
    if (!isObject(value) || value instanceof Date) return value;
    const kept = withoutSecrets(value);
    // A hook without its command or address is invalid, and the CLI would drop the whole file.
    return ['command', 'url'].some((key) => key in value && !(key in kept)) ? undefined : kept;
  };
  const entries = Object.entries(settings).map(([name, value]) => [name, clean(value, name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
