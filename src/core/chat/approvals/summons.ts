// Takes a request that its sender may not approve to those who may, each in their direct chat.
import { oneLine } from '../../../base/text.ts';
import type { Approval } from '../../../protocol/approvals.ts';
import { shortId } from '../../../protocol/ids.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';
import { approversOf, standingOf } from '../access/access.ts';
import { failedAs } from '../channel.ts';
import type { AccountContext } from '../context.ts';
import { enqueue, plain } from '../outbox/outbox.ts';
import { askIn } from './approvals.ts';

/** `from` is the chat that has the request already. Doing this twice tells nobody twice. */
export async function summon(context: AccountContext, from: ChatAddress, approvalId: string) {
  const { store, journal, account, platform } = context;
  const settings = context.settings();
  if (settings.approvers === 'members') return;
  const approval = await store.approvals.get(approvalId);
  if (approval?.status !== 'pending') return;
  const { channel, sender, thread_id, run_id } = approval;
  const asker = channel === platform && sender;
  if (asker && (await standingOf(context, asker))?.mayApprove) return;

  const chats: string[] = [];
  for (const approver of await journal.commit((tx) => approversOf(tx, account, settings))) {
    const chat = await directChatOf(context, approver);
    if (chat) chats.push(chat);
  }
  const heading = await headingFor(context, approval);
  await journal.commit(async (tx) => {
    const current = await tx.approvals.get(approvalId);
    if (current?.status !== 'pending') return;
    for (const chat of chats) await askIn(tx, { account, chat }, current, heading);

    const ref = `summons ${approvalId}`;
    if (chats.includes(from.chat) || (await tx.outbox.find(account, ref))) return;
    const who = settings.approvers === 'owners' ? 'an owner' : 'an approver';
    const next =
      chats.length > 0
        ? 'The request has gone to them too.'
        : `None could be written to. They can answer here, or with: garyx approval allow ${shortId(approvalId)}`;
    const note = plain(`Only ${who} can answer this. ${next}`);
    await enqueue(tx, from, note, { thread_id, run_id, ref });
  });
}

async function directChatOf({ store, channel, account, log }: AccountContext, user: string) {
  const pairing = await store.pairings.get(account, user);
  if (pairing) return pairing.chat;
  return channel.directChat(user).catch((err) => {
    // One approver who cannot be reached must not keep the request from the others.
    if (!failedAs(err, 'refused', 'unauthorized')) throw err;
    log.warn({ err, account, user }, 'An approver could not be written to');
    return undefined;
  });
}

async function headingFor({ store }: AccountContext, approval: Approval): Promise<string> {
  const { thread_id, run_id, agent_id, sender } = approval;
  const [thread, run] = await Promise.all([store.threads.get(thread_id), store.runs.get(run_id)]);
  return [
    `${agent_id} asks for ${sender ?? 'an automation'}, in thread ${shortId(thread_id)}`,
    `Folder: ${thread?.workspace_dir}`,
    `Message: ${oneLine(run?.prompt ?? '', 200)}`,
  ].join('\n');
}
