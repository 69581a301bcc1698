// Takes messages off a platform: what is let in is stored before the platform hears that it came.
import type { Transaction } from '../journal/journal.ts';
import { isForBot, offerPairing, roleOf } from './access.ts';
import type { Inbound, ReadProgress, Receiver } from './channel.ts';
import type { AccountContext } from './context.ts';

/** Each costs a request on every connection. In Slack, every mention has started one. */
const CHATS_CAUGHT_UP = 1000;
const SESSION = 'session';

export function reception(context: AccountContext, onStored: (chat: string) => void) {
  const { store, journal, account } = context;

  async function admit(tx: Transaction, inbound: Inbound): Promise<boolean> {
    const settings = context.settings();
    const { isDirect, album, pressed } = inbound;
    // The mention may be on another of an album's messages.
    if (!album && !isForBot(inbound, settings)) return false;

    if (!(await roleOf(tx, account, settings, inbound.sender))) {
      if (settings.pairing && isDirect && !pressed) await offerPairing(tx, account, inbound);
      return false;
    }
    const isNew = await tx.inbox.add(account, inbound, tx.now);
    if (isNew) tx.afterCommit(() => onStored(inbound.chat));
    return true;
  }

  /**
   * A refused message starts no cursor, so that strangers cannot crowd out the chats in use. It
   * does move one, or catching up might let it in under later rules.
   */
  async function note(tx: Transaction, { positions, session }: ReadProgress, mayStart: boolean) {
    for (const [chat, position] of Object.entries(positions ?? {})) {
      const last = await tx.inbox.cursor(account, chat);
      const shouldMove = last === undefined ? mayStart : isLater(position, last);
      if (shouldMove) await tx.inbox.setCursor(account, chat, position, tx.now);
    }
    if (session) await tx.inbox.setCursor(account, SESSION, session, tx.now);
  }

  return {
    receive: (inbound, progress = {}) =>
      journal.commit(async (tx) => {
        const isAdmitted = await admit(tx, inbound);
        await note(tx, progress, isAdmitted);
        return isAdmitted;
      }),

    async positions() {
      const cursors = [...(await store.inbox.cursors(account, CHATS_CAUGHT_UP + 1))];
      return new Map(cursors.filter(([name]) => name !== SESSION).slice(0, CHATS_CAUGHT_UP));
    },

    session: () => store.inbox.cursor(account, SESSION),
  } satisfies Omit<Receiver, 'ready'>;
}

function isLater(position: string, other: string): boolean {
  return position.length === other.length ? position > other : position.length > other.length;
}
