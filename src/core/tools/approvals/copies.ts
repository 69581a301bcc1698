// Where an approval has been put. The outbox is the record: each copy is named after the approval.
import type { Approval } from '../../../protocol/approvals.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';
import { answeredCount } from '../../../protocol/words/questions.ts';
import type { Tables } from '../../journal/store.ts';
import type { Outgoing } from '../../journal/tables/chats.ts';

/** Each of several questions is a message of its own. */
export function askingRef(approval: Approval, chat: string): string {
  return `${approval.approval_id} ${answeredCount(approval)} ${chat}`;
}

/** The newest message in each chat that it was put to. */
export async function copiesOf(
  { outbox }: Pick<Tables, 'outbox'>,
  { thread_id, approval_id }: Approval,
): Promise<Outgoing[]> {
  const messages = await outbox.findAll(thread_id, approval_id);
  return [...new Map(messages.map((one) => [`${one.account} ${one.chat}`, one])).values()];
}

/** Whether it was put to this chat, or to another topic of the same room. */
export async function wasPutTo(
  tables: Pick<Tables, 'outbox'>,
  approval: Approval,
  { account, chat }: ChatAddress,
): Promise<boolean> {
  const copies = await copiesOf(tables, approval);
  return copies.some((copy) => copy.account === account && `${chat}/`.startsWith(`${copy.room}/`));
}
