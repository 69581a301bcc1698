// Which values of the config are secrets, and which variables must therefore not reach an agent.

import type { Environment } from '../../base/environment.ts';
import { REDACTED } from '../../base/redactor/markers.ts';
import { SHORTEST_SECRET } from '../../base/redactor/redactor.ts';
import { isOrdinaryWord, standsAsCredential } from '../../base/redactor/words.ts';
import { formatKey, type KeyPath, mapStrings, valueAt } from '../keys.ts';
import { isCredentialOf } from '../logins/credentials.ts';
import type { ProviderType } from '../schema/agents.ts';
import { expand, variableOf } from '../variables.ts';
import { isSecret, namesWithin, secretsWithin } from './shapes.ts';

/** No program works without these, whatever the config does with them. */
const ORDINARY =
  /^(HOME|PATH|PWD|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|DISPLAY|SSH_AUTH_SOCK|GARYX_HOME|(HTTPS?|ALL|NO)_PROXY)$/i;

/** Garyx's own keys whose value is a secret, whatever it looks like. */
const SECRET_KEYS = ['auth_token', 'api_key', 'client_secret', 'app_token'];

const PROSE_KEY = /^(system_prompt|prompt|description)$/;

export class Secrets {
  readonly values = new Set<string>();
  /** Those of the values that are also ordinary words or names, with the keys that hold them. */
  readonly words = new Map<string, string[]>();
  /** The command line's own are among them. A URL without its token would only break it. */
  readonly #variables = new Set(['GARYX_TOKEN', 'GARYX_URL']);
  /** These are hidden like the rest, but an agent needs the variables that hold them. */
  readonly #proxyPasswords: string[];
  readonly #env: Environment;

  constructor(env: Environment) {
    this.#env = env;
    // `gateway install` saves each variable whose value is read here, so the others are not.
    const proxies = Object.keys(env).filter((name) => /^(https?|all)_proxy$/i.test(name));
    // A proxy may be written without its scheme.
    const urls = proxies.map((name) => (env[name] ?? '').replace(/^(\w+:\/\/)?/, 'http://'));
    this.#proxyPasswords = urls.flatMap(secretsWithin);
    for (const password of this.#proxyPasswords) this.#add(password, "the proxy's address");
  }

  addVariable(name: string, key = name): void {
    this.#variables.add(name);
    this.#add(variableOf(this.#env, name) ?? '', key);
  }

  /** A secret that leaves the file may still be valid, as the first admin token is. */
  inherit(earlier: Secrets): void {
    for (const value of earlier.values) this.values.add(value);
    for (const word of earlier.words.keys()) this.words.set(word, this.words.get(word) ?? []);
    for (const name of earlier.#variables) this.#variables.add(name);
  }

  /** Finds the secrets in a part of the file as it was written, valid or not. */
  scan(section: unknown, place: KeyPath = []): void {
    mapStrings(section, (source, path) => {
      const key = formatKey([...place, ...path]);
      const last = String(path.at(-1));
      if (last === 'bearer_token_env') this.addVariable(source, key);
      else if (!PROSE_KEY.test(last)) this.#scanString(source, path, nameOf(section, path), key);
      return source;
    });
  }

  /** The gateway's environment without these secrets, under whatever name. */
  environmentFor(provider: ProviderType, own: Environment = {}): Record<string, string> {
    const switches = { ...this.#env, ...own };
    const passes = (name: string, value: string) =>
      ORDINARY.test(name) ||
      isCredentialOf(provider, switches, name) ||
      !(this.#variables.has(name) || [...this.values].some((one) => this.#holds(name, value, one)));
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
        return secret.length < SHORTEST_SECRET ? `(?<![\\w.])${literal}(?![\\w.])` : literal;
      });
    if (patterns.length === 0) return value;
    const anySecret = new RegExp(patterns.join('|'), 'g');
    return mapStrings(value, (text) => text.replace(anySecret, REDACTED));
  }

  /** A short secret or a word may turn up inside an unrelated value by chance. */
  #holds(name: string, value: string, secret: string): boolean {
    if (secret.length < SHORTEST_SECRET || this.#proxyPasswords.includes(secret)) return false;
    for (let at = value.indexOf(secret); at !== -1; at = value.indexOf(secret, at + 1)) {
      if (!this.words.has(secret)) return true;
      if (standsAsCredential(value, at, at + secret.length, `${name}=`)) return true;
    }
    return false;
  }

  #scanString(source: string, path: KeyPath, name: string, key: string): void {
    const { text, used } = expand(source, { env: this.#env, hasWorkspace: true });
    const isHeader = path.includes('headers');
    const isWhole = SECRET_KEYS.includes(name) || isSecret(text, [name], isHeader);
    const found = secretsWithin(text);
    if (isWhole) found.push(text);

    // What someone keeps out of the file and hands to a server is likely to be a secret.
    const isHandedOver = isHeader || path.includes('env') || path.includes('config');
    for (const variable of used.filter((candidate) => !ORDINARY.test(candidate))) {
      const value = variableOf(this.#env, variable)?.trim() ?? '';
      if (isSecret(value, [variable, name], isHandedOver)) this.addVariable(variable, key);
      else if (found.some((secret) => value.includes(secret))) this.#variables.add(variable);
    }
    // A variable that is not set stays as it was written, and its name is no secret.
    const names = namesWithin(text);
    for (const secret of found.filter((one) => !/\$\{.+\}/.test(one))) {
      this.#add(secret, key, names.includes(secret));
    }
  }

  #add(written: string, key: string, isAlsoName = false): void {
    const secret = written.trim();
    if (secret) this.values.add(secret);
    if (secret.length >= SHORTEST_SECRET && (isAlsoName || isOrdinaryWord(secret))) {
      this.words.set(secret, [...(this.words.get(secret) ?? []), key]);
    }
  }
}

/** What a value is called: its key or, in a list of arguments, the option before it. */
function nameOf(section: unknown, path: KeyPath): string {
  const key = path.at(-1);
  if (typeof key !== 'number') return key ?? '';
  const previous = valueAt(section, [...path.slice(0, -1), key - 1]);
  return typeof previous === 'string' && /^--?[\w-]+$/.test(previous) ? previous : '';
}
