import { formatBytes } from '../../base/bytes.ts';
import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type {
  ApprovePairing,
  ChatChoice,
  Delivery,
  Pairing,
  PairingQuery,
  SendToChat,
} from '../../protocol/channels.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import { MAX_ATTACHMENT_BYTES, MAX_MESSAGE_BYTES } from '../../protocol/limits.ts';
import { PLATFORMS, platformOf } from '../../protocol/platforms.ts';
import type { ChatAddress } from '../../protocol/runs.ts';
import { describeFile } from '../files/attachments/incoming.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { NewFile } from '../journal/tables/files.ts';
import { requireThread } from '../runs/queue.ts';
import { namesAccount, pair } from './access/pairing.ts';
import type { Accounts } from './accounts.ts';
import { enqueue, enqueueFile, MAX_UNSENT } from './outbox/outbox.ts';

const LISTED = 20;

interface Dependencies {
  store: Store;
  journal: Journal;
  accounts: Accounts;
  clock: Clock;
}

/** What an admin does with the chat accounts. It works on any node. */
export class Channels {
  constructor(private readonly deps: Dependencies) {}

  async pairings({ status }: PairingQuery): Promise<Pairing[]> {
    const pairings = await this.deps.store.pairings.list(isoTime(this.deps.clock.now()));
    return pairings.filter((pairing) => status === 'any' || pairing.status === status);
  }

  pair(request: ApprovePairing): Promise<Pairing> {
    return this.deps.journal.commit((tx) => pair(tx, request));
  }

  async delivery(deliveryId: string): Promise<Delivery> {
    const delivery = await this.deps.store.outbox.get(deliveryId);
    if (delivery) return delivery;
    throw new GaryxError('not_found', `There is no delivery "${deliveryId}".`);
  }

  /** Puts text and files in the outbox, with no run. */
  async send(request: SendToChat): Promise<Delivery[]> {
    const { journal } = this.deps;
    const { text } = request;
    const files = checkedFiles(request);
    const to = await this.#destination(request);
    return journal.commit(async (tx) => {
      if ((await tx.outbox.countUnsent(to.account)) >= MAX_UNSENT) {
        const message = `${to.account} has reached the limit of ${MAX_UNSENT} unsent messages.`;
        throw new GaryxError('limit_reached', `${message} See \`garyx channels list\`.`);
      }
      const deliveries: Delivery[] = [];
      const extras = { thread_id: request.thread_id ?? null };
      const words = { kind: 'text', text, markdown: true } as const;
      if (text.trim()) deliveries.push(await enqueue(tx, to, words, extras));
      for (const file of files) deliveries.push(await enqueueFile(tx, to, file, extras));
      return deliveries;
    });
  }

  /** The chat that a person means, who may leave out what there is only one of. */
  async locate({ account, chat }: ChatChoice): Promise<ChatAddress> {
    const { store } = this.deps;
    const name = await this.#account(account);
    const platform = platformOf(name);
    if (chat && platform && !PLATFORMS[platform].chatId.test(chat)) {
      throw invalid(`chat must be a chat's id on ${PLATFORMS[platform].title}, or <id>/<topic>.`);
    }
    if (chat) return { account: name, chat };
    const { bindings } = await store.bindings.list({ account: name, limit: LISTED });
    const paired = (await this.pairings({ status: 'paired' })).filter(
      (one) => one.account === name,
    );
    const known = new Set([...bindings, ...paired].map((one) => one.chat));
    const [only, another] = known;
    if (only && !another) return { account: name, chat: only };
    const list = [...known].join(', ') || 'none yet';
    throw invalid(`Name the chat. Those that have written to ${name}: ${list}.`);
  }

  async #destination({ thread_id, account, chat }: SendToChat): Promise<ChatAddress> {
    if (thread_id === undefined) return this.locate({ account, chat });
    if (account || chat) throw invalid('Give a thread or an account and chat, not both.');
    await requireThread(this.deps.store, thread_id);
    const address = await this.deps.store.bindings.chatOf(thread_id);
    if (address) return this.locate(address);
    throw invalid('No chat has been bound to this thread. Name a chat instead.');
  }

  /** The one enabled account that `given` names, by itself or by its platform. */
  async #account(given: string | undefined): Promise<string> {
    const enabled = (await this.deps.accounts.list()).filter(({ state }) => state !== 'disabled');
    const names = enabled.map(({ name }) => name);
    const [only, another] = names.filter(
      (name) => given === undefined || namesAccount(given, name),
    );
    if (only && !another) return only;
    if (names.length === 0) throw invalid('No chat account is enabled. See `garyx channels`.');
    const cause = only ? 'Name the account.' : `No enabled account is called "${given}".`;
    throw invalid(`${cause} There are: ${names.join(', ')}.`);
  }
}

/** The files of a message that is neither too large nor empty. */
function checkedFiles({ text, attachments = [] }: SendToChat): NewFile[] {
  const sizes = attachments.map(({ data }) => Buffer.byteLength(data, 'base64'));
  const fileBytes = sizes.reduce((sum, size) => sum + size, 0);
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES || fileBytes > MAX_ATTACHMENT_BYTES) {
    const limits = [MAX_MESSAGE_BYTES, MAX_ATTACHMENT_BYTES].map(formatBytes);
    const message = `A message can have ${limits[0]} of text and ${limits[1]} of files.`;
    throw new GaryxError('too_large', message);
  }

  if (!text.trim() && attachments.length === 0) {
    throw invalid('The message is empty. Give it text or an attachment.');
  }
  return attachments.map(({ name, data }) =>
    describeFile(newId('file'), { name, content: Buffer.from(data, 'base64') }),
  );
}

function invalid(message: string): GaryxError {
  return new GaryxError('invalid_request', message);
}
