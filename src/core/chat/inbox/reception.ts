// Takes messages off a platform: what is let in is stored before the platform hears that it came.
import { HOUR_MS } from '../../../base/clock.ts';
import { parseCommand } from '../../../protocol/slash-commands.ts';
import type { Transaction } from '../../journal/journal.ts';
import { isForBot, roleOf } from '../access/access.ts';
import { offerPairing } from '../access/pairing.ts';
import { isChoice } from '../approvals/answers.ts';
import { type Inbound, isLater, type ReadProgress, type Receiver } from '../channel.ts';
import type { AccountContext } from '../context.ts';
import { moveChat } from '../moves.ts';
import { openingPost } from './answered-posts.ts';
import { mayBeAPart } from './gathering.ts';

/** Each costs a request on every connection. In Slack, every mention has started one. */
const CHATS_CAUGHT_UP = 1000;
/** The name of the cursor that holds the platform's session. */
const SESSION = 'session';
const LATE_MENTION_MS = HOUR_MS;

export function reception(context: AccountContext, onStored: (chat: string) => void) {
  const { store, journal, commands, account } = context;

  /** No mention is needed for a command, a question's choice, or what is said under its own post. */
  async function isMeant(tx: Transaction, inbound: Inbound): Promise<boolean> {
    if (isForBot(inbound, context.settings())) return true;
    const { name } = parseCommand(inbound.text);
    if (name && commands.list().some((command) => command.name === name)) return true;
    return (
      (await openingPost(tx, account, inbound)) !== undefined || isChoice(tx, context, inbound)
    );
  }

  async function admit(tx: Transaction, given: Inbound): Promise<boolean> {
    const settings = context.settings();
    const inbound = { ...given, isAddressed: await isMeant(tx, given) };
    const { isDirect, isAddressed, pressed, editOf, sentAt = 0 } = inbound;
    if (!isAddressed && (editOf || !(await mayBeAPart(tx, account, inbound)))) return false;

    if (!(await roleOf(tx, account, settings, inbound.sender))) {
      if (settings.pairing && isDirect && !pressed) await offerPairing(tx, account, inbound);
      return false;
    }
    // An edit that adds a forgotten mention is the first that the bot hears of the message.
    const mayBeFirst = editOf && !isDirect && Date.parse(tx.now) - sentAt < LATE_MENTION_MS;
    const isNew =
      (mayBeFirst && (await tx.inbox.add(account, unedited(inbound, editOf), tx.now))) ||
      (await tx.inbox.add(account, inbound, tx.now));
    if (isNew) tx.afterCommit(() => onStored(inbound.chat));
    return true;
  }

  /**
   * A refused message starts no cursor, so that strangers cannot crowd out the chats in use. It
   * does move one, or catching up might let it in under later rules.
   */
  async function moveCursors(
    tx: Transaction,
    { positions, session }: ReadProgress,
    mayStart: boolean,
  ) {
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
        await moveCursors(tx, progress, isAdmitted);
        return isAdmitted;
      }),

    // Anyone can add a bot to a group. One that is only sent to is found out by the next send.
    moved: (chat, to) =>
      journal.commit(async (tx) => {
        const from = { account, chat };
        if (await tx.bindings.threadOf(from)) await moveChat(tx, from, to);
      }),

    async positions() {
      const cursors = [...(await store.inbox.cursors(account, CHATS_CAUGHT_UP + 1))];
      return new Map(cursors.filter(([name]) => name !== SESSION).slice(0, CHATS_CAUGHT_UP));
    },

    session: () => store.inbox.cursor(account, SESSION),
  } satisfies Omit<Receiver, 'ready'>;
}

function unedited(inbound: Inbound, key: string): Inbound {
  return { ...inbound, key, editOf: undefined };
}
