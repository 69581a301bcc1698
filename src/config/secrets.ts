// Which values of the config are secrets, and which variables must therefore not reach an agent.

import { REDACTED } from '../base/redactor/markers.ts';
import type { Environment } from './home.ts';
import { type KeyPath, mapStrings, valueAt } from './keys.ts';
import type { ProviderType } from './schema.ts';
import { isSecret, secretsWithin } from './secret-shapes.ts';
import { expand, variableOf } from './variables.ts';

/** No program works without these, whatever the config does with them. */
const ORDINARY =
  /^(HOME|PATH|PWD|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|DISPLAY|SSH_AUTH_SOCK|GARYX_HOME|(HTTPS?|ALL|NO)_PROXY)$/i;

/** What each CLI logs in with. It keeps them even if search or a server uses the same. */
const OWN_CREDENTIALS: Partial<Record<ProviderType, RegExp>> = {
  claude_code: /^(ANTHROPIC_\w+|CLAUDE_CODE_OAUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK)$/,
  codex_app_server: /^((AZURE_)?OPENAI|CODEX)_API_KEY$/,
  gemini_cli: /^(GEMINI|GOOGLE)_API_KEY$/,
};

/** Garyx's own keys whose value is a secret, whatever it looks like. */
const SECRET_KEYS = ['auth_token', 'api_key', 'client_secret', 'app_token'];

const PROSE_KEY = /^(system_prompt|prompt|description)$/;

/** A shorter secret may turn up inside an unrelated value by chance. */
const SHORTEST_ALIAS = 8;

export class Secrets {
  readonly values = new Set<string>();
  /** The command line's own are among them. A URL without its token would only break it. */
  readonly #variables = new Set(['GARYX_TOKEN', 'GARYX_URL']);
  /** These are hidden like the rest, but an agent needs the variables that hold them. */
  readonly #proxyPasswords: string[];
  readonly #env: Environment;

  constructor(env: Environment) {
    this.#env = env;
    const proxies = Object.entries(env).filter(([name]) => /^(https?|all)_proxy$/i.test(name));
    // A proxy may be written without its scheme.
    const urls = proxies.map(([, value = '']) => value.replace(/^(\w+:\/\/)?/, 'http://'));
    this.#proxyPasswords = urls.flatMap(secretsWithin);
    for (const password of this.#proxyPasswords) this.#add(password);
  }

  addVariable(name: string): void {
    this.#variables.add(name);
    this.#add(variableOf(this.#env, name) ?? '');
  }

  /** A secret that leaves the file may still be valid, as the first admin token is. */
  inherit(earlier: Secrets): void {
    for (const value of earlier.values) this.values.add(value);
    for (const name of earlier.#variables) this.#variables.add(name);
  }

  /** Finds the secrets in a part of the file as it was written, valid or not. */
  scan(section: unknown): void {
    mapStrings(section, (source, path) => {
      if (path.at(-1) === 'bearer_token_env') this.addVariable(source);
      else if (!PROSE_KEY.test(String(path.at(-1))))
        this.#scanString(source, path, nameOf(section, path));
      return source;
    });
  }

  /** The gateway's environment without these secrets, under whatever name. */
  environmentFor(provider: ProviderType): Record<string, string> {
    const aliased = [...this.values].filter(
      (secret) => secret.length >= SHORTEST_ALIAS && !this.#proxyPasswords.includes(secret),
    );
    const usesBedrock = provider === 'claude_code' && this.#env.CLAUDE_CODE_USE_BEDROCK;
    const passes = (name: string, value: string) =>
      ORDINARY.test(name) ||
      OWN_CREDENTIALS[provider]?.test(name) ||
      (usesBedrock && name.startsWith('AWS_')) ||
      !(this.#variables.has(name) || aliased.some((secret) => value.includes(secret)));
    const entries = Object.entries(this.#env).flatMap(([name, value]) =>
      value !== undefined && passes(name, value) ? [[name, value]] : [],
    );
    return Object.fromEntries(entries);
  }

  /** For showing a config: unlike the redactor, this hides the shortest secrets too. */
  mask(value: unknown): unknown {
    const patterns = [...this.values]
      .sort((a, b) => b.length - a.length)
      .map((secret) => {
        const literal = secret.replace(/[^\w\s]/g, '\\$&');
        return secret.length < SHORTEST_ALIAS ? `(?<![\\w.])${literal}(?![\\w.])` : literal;
      });
    if (patterns.length === 0) return value;
    const anySecret = new RegExp(patterns.join('|'), 'g');
    return mapStrings(value, (text) => text.replace(anySecret, REDACTED));
  }

  #scanString(source: string, path: KeyPath, name: string): void {
    const { text, used } = expand(source, { env: this.#env, hasWorkspace: true });
    const isHeader = path.includes('headers');
    const isWhole = SECRET_KEYS.includes(name) || isSecret(text, [name], isHeader);
    const found = secretsWithin(text);
    if (isWhole) found.push(text);

    // What someone keeps out of the file and hands to a server is likely to be a secret.
    const isHandedOver = isHeader || path.includes('env') || path.includes('config');
    for (const variable of used.filter((candidate) => !ORDINARY.test(candidate))) {
      const value = variableOf(this.#env, variable)?.trim() ?? '';
      if (isSecret(value, [variable, name], isHandedOver)) this.addVariable(variable);
      else if (found.some((secret) => value.includes(secret))) this.#variables.add(variable);
    }
    // A variable that is not set stays as it was written, and its name is no secret.
    for (const secret of found) if (!/\$\{.+\}/.test(secret)) this.#add(secret);
  }

  #add(secret: string): void {
    if (secret.trim()) this.values.add(secret.trim());
  }
}

/** What a value is called: its key or, in a list of arguments, the option before it. */
function nameOf(section: unknown, path: KeyPath): string {
  const key = path.at(-1);
  if (typeof key !== 'number') return key ?? '';
  const previous = valueAt(section, [...path.slice(0, -1), key - 1]);
  return typeof previous === 'string' && /^--?[\w-]+$/.test(previous) ? previous : '';
}
