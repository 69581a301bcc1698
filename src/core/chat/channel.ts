// All that a chat platform has to provide. Access, routing, splitting, pacing and retries are the
// core's. A chat is `<room>` or, for a topic or thread inside one, `<room>/<topic>`.

import { oneLine } from '../../base/text.ts';
import type { AccountConfig } from '../../config/schema/channels.ts';
import type { Command } from '../../protocol/commands.ts';
import type { Platform } from '../../protocol/platforms.ts';
import type { IncomingFile } from '../files/attachments/incoming.ts';
import type { Button, Inbound, Mark, RemoteFile } from '../journal/tables/chats.ts';

export type { Button, Inbound, Mark, RemoteFile };

const NAME_LENGTH = 60;

/** Messages that are this close by the platform's clock may have been sent in one go. */
export const SENT_TOGETHER_MS = 3000;

/** For a platform that answers a stranger's button or command on the spot. */
export const NOT_ALLOWED = 'You are not allowed to use this bot.';

/** Loads the platform's library. `signal` aborts every request that the channel then makes. */
export type OpenChannel = (
  platform: Platform,
  config: AccountConfig['config'],
  signal: AbortSignal,
) => Promise<Channel>;

/** Every method rejects with a `ChannelError`, and none retries by itself. */
export interface Channel {
  limits: Limits;
  /** Checks the credentials, and gives the bot's name. Call it before `listen`. */
  identify(): Promise<string>;
  /** Checks the credentials that only `listen` uses. */
  checkListening?(): Promise<void>;
  /** Catches up and then listens, until `signal` aborts or the connection ends. */
  listen(receiver: Receiver, signal: AbortSignal): Promise<void>;
  /** The newest of what was said in a chat between two messages, as far as the platform tells. */
  history(chat: string, range: Range): Promise<History>;
  /** For a platform whose messages do not name their sender. It never rejects. */
  nameOf?(user: string): Promise<string | undefined>;
  download(file: RemoteFile): Promise<Buffer>;
  /** Gives the message's id. It never pings anyone. */
  post(chat: string, post: Post): Promise<string>;
  /** Also takes the buttons away. */
  edit(chat: string, messageId: string, post: Post): Promise<void>;
  remove(chat: string, messageId: string): Promise<void>;
  /** The bot's one-to-one chat with a user, which it opens if need be. */
  directChat(user: string): Promise<string>;
  react?(chat: string, messageId: string, mark: Mark): Promise<void>;
  upload(chat: string, file: OutgoingFile, nonce: string): Promise<void>;
  typing?(chat: string): Promise<void>;
  publishCommands?(commands: Command[]): Promise<void>;
}

export interface Limits {
  /** Of one message, in UTF-16 units. */
  length: number;
  /** The pause between two messages or edits in a room. */
  roomGapMs(room: string): number;
  /** The pause between two updates of previews, over all of the account's rooms. */
  previewGapMs: number;
  /** How long the platform drops a second message with the same nonce. 0 if it never does. */
  nonceLifeMs: number;
  /** How long after a comment the messages that were forwarded with it may come. */
  forwardLagMs?: number;
}

/** Both ends are ids of messages, and are left out. */
export interface Range {
  after: string | undefined;
  before: string;
}

export interface History {
  /** Oldest first. */
  messages: Said[];
  hasMore: boolean;
}

/** A message of anyone's, other bots included. */
export interface Said {
  id: string;
  author: string;
  sentAt: number;
  text: string;
  /** The bot itself wrote it. */
  isOwn: boolean;
}

export interface Post {
  text: string;
  /** False for text that must show as it is. */
  markdown: boolean;
  buttons?: Button[];
  /** The same for every attempt to send one message. */
  nonce?: string;
  /** Without a notification, where the platform can. */
  quiet?: boolean;
}

export interface OutgoingFile extends IncomingFile {
  /** Plain text, on one line. */
  caption?: string;
  /** To be shown in the chat, even if the platform then compresses it. */
  isPicture?: boolean;
}

export interface Receiver {
  /** Resolves, once it is safe to acknowledge, to whether the sender was let in. */
  receive(inbound: Inbound, progress?: ReadProgress): Promise<boolean>;
  /** The platform has given a chat a new id. */
  moved(chat: string, to: string): Promise<void>;
  /** Messages are flowing. */
  ready(): void;
  /** The newest message that was read in each chat worth catching up on, the liveliest first. */
  positions(): Promise<Map<string, string>>;
  /** What `receive` was last given as `session`. */
  session(): Promise<string | undefined>;
}

/** Stored in one transaction with the message. */
export interface ReadProgress {
  /** By chat. Of two positions, the longer or else the greater is the later. */
  positions?: Record<string, string>;
  session?: string;
}

type ChannelErrorKind =
  /** The credentials or the bot's set-up are wrong. */
  | 'unauthorized'
  | 'rate_limited'
  /** The service will not take this request, now or later. */
  | 'refused'
  /** Nothing was done, and it may work later. */
  | 'unavailable'
  /** It may or may not have been done. */
  | 'unknown';

export class ChannelError extends Error {
  override readonly name = 'ChannelError';

  constructor(
    readonly kind: ChannelErrorKind,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export function failedAs(error: unknown, ...kinds: ChannelErrorKind[]): error is ChannelError {
  return error instanceof ChannelError && kinds.includes(error.kind);
}

/** A refusal because the chat has a new id. */
export class ChatMoved extends ChannelError {
  constructor(
    message: string,
    readonly to: string,
  ) {
    super('refused', message);
  }
}

/** A name proves nothing, so the id goes with it. */
export function personNamed(name: string | undefined, id: string): string {
  return name && name !== id ? `${oneLine(name, NAME_LENGTH)} (${id})` : id;
}

/** The ids of a chat's messages are numbers that rise. */
export function isLater(position: string, other: string): boolean {
  return position.length === other.length ? position > other : position.length > other.length;
}

export function roomOf(chat: string): string {
  return chat.replace(/\/.*/, '');
}

export function topicOf(chat: string): string | undefined {
  return chat.split('/')[1];
}
