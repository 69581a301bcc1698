// Empties an account's outbox, in each room's order and at its pace. A part is marked `sending`
// before it leaves, so one whose answer never came is known: it is recorded, and sent again.

import { hash } from 'node:crypto';
import { pause } from '../../../base/clock.ts';
import { messageOf } from '../../../base/errors.ts';
import { shortId } from '../../../protocol/ids.ts';
import type { Content, Outgoing, Progress } from '../../journal/tables/chats.ts';
import { summon } from '../approvals/summons.ts';
import { ChatMoved, failedAs, type OutgoingFile, type Post } from '../channel.ts';
import type { AccountContext } from '../context.ts';
import { inWords } from '../inbox/acknowledgement.ts';
import { Lanes } from '../lanes.ts';
import { moveChat } from '../moves.ts';
import { enqueue, plain, progressOf } from './outbox.ts';
import type { Previews } from './previews.ts';
import { split } from './split.ts';

/** More than this would flood a chat, so the text goes as a file. */
const MAX_PARTS = 10;
const MAX_UNKNOWN_ATTEMPTS = 5;
/** Keeps an account under the lowest of the platforms' overall limits, 30 a second. */
const ACCOUNT_GAP_MS = 35;
/** After these it is certain that nothing was done, and it may work later. */
const PASSING = ['unauthorized', 'rate_limited', 'unavailable'] as const;
const REPEAT_LABEL = '(This may be a repeat.)\n\n';
const FILE_LABEL = 'This is the start. The whole is in the file above.\n\n';
const FRESH_PART = { in_doubt: false, as_plain: false, error: null };

type ContentOf<Kind> = Extract<Content, { kind: Kind }>;
type Part = Post | OutgoingFile;

export class Sender {
  readonly lanes: Lanes;
  #lastTurn = Promise.resolve();

  constructor(
    private readonly context: AccountContext,
    private readonly previews: Previews,
  ) {
    this.lanes = new Lanes((room) => this.#sendNext(room), context);
  }

  async wakeAll(): Promise<void> {
    const { store, account } = this.context;
    for (const room of await store.outbox.waitingRooms(account)) this.lanes.wake(room);
  }

  async #sendNext(room: string): Promise<boolean> {
    const { store, channel, clock, account, signal } = this.context;
    let gapMs = channel.limits.roomGapMs(room);
    try {
      const outgoing = await store.outbox.next(account, room);
      const hasSent = outgoing ? await this.#advance(outgoing) : await this.previews.update(room);
      if (!hasSent) return outgoing !== undefined;
    } catch (error) {
      if (!failedAs(error, 'rate_limited')) throw error;
      gapMs = Math.max(gapMs, error.retryAfterMs);
      this.previews.hush(room, gapMs);
    }
    await pause(clock, gapMs, signal);
    return true;
  }

  /** Takes one step with an entry. True if that took a request. */
  async #advance(outgoing: Outgoing): Promise<boolean> {
    const content = await this.context.store.outbox.content(outgoing.delivery_id);
    if (content?.kind === 'amend') return this.#amend(outgoing, content);
    if (content?.kind === 'reaction') return this.#react(outgoing, content);
    if (content?.kind === 'summon') return this.#summon(outgoing, content);
    if (outgoing.status === 'sending') {
      await this.#doubt(outgoing, 'The gateway went down before the answer came.');
      return true;
    }

    const parts = content ? await this.#partsOf(content) : [];
    const part = parts[outgoing.sent_parts];
    if (!part) {
      await this.#save(outgoing, { status: 'sent' });
      return false;
    }

