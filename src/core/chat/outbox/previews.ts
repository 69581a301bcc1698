// What a chat sees while its run works: typing, and one quiet message with the text so far and the
// tool in use. None of it is owed to anyone, so it gives way to the outbox and is never retried.

import { oneLine } from '../../../base/text.ts';
import type { LiveEvent } from '../../../protocol/events.ts';
import { ORIGINS } from '../../../protocol/origins.ts';
import { beforeNoReply } from '../../../protocol/replies/no-reply.ts';
import { replaceReferences } from '../../../protocol/replies/references.ts';
import { qualifiedName } from '../../../protocol/words/tool-names.ts';
import { failedAs, roomOf } from '../channel.ts';
import type { AccountContext } from '../context.ts';
import { enqueue, previewRef } from './outbox.ts';
import { split } from './split.ts';

const TYPING_MS = 4000;
/** Also the wait for the first update, so that a quick reply has no preview. */
const UPDATE_MS = 1500;
const MAX_TEXT_LENGTH = 100_000;
const STATUS_LENGTH = 200;

interface LiveRun {
  runId: string;
  /** Unknown until the run has been read. */
  chat?: string;
  /** The agent's newest message. */
  text: string;
  openTools: Map<string, string>;
  toolsDone: number;
  openApprovals: number;
  shown: string;
  messageId?: string;
  isDue: boolean;
  hasFailed: boolean;
  updatedAt: number;
  typedAt: number;
}

export class Previews {
  readonly #runs = new Map<string, LiveRun>();
  #cancelTick: (() => void) | undefined;

  constructor(
    private readonly context: AccountContext,
    private readonly wake: (room: string) => void,
  ) {}

  observe(event: LiveEvent): void {
    if (event.type === 'run_started' && event.run_id) void this.#follow(event.run_id);
    const run = this.#runs.get(event.run_id ?? '');
    if (!run) return;

    if (event.type === 'run_ended') this.#runs.delete(run.runId);
    if (event.type === 'text') run.text = event.text.slice(0, MAX_TEXT_LENGTH);
    if (event.type === 'text_delta' && event.offset <= Math.min(run.text.length, MAX_TEXT_LENGTH)) {
      run.text = run.text.slice(0, event.offset) + event.text;
    }
    if (event.type === 'tool_started') {
      run.openTools.set(event.call_id, qualifiedName(event));
    }
    if (event.type === 'tool_ended' && run.openTools.delete(event.call_id)) run.toolsDone++;
    if (event.type === 'approval_requested') run.openApprovals++;
    if (event.type === 'approval_resolved') run.openApprovals--;
  }

  /** Shows the room's preview that is due, if one is. True if that took a request. */
  async update(room: string): Promise<boolean> {
    const { store, journal, channel, clock, account } = this.context;
    const run = this.#inRoom(room).find(({ isDue }) => isDue);
    if (!run?.chat) return false;
    const { runId, chat } = run;
    run.isDue = false;
    // Once the run has ended, nothing would take a new message away again.
    const stored = await store.runs.get(runId);
    if (stored?.status !== 'running') return false;

    const post = { text: render(run, channel.limits.length), markdown: true, quiet: true };
    try {
      if (run.messageId) {
        await channel.edit(chat, run.messageId, post);
      } else {
        run.messageId = await channel.post(chat, post);
        const { thread_id } = stored;
        const sent = { status: 'sent', ref: previewRef(runId), message_id: run.messageId } as const;
        await journal.commit((tx) => enqueue(tx, { account, chat }, null, { ...sent, thread_id }));
      }
      run.shown = post.text;
    } catch (error) {
      if (failedAs(error, 'rate_limited')) throw error;
      run.hasFailed = true;
    }
    run.updatedAt = clock.now();
    return true;
  }

  /** Keeps typing out of a room that has been told to wait. */
  hush(room: string, milliseconds: number): void {
    for (const run of this.#inRoom(room)) run.typedAt = this.context.clock.now() + milliseconds;
  }

  stop(): void {
    this.#runs.clear();
    this.#cancelTick?.();
  }

  #inRoom(room: string): LiveRun[] {
    return [...this.#runs.values()].filter(({ chat }) => chat && roomOf(chat) === room);
  }

  async #follow(runId: string): Promise<void> {
    const { store, clock, account } = this.context;
    const run: LiveRun = {
      runId,
      text: '',
      openTools: new Map(),
      toolsDone: 0,
      openApprovals: 0,
      shown: '',
      isDue: false,
      hasFailed: false,
      updatedAt: clock.now(),
      typedAt: 0,
    };
    this.#runs.set(runId, run);
    const stored = await store.runs.get(runId).catch(() => undefined);
    // A run that woke by itself may end in silence.
    if (stored && ORIGINS[stored.origin].hasAsker && stored.reply_to?.account === account) {
      run.chat = stored.reply_to.chat;
      if (!this.#cancelTick) this.#tick();
    } else {
      this.#runs.delete(runId);
    }
  }

  /** Makes one preview due, the one that has waited longest. */
  #tick(): void {
    const { channel, clock } = this.context;
    const now = clock.now();
    const runs = [...this.#runs.values()];
    for (const run of runs) {
      if (run.openApprovals === 0 && now - run.typedAt >= TYPING_MS) void this.#type(run);
    }

    const isStale = (run: LiveRun) =>
      !run.isDue &&
      !run.hasFailed &&
      now - run.updatedAt >= UPDATE_MS &&
      ![run.shown, ''].includes(render(run, channel.limits.length));
    const next = runs.sort((a, b) => a.updatedAt - b.updatedAt).find(isStale);
    if (next?.chat && this.context.settings().streaming) {
      next.isDue = true;
      this.wake(roomOf(next.chat));
    }
    this.#cancelTick =
      runs.length > 0 ? clock.after(channel.limits.previewGapMs, () => this.#tick()) : undefined;
  }

  async #type(run: LiveRun): Promise<void> {
    const { store, channel, clock } = this.context;
    if (!run.chat) return;
    run.typedAt = clock.now();
    try {
      await channel.typing?.(run.chat);
      // An event from another node can be missed, and typing must not go on for ever.
      if ((await store.runs.get(run.runId))?.status !== 'running') this.#runs.delete(run.runId);
    } catch (error) {
      run.typedAt = failedAs(error, 'rate_limited')
        ? clock.now() + error.retryAfterMs
        : Number.POSITIVE_INFINITY;
    }
  }
}

function render({ text, openTools, toolsDone, openApprovals }: LiveRun, length: number): string {
  const tools = [...new Set(openTools.values())].join(', ').replaceAll('`', '');
  const doing = openApprovals > 0 ? 'Waiting for approval' : 'Working';
  const status = [
    doing,
    tools && `\`${oneLine(tools, STATUS_LENGTH / 2)}\``,
    toolsDone > 0 && `${toolsDone} tool call${toolsDone === 1 ? '' : 's'} done`,
  ].filter(Boolean);
  const shown = replaceReferences(beforeNoReply(text), ({ path, caption }) => caption || path);
  const tail = [...split(shown, length - STATUS_LENGTH, true)].at(-1) ?? '';
  if (!tail && status.length === 1) return '';
  // The status comes first, where a code block that is still open cannot swallow it.
  return `⏳ ${status.join(' · ')}\n\n${tail}`.trim();
}
