import type { Environment } from '../base/environment.ts';
import { messageOf } from '../base/errors.ts';
import { Redactor } from '../base/redactor/redactor.ts';
import type { ConfigStatus } from '../protocol/status.ts';
import type { Account } from './accounts.ts';
import { readText } from './file.ts';
import type { Home } from './home.ts';
import { type LoadedConfig, loadConfig } from './load.ts';
import type { AgentConfig, ProviderType } from './schema/agents.ts';
import type { Config } from './schema/config.ts';
import { watchForChanges } from './watch.ts';

const READ_AT_START = [
  'host',
  'port',
  'auth_token',
  'database_url',
  'node_id',
  'node_timeout_seconds',
] as const;

/** The config of a running gateway. A file that does not load leaves the last good one in use. */
export class LiveConfig {
  readonly redactor = new Redactor();
  readonly #home: Home;
  readonly #atStart: Config['gateway'];
  readonly #listeners = new Set<() => void>();
  #loaded: LoadedConfig;
  #error: string | null = null;

  constructor(
    home: Home,
    readonly env: Environment,
  ) {
    this.#home = home;
    this.#loaded = this.#load();
    this.#atStart = this.current.gateway;
  }

  get current(): Config {
    return this.#loaded.config;
  }

  /** Why each unusable entry is left out of `current.mcp_servers`, by name. */
  get brokenServers(): ReadonlyMap<string, string> {
    return this.#loaded.brokenServers;
  }

  /** Every server of the file, usable or not. */
  get serverNames(): string[] {
    return [...Object.keys(this.current.mcp_servers), ...this.brokenServers.keys()];
  }

  /** Every chat account of the file, usable or not, by name. */
  get accounts(): ReadonlyMap<string, Account> {
    return this.#loaded.accounts;
  }

  get status(): ConfigStatus {
    const pending = READ_AT_START.filter((key) => this.current.gateway[key] !== this.#atStart[key]);
    const warnings = [
      ...this.#loaded.warnings,
      ...pending.map((key) => `gateway.${key}: the change needs a restart of the gateway.`),
    ];
    return { path: this.#home.config, error: this.#error, warnings };
  }

  /** The keys whose secret is an ordinary word. */
  get keysWithWords(): string[] {
    return [...new Set([...this.#loaded.secrets.words.values()].flat())];
  }

  /** What an agent inherits, with its own variables on top. */
  environmentOf({ provider_type, env }: AgentConfig): Record<string, string> {
    return { ...this.agentEnvironment(provider_type, env), ...env };
  }

  /** What an agent inherits. Its `own` variables may switch it to a cloud, but are not included. */
  agentEnvironment(providerType: ProviderType, own?: Environment): Record<string, string> {
    return this.#loaded.secrets.environmentFor(providerType, own);
  }

  reload(): void {
    try {
      const loaded = this.#load();
      loaded.secrets.inherit(this.#loaded.secrets);
      this.#loaded = loaded;
      this.#error = null;
    } catch (error) {
      this.#error = messageOf(error);
      throw error;
    }
    for (const listener of this.#listeners) listener();
  }

  /** Returns a function that stops the listening. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Reloads whenever the file is saved, until the result is called. */
  watch(onError: (error: unknown) => void): () => void {
    return watchForChanges(this.#home.config, () => {
      try {
        // A file that is gone or empty is most likely halfway through being saved.
        const text = readText(this.#home.config)?.text;
        if (text && (text !== this.#loaded.text || this.#error)) this.reload();
      } catch (error) {
        this.#error = messageOf(error);
        onError(error);
      }
    });
  }

  #load(): LoadedConfig {
    const loaded = loadConfig(this.#home, this.env);
    const { values, words } = loaded.secrets;
    for (const secret of values) this.redactor.add(secret, words.has(secret));
    return loaded;
  }
}
