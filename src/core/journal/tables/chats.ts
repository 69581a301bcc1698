// What the chat channels keep. None of it belongs to one node, so any node can take an account over.
import type {
  BindingList,
  BindingQuery,
  ChannelAccount,
  Delivery,
  DeliveryList,
  DeliveryQuery,
  Pairing,
} from '../../../protocol/channels.ts';
import type { Quote } from '../../../protocol/context.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';

export interface ChatTables {
  accounts: AccountTable;
  chats: ChatTable;
  bindings: BindingTable;
  pairings: PairingTable;
  inbox: InboxTable;
  outbox: OutboxTable;
}

export type AccountState = Omit<ChannelAccount, 'unsent' | 'listed_senders'>;

export interface AccountTable {
  /** Inserts or replaces. */
  save(state: AccountState): Promise<void>;
  list(): Promise<AccountState[]>;
  delete(account: string): Promise<void>;
}

interface ChatState {
  /** The message up to which a run has been given what was said there. */
  seen: string | null;
  /** The thread of that run. */
  seen_by: string | null;
  /** The id that the platform has given it since. */
  moved_to: string | null;
}

export interface ChatTable {
  get(address: ChatAddress): Promise<ChatState | undefined>;
  save(address: ChatAddress, changes: Partial<ChatState>): Promise<void>;
}

export interface BindingTable {
  /** Moves the chat to the thread. `creator` is the sender for whom the thread was just made. */
  bind(address: ChatAddress, threadId: string, creator: string | null): Promise<void>;
  /** Gives the chat's bindings to its new id. If that has a thread already, it keeps it. */
  move(address: ChatAddress, to: string): Promise<void>;
  threadOf(address: ChatAddress): Promise<string | undefined>;
  /** The chat that was last bound to the thread, even if it has moved on since. */
  chatOf(threadId: string): Promise<ChatAddress | undefined>;
  /** Newest first. */
  createdBy(account: string, sender: string, limit: number): Promise<string[]>;
  list(query: BindingQuery): Promise<BindingList>;
}

export interface PairingTable {
  /** Inserts or replaces. */
  save(pairing: Pairing): Promise<void>;
  get(account: string, sender: string): Promise<Pairing | undefined>;
  /** Oldest first, without the requests that had expired by `now`. */
  list(now: string): Promise<Pairing[]>;
  delete(account: string, sender: string): Promise<void>;
  prune(now: string): Promise<void>;
}

export interface Inbound {
  /** The same whenever and however this message is delivered. */
  key: string;
  chat: string;
  sender: string;
  senderName: string;
  /** A one-to-one chat. */
  isDirect: boolean;
  /** It mentions the bot, answers it, or is a command or a button of it. */
  isAddressed: boolean;
  /** The sender's own words, without the mention. */
  text: string;
  files: RemoteFile[];
  /** The platform's id of the message. A press or a command from a menu has none. */
  messageId?: string;
  /** By the platform's clock, in milliseconds. */
  sentAt?: number;
  /** What it replies to or forwards. */
  quotes?: Quote[];
  /** The files of the message that it replies to. */
  quotedFiles?: RemoteFile[];
  /** The id of the message that it replies to. */
  repliesTo?: string;
  /** The id of the message under which its chat was opened, if there may be one. */
  startedFrom?: string;
  /** Set if it is long enough to be a piece of a text that was cut up: what goes before the next. */
  joint?: string;
  /** It is of a kind that has neither text nor a file. */
  isUnreadable?: boolean;
  /** The key of the message that this is a new version of. */
  editOf?: string;
  /** Shared by the messages that were sent as one. */
  album?: string;
  pressed?: string;
}

export interface RemoteFile {
  name: string;
  bytes?: number;
  /** What `download` needs. It is stored, so it holds no credential. */
  source: string;
}

export interface InboxTable {
  /** False if the account has had this key before. */
  add(account: string, inbound: Inbound, at: string): Promise<boolean>;
  waitingChats(account: string): Promise<string[]>;
  /** Oldest first. */
  waiting(address: ChatAddress, limit: number): Promise<Inbound[]>;
  /** Drops the content and keeps the keys. */
  finish(account: string, keys: string[]): Promise<void>;
  /** Forgets what was received before `time` and is finished. */
  prune(time: string): Promise<void>;
  /** Where reading left off, by name, the most recently moved first. */
  cursors(account: string, limit: number): Promise<Map<string, string>>;
  cursor(account: string, name: string): Promise<string | undefined>;
  setCursor(account: string, name: string, value: string, at: string): Promise<void>;
}

export interface Button {
  label: string;
  /** Comes back as `pressed`. At most 64 bytes. */
  value: string;
}

/** What has become of a message that did not get a run of its own at once. */
export type Mark = 'queued' | 'joined';

export type Content =
  | { kind: 'text'; text: string; markdown: boolean; buttons?: Button[]; quiet?: boolean }
  | { kind: 'reaction'; message_id: string; mark: Mark }
  /** Has the account's approvers asked too, if the run's own sender is not one of them. */
  | { kind: 'summon'; approval_id: string }
  | { kind: 'file'; name: string; file_id: string; caption?: string; isPicture?: boolean }
  /** Rewrites the earlier message whose `ref` is `target`. With no text, deletes it. */
  | { kind: 'amend'; target: string; text: string | null };

export interface Progress extends Pick<Delivery, 'status' | 'unknown_attempts' | 'error'> {
  sent_parts: number;
  /** The next part has been sent before, without an answer. */
  in_doubt: boolean;
  /** The next part has been refused with its formatting, or as a picture. */
  as_plain: boolean;
  /** The platform's id of the last part. */
  message_id: string | null;
}

export interface Outgoing extends Delivery, Progress {
  /** The chat without its topic. Order is kept, and rate limits count, within a room. */
  room: string;
  /** A name by which to find it again. */
  ref: string | null;
}

export interface OutboxTable {
  /** One without content is bookkeeping for a message that was sent by other means. */
  add(outgoing: Outgoing, content: Content | null): Promise<void>;
  get(deliveryId: string): Promise<Outgoing | undefined>;
  content(deliveryId: string): Promise<Content | undefined>;
  /** The newest with this `ref`. */
  find(account: string, ref: string): Promise<Outgoing | undefined>;
  /** The thread's entries whose `ref` starts with `refPrefix`, oldest first. */
  findAll(threadId: string, refPrefix: string): Promise<Outgoing[]>;
  /** The entry that was sent as this message, or had it as a part. With no room, in any. */
  findPosted(
    account: string,
    room: string | null,
    messageId: string,
  ): Promise<Outgoing | undefined>;
  /** Sends what is unsent in a room to its new id. */
  readdress(address: ChatAddress, to: string): Promise<void>;
  /** The room's oldest that is unfinished. */
  next(account: string, room: string): Promise<Outgoing | undefined>;
  waitingRooms(account: string): Promise<string[]>;
  countUnsent(account: string): Promise<number>;
  /** A final status drops the content, and its file. */
  update(deliveryId: string, progress: Progress): Promise<void>;
  /** Texts and files, newest first. */
  list(query: DeliveryQuery): Promise<DeliveryList>;
  /** Deletes what was added before `time`, finished or not. */
  prune(time: string): Promise<void>;
  /** Deletes up to `limit` entries of deleted threads that are owed nothing more, and counts them. */
  pruneOrphans(limit: number): Promise<number>;
}
