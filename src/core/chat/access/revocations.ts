// When a sender loses their access, the work that would go on in their name is withdrawn. Access is
// lost in three ways: a pairing ends, the config is reloaded, or it was edited between two starts.

import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import type { Logger } from '../../../base/logger.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { Unpairing } from '../../../protocol/channels.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { MAX_PAGE_SIZE } from '../../../protocol/limits.ts';
import { pagesOf } from '../../../protocol/pages.ts';
import { platformOf } from '../../../protocol/platforms.ts';
import type { ChatAddress, Run } from '../../../protocol/runs.ts';
import type { Followups } from '../../followups/followups.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { Runs } from '../../runs/runs.ts';
import { enqueue, plain } from '../outbox/outbox.ts';
import { roleOf } from './access.ts';
import { unpair } from './pairing.ts';

const LISTS = ['owners', 'allow_from'] as const;

type IsRevoked = (account: string, sender: string) => Promise<boolean>;

interface Work {
  kind: 'runs' | 'followups';
  id: string;
  /** The run itself, or the one that scheduled the follow-up. */
  run: Run | undefined;
  withdraw(): Promise<unknown>;
}

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  runs: Runs;
  followups: Followups;
  log: Logger;
}

export class Revocations {
  #lists = '[]';

  constructor(private readonly deps: Dependencies) {}

  /** Call it before any queued run can start. */
  async start(): Promise<void> {
    const { config, log } = this.deps;
    config.onChange(() => {
      this.#followConfig().catch((err) => log.error({ err }, "A former sender's work may go on"));
    });
    await this.#followConfig();
  }

  async unpair(given: string, sender: string): Promise<Unpairing> {
    const pairing = await this.deps.journal.commit((tx) => unpair(tx, given, sender));
    const settings = this.#settingsOf(pairing.account);
    const still_listed_in = LISTS.filter((list) => settings?.[list].includes(sender));
    const isRevoked: IsRevoked = async (account, other) =>
      account === pairing.account && other === sender && still_listed_in.length === 0;
    return { ...pairing, still_listed_in, withdrawn: await this.#withdraw(isRevoked) };
  }

  /** Looking costs a walk through every queue, so it is done only if a list has changed. */
  async #followConfig(): Promise<void> {
    const { config, store } = this.deps;
    const lists = JSON.stringify(
      [...config.accounts.keys()].map((name) => [
        name,
        LISTS.map((list) => this.#settingsOf(name)?.[list]),
      ]),
    );
    if (lists === this.#lists) return;
    this.#lists = lists;
    await this.#withdraw(async (account, sender) => {
      // An account that is switched off, mistyped or another node's says nothing about its people.
      const settings = this.#settingsOf(account);
      return settings !== undefined && !(await roleOf(store, account, settings, sender));
    });
  }

  #settingsOf(name: string) {
    const account = this.deps.config.accounts.get(name);
    return account?.state === 'enabled' ? account.settings : undefined;
  }

  async #withdraw(isRevoked: IsRevoked): Promise<Unpairing['withdrawn']> {
    const withdrawn = { runs: new Set<string>(), followups: new Set<string>() };
    const chats = new Map<string, ChatAddress & { sender: string }>();
    // Meanwhile a follow-up may fire, or a run schedule one, so it looks until it finds no more.
    for (let isDone = false; !isDone; ) {
      isDone = true;
      for await (const { kind, id, run, withdraw } of this.#unfinished()) {
        const asker = run && askerOf(run);
        if (!asker || withdrawn[kind].has(id) || !(await isRevoked(asker.account, asker.sender))) {
          continue;
        }
        await withdraw().catch(unlessGone);
        withdrawn[kind].add(id);
        chats.set(JSON.stringify(asker), asker);
        isDone = false;
      }
    }
    for (const { sender, ...chat } of chats.values()) {
      const text = `${sender} may no longer use this bot, so their unfinished runs and follow-ups were withdrawn.`;
      await this.deps.journal.commit((tx) => enqueue(tx, chat, plain(text)));
    }
    return { runs: withdrawn.runs.size, followups: withdrawn.followups.size };
  }

  /** The running runs come last, since the end of one starts the next in its queue. */
  async *#unfinished(): AsyncGenerator<Work> {
    const { store, runs, followups } = this.deps;
    const limit = MAX_PAGE_SIZE;
    for await (const page of pagesOf((cursor) => store.followups.listPending({ cursor, limit }))) {
      for (const { schedule_id: id, run_id } of page.followups) {
        const run = await store.runs.get(run_id);
        yield { kind: 'followups', id, run, withdraw: () => followups.cancel(id) };
        await nextLoopTurn();
      }
    }
    for (const status of ['queued', 'running'] as const) {
      for await (const page of pagesOf((cursor) =>
        store.runs.overview({ status, cursor, limit }),
      )) {
        for (const run of page.runs) {
          const { thread_id, run_id } = run;
          yield {
            kind: 'runs',
            id: run_id,
            run,
            withdraw: () => runs.interrupt(thread_id, { run_id }),
          };
        }
        await nextLoopTurn();
      }
    }
  }
}

/** An automation that reports to a chat has that chat's address, but is nobody's there. */
function askerOf({ reply_to, channel, sender }: Run) {
  const isFromChat = reply_to && sender && channel === platformOf(reply_to.account);
  return isFromChat ? { ...reply_to, sender } : undefined;
}

function unlessGone(error: unknown): void {
  if (!(error instanceof GaryxError && error.code === 'not_found')) throw error;
}
