import { type Account, listedSenders, stateInConfig } from '../../config/accounts.ts';
import type { ChannelAccount } from '../../protocol/channels.ts';
import type { Duties } from '../journal/cluster.ts';
import { serveAccount } from './connection.ts';
import type { ChatDependencies } from './context.ts';

interface Holding {
  /** A change to these takes a new connection. Every other setting is read as it is needed. */
  credentials: string;
  release(): Promise<void>;
}

/** Keeps a connection for each enabled account of the config, on whichever node has its duty. */
export class Accounts {
  readonly #held = new Map<string, Holding>();
  #lastChange = Promise.resolve();
  #isRunning = false;

  constructor(private readonly deps: ChatDependencies & { duties: Duties }) {}

  async start(): Promise<void> {
    const { store, config } = this.deps;
    this.#isRunning = true;
    for (const { name } of await store.accounts.list()) {
      if (!credentialsOf(config.accounts.get(name))) this.#forgetOnceFree(name);
    }
    config.onChange(() => void this.#followConfig());
    await this.#followConfig();
  }

  stop(): Promise<void> {
    this.#isRunning = false;
    return this.#followConfig();
  }

  /** Those of this node's config, and those that other nodes hold. */
  async list(): Promise<ChannelAccount[]> {
    const { store, config } = this.deps;
    const states = new Map([...config.accounts].map(([name, one]) => [name, stateInConfig(one)]));
    for (const state of await store.accounts.list()) states.set(state.name, state);
    const accounts = [...states.values()].map(async (state) => ({
      ...state,
      unsent: await store.outbox.countUnsent(state.name),
      listed_senders: listedSenders(config.accounts.get(state.name)),
    }));
    return Promise.all(accounts);
  }

  /** One change at a time, and the old connections end first: no token ever has two. */
  #followConfig(): Promise<void> {
    const { config } = this.deps;
    const wanted = (name: string) => this.#isRunning && credentialsOf(config.accounts.get(name));
    this.#lastChange = this.#lastChange.then(async () => {
      const stale = [...this.#held].filter(([name, held]) => held.credentials !== wanted(name));
      for (const [name] of stale) this.#held.delete(name);
      await Promise.all(stale.map(([, held]) => held.release()));
      for (const account of config.accounts.values()) {
        if (this.#isRunning && !this.#held.has(account.name)) this.#hold(account);
      }
    });
    return this.#lastChange;
  }

  #hold(first: Account): void {
    if (first.state !== 'enabled') return;
    const { config, duties } = this.deps;
    const { name, platform } = first;
    let latest = first.settings;
    const settings = () => {
      const current = config.accounts.get(name);
      if (current?.state === 'enabled') latest = current.settings;
      return latest;
    };
    const release = duties.hold(dutyOf(name), (signal) =>
      serveAccount(this.deps, { account: name, platform, settings, signal }),
    );
    this.#held.set(name, { credentials: credentialsOf(first), release });
  }

  /** A crash leaves an account's state behind. Whoever gets its duty knows that nobody holds it. */
  #forgetOnceFree(name: string): void {
    const { duties, journal, log } = this.deps;
    const release = duties.hold(dutyOf(name), async () => {
      await journal
        .commit((tx) => tx.accounts.delete(name))
        .catch((err) => log.error({ err }, `The old state of ${name} could not be removed`));
      void release();
    });
    this.#held.set(name, { credentials: '', release });
  }
}

function dutyOf(account: string): string {
  return `channel ${account}`;
}

function credentialsOf(account: Account | undefined): string {
  return account?.state === 'enabled' ? JSON.stringify(account.settings.config) : '';
}
