import type { CommandReply, SendMessage } from '../../../../src/client/index.ts';
import { hrefOf, navigate } from '../../lib/route.ts';
import { gateway } from '../../lib/session.ts';
import { Store } from '../../lib/store.ts';

/** The last slash command's answer. It is not stored as an event, and may belong to another thread. */
export const commandReply = new Store<CommandReply | undefined>(undefined);

/** Sends a message, and goes to the thread in which the conversation carries on. */
export async function send(threadId: string, message: SendMessage, idempotencyKey: string) {
  const from = location.hash;
  const result = await gateway().threads.send(threadId, message, { idempotencyKey });
  commandReply.set('reply' in result ? result : undefined);
  if (location.hash === from) navigate(hrefOf('threads', result.thread_id));
}
