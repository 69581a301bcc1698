// Turns an account's stored messages into runs, commands and answers to approvals, in each chat's
// order. One that a crash cut off is taken up again, and its key keeps it to one run.

import { messageOf } from '../../../base/errors.ts';
import type { Command } from '../../../protocol/commands.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';
import { parseCommand } from '../../../protocol/slash-commands.ts';
import { isRefusal } from '../../commands/call.ts';
import { actsOnThread, agentWithin } from '../../commands/standing.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Standing } from '../../runs/runs.ts';
import { isForBot, standingOf } from '../access/access.ts';
import { press, takeAsAnswer } from '../approvals/answers.ts';
import { ChannelError, failedAs, type Inbound, roomOf } from '../channel.ts';
import type { AccountContext } from '../context.ts';
import { Lanes } from '../lanes.ts';
import { currentAddress } from '../moves.ts';
import { enqueue, plain } from '../outbox/outbox.ts';
import { acknowledge } from './acknowledgement.ts';
import { threadAnswered } from './answered-posts.ts';
import { downloadFiles } from './downloads.ts';
import { gather, joined } from './gathering.ts';
import { surroundingsOf } from './surroundings.ts';

/** After these the sender is told, so that one message cannot hold up a chat for ever. */
const RETRIES = 3;

const UNREADABLE =
  'Garyx cannot read this kind of message, so it was not passed on. Send text or a file.';
const EDITED =
  'An edit is not passed on. Send it as a new message, or with /steer to correct the running run.';
const NOT_THEIRS = 'That was written by a thread which you may not use';
const REDIRECTED = `${NOT_THEIRS}, so your reply goes to this chat's own thread, with the text that it quotes.`;
const NOT_DONE = `${NOT_THEIRS}, so nothing was done.`;

/** What to tell the sender, or the work that goes with finishing their message. */
type Outcome = string | ((tx: Transaction) => Promise<void>) | undefined;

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
    const { store, journal, account, signal } = this.context;
    const parts = await gather(this.context, { account, chat });
    if (parts.length === 0 || signal.aborted) return false;

    const from = await currentAddress(store, { account, chat });
    const outcome = await this.#act(from, parts, failures).catch((error) => {
      if (isRefusal(error)) return error.message;
      const mayPass = !failedAs(error, 'refused') && failures < RETRIES;
      if (signal.aborted || mayPass) throw error;
      const what =
        error instanceof ChannelError ? 'A file could not be fetched' : 'The gateway failed';
      return `${what}, so the message was not passed on. ${messageOf(error)}`;
    });
    await journal.commit(async (tx) => {
      const keys = parts.map((part) => part.key);
      await tx.inbox.finish(account, keys);
      if (typeof outcome === 'string') await enqueue(tx, from, plain(outcome));
      else await outcome?.(tx);
    });
    return true;
  }

  async #act(from: ChatAddress, parts: Inbound[], failures: number): Promise<Outcome> {
    const { store, commands, account, platform } = this.context;
    const inbound = { ...joined(parts), chat: from.chat };
    const { sender, text, pressed } = inbound;
    const settings = this.context.settings();
    const standing = await standingOf(this.context, sender);
    if (!standing || !isForBot(inbound, settings)) return undefined;
    if (pressed) return press(this.context, inbound, standing);
    if (inbound.isUnreadable) return UNREADABLE;

    const answered = await threadAnswered(store, account, inbound, standing);
    if (await takeAsAnswer(this.context, inbound, answered.threadId)) return undefined;
    const command = this.#builtInOf(inbound);
    const isForAgent = !command || command === 'steer';
    // An /undo or a /stop would hit the chat's own thread in place of the one that was meant.
    if (answered.isBarred && !isForAgent && actsOnThread(command)) return NOT_DONE;

    const threadId = answered.threadId ?? (await this.#threadFor(from, sender, standing));
    const idempotencyKey = `${account} ${inbound.editOf ?? inbound.key}`;
    const earlier = await store.runs.findByKey(threadId, idempotencyKey);
    // Platforms also report an edit when something else about a message has changed.
    if (inbound.editOf) return earlier?.prompt === text ? undefined : EDITED;
    if (earlier) return undefined;

    const options = { parts, threadId, withEarlier: !answered.isAside, mayRetry: failures === 0 };
    const around = isForAgent ? await surroundingsOf(this.context, inbound, options) : undefined;
    const answer = await commands.receive(threadId, {
      channel: platform,
      sender,
      replyTo: from,
      ownThreadsOnly: standing.role !== 'owner',
      standing,
      text,
      context: around?.context,
      files: isForAgent ? await downloadFiles(this.context.channel, inbound) : [],
      steer: settings.when_busy === 'steer',
      idempotencyKey,
    });
    if ('reply' in answer) return answer.reply;

    return async (tx) => {
      // A message that was steered is answered with the run that it joined.
      const run = await tx.runs.findByKey(threadId, idempotencyKey);
      if (!run) return;
      if (around?.seen) await tx.chats.save(from, { seen: around.seen, seen_by: threadId });
      if (around?.problem) {
        const notice = { code: 'context_missing', message: around.problem };
        await tx.record({ type: 'notice', thread_id: threadId, run_id: null, ...notice });
      }
      if (answered.isBarred) await enqueue(tx, from, plain(REDIRECTED));
      await acknowledge(tx, run, {
        to: from,
        messageId: inbound.messageId,
        wasToSteer: command === 'steer',
      });
    };
  }

  /** The gateway's own command that the message is, if it is one. With files it is a caption. */
  #builtInOf({ text, files }: Inbound): string | undefined {
    const { name } = parseCommand(text);
    if (files.length > 0 && name !== 'steer') return undefined;
    const isBuiltIn = (command: Command) => command.name === name && command.prompt === null;
    return this.context.commands.list().find(isBuiltIn)?.name;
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
}