    await this.#awaitTurn();
    if (this.context.signal.aborted) return false;
    await this.#save(outgoing, { status: 'sending' });
    let message_id: string | null;
    try {
      message_id = await this.#transmit(outgoing, part);
    } catch (error) {
      if (error instanceof ChatMoved) return this.#follow(outgoing, error.to);
      const mayGoPlain = ('text' in part ? part.markdown : part.isPicture) && !outgoing.as_plain;
      if (mayGoPlain && failedAs(error, 'refused')) await this.#save(outgoing, { as_plain: true });
      else await this.#fail(outgoing, content, error);
      return true;
    }
    const sent_parts = outgoing.sent_parts + 1;
    const status = sent_parts === parts.length ? 'sent' : 'pending';
    await this.#save(outgoing, { status, sent_parts, message_id, ...FRESH_PART });
    return true;
  }

  async #partsOf(content: ContentOf<'text' | 'file'>): Promise<Part[]> {
    const { store, channel } = this.context;
    if (content.kind === 'text') return partsOfText(content, channel.limits.length);
    const bytes = await store.files.contentOf(content.file_id);
    if (!bytes) throw new Error(`${content.file_id} is missing from the store.`);
    return [{ ...content, content: bytes }];
  }

  async #transmit(outgoing: Outgoing, part: Part): Promise<string | null> {
    const { channel } = this.context;
    const { chat, delivery_id, sent_parts } = outgoing;
    const nonce = hash('sha256', `${delivery_id} ${sent_parts}`).slice(0, 24);
    if ('content' in part) {
      const isPicture = part.isPicture && !outgoing.as_plain;
      await channel.upload(chat, { ...part, isPicture }, nonce);
      return null;
    }

    const label = this.#mayRepeat(outgoing) ? REPEAT_LABEL : '';
    const markdown = part.markdown && !outgoing.as_plain;
    return channel.post(chat, { ...part, nonce, markdown, text: label + part.text });
  }

  #mayRepeat({ in_doubt, created_at }: Outgoing): boolean {
    const { clock, channel } = this.context;
    return in_doubt && Math.abs(clock.now() - Date.parse(created_at)) >= channel.limits.nonceLifeMs;
  }

  /** Records a failed attempt, and throws if another is to follow after a wait. */
  async #fail(outgoing: Outgoing, content: Content | undefined, error: unknown): Promise<void> {
    const cause = messageOf(error);
    if (failedAs(error, 'refused')) {
      await this.#save(outgoing, { status: 'failed', error: cause });
      this.#tell(outgoing, 'delivery_failed', `was refused. ${cause}`);
      if (content?.kind === 'file') await this.#offerDownload(outgoing, content, cause);
      return;
    }
    if (failedAs(error, ...PASSING))
      await this.#save(outgoing, { status: 'pending', error: cause });
    else await this.#doubt(outgoing, cause);
    throw error;
  }

  /** A platform's own size limit may be below ours, and the reply has promised the file. */
  async #offerDownload(outgoing: Outgoing, file: ContentOf<'file'>, cause: string) {
    const { thread_id, run_id } = outgoing;
    if (!thread_id || !run_id) return;
    const command = `garyx thread download ${shortId(thread_id)} ${shortId(file.file_id)}`;
    const note = plain(`${file.name} could not be sent here. ${cause} \`${command}\` saves it.`);
    await this.context.journal.commit((tx) => enqueue(tx, outgoing, note, { thread_id, run_id }));
  }

  async #doubt(outgoing: Outgoing, cause: string): Promise<void> {
    const unknown_attempts = outgoing.unknown_attempts + 1;
    const givesUp = unknown_attempts >= MAX_UNKNOWN_ATTEMPTS;
    const status = givesUp ? 'unknown' : 'pending';
    await this.#save(outgoing, { status, unknown_attempts, in_doubt: true, error: cause });
    if (unknown_attempts === 1 || givesUp) {
      const next = givesUp ? 'It is not sent again.' : 'It is sent again, and may arrive twice.';
      this.#tell(outgoing, 'delivery_unknown', `may or may not have arrived. ${cause} ${next}`);
    }
  }

  /** Doing it twice is harmless, and so is a refusal: the message may have been deleted. */
  async #amend(outgoing: Outgoing, { target, text }: ContentOf<'amend'>): Promise<boolean> {
    const { store, channel, account } = this.context;
    const { chat = '', message_id } = (await store.outbox.find(account, target)) ?? {};
    try {
      if (message_id && text === null) await channel.remove(chat, message_id);
      else if (message_id && text) await channel.edit(chat, message_id, { text, markdown: false });
    } catch (error) {
      if (failedAs(error, ...PASSING)) throw error;
    }
    await this.#save(outgoing, { status: 'sent' });
    return Boolean(message_id);
  }

  /** It is no message, so the room need not pause after it. If it fails, words stand in for it. */
  async #react(outgoing: Outgoing, { message_id, mark }: ContentOf<'reaction'>): Promise<false> {
    const { channel, journal } = this.context;
    await this.#awaitTurn();
    const hasReacted = await channel.react?.(outgoing.chat, message_id, mark).then(
      () => true,
      (error) => {
        if (failedAs(error, 'rate_limited')) throw error;
        return false;
      },
    );
    await this.#save(outgoing, { status: 'sent' });
    if (!hasReacted) await journal.commit((tx) => enqueue(tx, outgoing, inWords(mark)));
    return false;
  }

  async #summon(outgoing: Outgoing, { approval_id }: ContentOf<'summon'>): Promise<false> {
    await summon(this.context, outgoing, approval_id);
    await this.#save(outgoing, { status: 'sent' });
    return false;
  }

  async #follow(outgoing: Outgoing, to: string): Promise<true> {
    await this.#save(outgoing, { status: 'pending' });
    await this.context.journal.commit((tx) => moveChat(tx, outgoing, to));
    return true;
  }

  #awaitTurn(): Promise<void> {
    const { clock, signal } = this.context;
    const turn = this.#lastTurn;
    this.#lastTurn = turn.then(() => pause(clock, ACCOUNT_GAP_MS, signal));
    return turn;
  }

  #save(outgoing: Outgoing, changes: Partial<Progress>): Promise<void> {
    const progress = { ...progressOf(outgoing), ...changes };
    return this.context.journal.commit((tx) => tx.outbox.update(outgoing.delivery_id, progress));
  }

  #tell(
    { account, chat, thread_id, run_id, delivery_id }: Outgoing,
    code: 'delivery_failed' | 'delivery_unknown',
    what: string,
  ) {
    const { journal, log } = this.context;
    const message = `A message to ${account} chat ${chat} ${what}`;
    log.warn({ delivery_id }, message);
    if (thread_id) journal.notice({ threadId: thread_id, runId: run_id }, code, message);
  }
}

function partsOfText(content: ContentOf<'text'>, length: number): Part[] {
  const { text, markdown, buttons, quiet } = content;
  const texts: string[] = [];
  for (const part of split(text, length - REPEAT_LABEL.length - FILE_LABEL.length, markdown)) {
    if (texts.push(part) <= MAX_PARTS) continue;
    const file = { name: markdown ? 'message.md' : 'message.txt', content: Buffer.from(text) };
    return [file, { text: FILE_LABEL + texts[0], markdown, buttons }];
  }
  return texts.map((part, index) => ({
    text: part,
    markdown,
    quiet,
    buttons: index === texts.length - 1 ? buttons : undefined,
  }));
}
