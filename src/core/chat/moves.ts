// A chat may get a new id, as a Telegram group does when it becomes a supergroup. The old one
// lives on in runs, follow-ups and config files, so it is followed whenever something is sent.

import { listAll } from '../../protocol/pages.ts';
import type { ChatAddress } from '../../protocol/runs.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Tables } from '../journal/store.ts';

export async function currentAddress(
  tables: Pick<Tables, 'chats'>,
  { account, chat }: ChatAddress,
): Promise<ChatAddress> {
  return { account, chat: (await tables.chats.get({ account, chat }))?.moved_to ?? chat };
}

export async function moveChat(tx: Transaction, from: ChatAddress, chat: string): Promise<void> {
  const { account } = from;
  await tx.chats.save(from, { moved_to: chat });
  await tx.bindings.move(from, chat);
  await tx.outbox.readdress(from, chat);
  tx.signal('outbox', account);

  for (const automation of await listAll(tx.automations.list, (page) => page.automations)) {
    const { reply_to } = automation;
    if (reply_to?.account !== account || reply_to.chat !== from.chat) continue;
    await tx.automations.save({ ...automation, reply_to: { account, chat } });
  }
}
