import { watch } from 'node:fs';
import { messageOf } from '../protocol/errors.ts';
import type { ConfigStatus } from '../protocol/status.ts';
import type { Environment, Home } from './home.ts';
import { loadConfig } from './load.ts';
import { Redactor } from './redactor.ts';
import type { Config, ProviderType } from './schema.ts';

/** The config of a running gateway. A file that does not load leaves the last good one in use. */
export class LiveConfig {
  readonly redactor = new Redactor();
  readonly brokenServers: ReadonlyMap<string, string> = new Map();
  readonly #home: Home;
  readonly #listeners: (() => void)[] = [];
  #loaded: ReturnType<typeof loadConfig>;
  #error: string | null = null;

  constructor(
    home: Home,
    readonly env: Environment,
  ) {
    this.#home = home;
    this.#loaded = this.#load();
  }

  get current(): Config {
    return this.#loaded.config;
  }

  get status(): ConfigStatus {
    return { path: this.#home.config, error: this.#error, warnings: [] };
  }

  /** What an agent inherits. Its own `env` goes on top. */
  agentEnvironment(_providerType: ProviderType): Record<string, string> {
    const kept = Object.entries(this.env).flatMap(([name, value]) =>
      value === undefined || this.#loaded.secrets.includes(value) ? [] : [[name, value]],
    );
    return Object.fromEntries(kept);
  }

  reload(): void {
    try {
      this.#loaded = this.#load();
      this.#error = null;
    } catch (error) {
      this.#error = messageOf(error);
      throw error;
    }
    for (const listener of this.#listeners) listener();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  watch(onError: (error: unknown) => void): () => void {
    const watcher = watch(this.#home.root, { persistent: false }, (_event, name) => {
      try {
        if (name === 'garyx.json') this.reload();
      } catch (error) {
        onError(error);
      }
    });
    return () => watcher.close();
  }

  #load() {
    const loaded = loadConfig(this.#home.config, this.env);
    for (const secret of loaded.secrets) this.redactor.add(secret);
    return loaded;
  }
}
