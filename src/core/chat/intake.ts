// Turns an account's stored messages into runs, commands and answers to approvals, in each chat's
// order. One that a crash cut off is taken up again, and its key keeps it to one run.

import { formatBytes } from '../../base/bytes.ts';
import { pause } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import { ERROR_STATUS, GaryxError } from '../../protocol/errors.ts';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '../../protocol/limits.ts';
import type { ChatAddress } from '../../protocol/runs.ts';
import { agentWithin } from '../commands/standing.ts';
import type { IncomingFile } from '../files/files.ts';
import type { Standing } from '../runs/runs.ts';
import { isForBot, standingOf } from './access.ts';
import { press, takeAsAnswer } from './answers.ts';
import { ChannelError, type Inbound, type RemoteFile, roomOf } from './channel.ts';
import type { AccountContext } from './context.ts';
import { Lanes } from './lanes.ts';
import { enqueue, plain } from './outbox.ts';

/** An album's messages come one by one, with nothing to mark the last. */
const ALBUM_QUIET_MS = 1500;
const LOOKAHEAD = 50;
/** After these the sender is told, so that one message cannot hold up a chat for ever. */
const RETRIES = 3;

export class Intake {
  readonly lanes: Lanes;

  constructor(private readonly context: AccountContext) {
    this.lanes = new Lanes((chat, failures) => this.#takeNext(chat, failures), context);
  }

  async wakeAll(): Promise<void> {
    const { store, account } = this.context;
    for (const chat of await store.inbox.waitingChats(account)) this.lanes.wake(chat);
  }

  async #takeNext(chat: string, failures: number): Promise<boolean> {
    const { journal, account, signal } = this.context;
    const from = { account, chat };
    const parts = await this.#nextMessage(from);
    const last = parts.at(-1);
    if (!last || signal.aborted) return false;

    const text = parts.flatMap((part) => part.text || []).join('\n\n');
    const isAddressed = parts.some((part) => part.isAddressed);
    const message = { ...last, text, isAddressed, files: parts.flatMap((part) => part.files) };
    const reply = await this.#act(from, message).catch((error) => {
      if (error instanceof GaryxError && ERROR_STATUS[error.code] < 500) return error.message;
      const isFinal = error instanceof ChannelError && error.kind === 'refused';
      if (signal.aborted || (!isFinal && failures < RETRIES)) throw error;
      const what =
        error instanceof ChannelError ? 'A file could not be fetched' : 'The gateway failed';
      return `${what}, so the message was not passed on. ${messageOf(error)}`;
    });
    await journal.commit(async (tx) => {
      const keys = parts.map((part) => part.key);
      await tx.inbox.finish(account, keys);
      if (reply) await enqueue(tx, from, plain(reply));
    });
    return true;
  }

  /** The chat's oldest waiting message or, once no more of it come, the whole of its album. */
  async #nextMessage(from: ChatAddress): Promise<Inbound[]> {
    const { store, clock, signal } = this.context;
    for (let seen = 0; ; await pause(clock, ALBUM_QUIET_MS, signal)) {
      const waiting = await store.inbox.waiting(from, LOOKAHEAD);
      const album = waiting[0]?.album;
      if (!album) return waiting.slice(0, 1);
      const parts = waiting.filter((part) => part.album === album);
      if (parts.length === seen) return parts;
      seen = parts.length;
    }
  }

  /** Gives what to tell the sender, if anything. */
  async #act(from: ChatAddress, inbound: Inbound): Promise<string | undefined> {
    const { store, commands, account, platform } = this.context;
    const { sender, text, pressed } = inbound;
    const settings = this.context.settings();
    const standing = await standingOf(this.context, sender);
    if (!standing || !isForBot(inbound, settings)) return undefined;
    if (pressed) return press(this.context, inbound, standing);
    if (await takeAsAnswer(this.context, inbound)) return undefined;

    const threadId = await this.#threadFor(from, sender, standing);
    const idempotencyKey = `${account} ${inbound.key}`;
    if (await store.runs.findByKey(threadId, idempotencyKey)) return undefined;
    const answer = await commands.receive(threadId, {
      channel: platform,
      sender,
      replyTo: from,
      ownThreadsOnly: standing.role !== 'owner',
      standing,
      text,
      files: await this.#download(inbound.files),
      steer: false,
      idempotencyKey,
    });
    return 'reply' in answer ? answer.reply : undefined;
  }

  async #threadFor(from: ChatAddress, sender: string, { bounds }: Standing): Promise<string> {
    const { store, threads } = this.context;
    const bound = await store.bindings.threadOf(from);
    if (bound) return bound;

    // A new topic works on the project of the chat that it is in.
    const parentId = await store.bindings.threadOf({ ...from, chat: roomOf(from.chat) });
    const parent = parentId ? await store.threads.get(parentId) : undefined;
    const project = parent?.workspace_kind === 'folder' ? parent : undefined;
    const { agent_id: usual, workspace_dir } = project ?? this.context.settings();
    const agent_id = agentWithin(bounds, usual);
    const request = { agent_id, workspace_dir, node_id: project?.node_id ?? undefined };
    return threads.createWith(request, async (tx, threadId) => {
      await tx.bindings.bind(from, threadId, sender);
      return threadId;
    });
  }

  async #download(remote: RemoteFile[]): Promise<IncomingFile[]> {
    const bytes = remote.reduce((sum, file) => sum + (file.bytes ?? 0), 0);
    if (remote.length > MAX_ATTACHMENTS || bytes > MAX_ATTACHMENT_BYTES) {
      throw new GaryxError(
        'too_large',
        `The message was not passed on: it can have ${MAX_ATTACHMENTS} files, of ` +
          `${formatBytes(MAX_ATTACHMENT_BYTES)} in all. Put larger ones in the workspace.`,
      );
    }
    const { channel } = this.context;
    return Promise.all(
      remote.map(async (file) => ({ name: file.name, content: await channel.download(file) })),
    );
  }
}
