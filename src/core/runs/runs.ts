import { formatBytes } from '../../base/bytes.ts';
import type { Clock } from '../../base/clock.ts';
import { deferred } from '../../base/deferred.ts';
import type { MessageContext } from '../../protocol/context.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_MESSAGE_BYTES, MAX_QUOTED_BYTES } from '../../protocol/limits.ts';
import type { ChatAddress, Interrupt, Run, RunRequest } from '../../protocol/runs.ts';
import { ownLoopTurn } from '../../system/loop-turn.ts';
import type { Attachments } from '../files/attachments/attachments.ts';
import type { IncomingFile } from '../files/attachments/incoming.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import { keyReused } from '../journal/receipts.ts';
import type { Store } from '../journal/store.ts';
import type { Dispatcher } from './dispatcher.ts';
import {
  endRun,
  endStopped,
  interrupted,
  requireThread,
  STOPPED,
  stopQueue,
  submit,
} from './queue.ts';
import type { Runner } from './runner.ts';

/** Long enough for a CLI that has to be killed. */
const INTERRUPT_WAIT_SECONDS = 15;
/** For another node to say that a message has joined its turn. Later, the events say so. */
const STEER_WAIT_SECONDS = 2;

/** Where a chat's member must stay. */
export interface Bounds {
  agents: string[];
  /** The account's folder, where their new threads start. */
  home: string | undefined;
  /** That one or, without it, those of the agents. A thread's private folder is always open. */
  folders: string[];
}

/** What a chat's sender may do. */
export interface Standing {
  role: 'owner' | 'member';
  mayApprove: boolean;
  bounds?: Bounds;
}

export interface Message {
  channel: string;
  sender: string | null;
  /** The chat that it came from. */
  replyTo?: ChatAddress;
  /** Its sender may list and bind only the threads that they started. */
  ownThreadsOnly?: boolean;
  standing?: Standing;
  /** The sender's own words, which alone can be a command. */
  text: string;
  /** They are not a person's, and so are no command. */
  asText?: boolean;
  context?: MessageContext;
  files: readonly IncomingFile[];
  steer: boolean;
  idempotencyKey: string | null;
}

interface Dependencies {
  store: Store;
  journal: Journal;
  cluster: Cluster;
  runner: Runner;
  dispatcher: Dispatcher;
  attachments: Attachments;
  clock: Clock;
}

/** What people do with runs: send a message, wait for the reply, and stop it. */
export class Runs {
  constructor(private readonly deps: Dependencies) {}

  /** Resolves, once the message is safely stored, to the run that will answer it. */
  async send(threadId: string, message: Message, command?: string): Promise<Run> {
    checkText(message);
    const { run, repeated } = await this.#store(threadId, message, command);
    // A CLI runs a command only at the start of a turn.
    if (!message.steer || command) return run;

    if (!repeated) await this.#steer(run);
    const { joined_run_id } = await this.get(run.run_id);
    return joined_run_id ? this.get(joined_run_id) : run;
  }

  async get(runId: string): Promise<Run> {
    const run = await this.deps.store.runs.get(runId);
    if (run) return run;
    throw new GaryxError('not_found', `There is no run "${runId}". Its thread may be deleted.`);
  }

  /** The run once it has ended, or as it stands after `seconds`. */
  async wait(runId: string, seconds: number, signal?: AbortSignal): Promise<Run> {
    const run = await this.get(runId);
    if (run.ended_at || seconds === 0) return run;

    const { promise: woken, resolve } = deferred();
    const wake = () => resolve();
    const cancelTimer = this.deps.clock.after(seconds * 1000, wake);
    const unsubscribe = this.deps.journal.broadcast.onThread(
      run.thread_id,
      (event) => event.type === 'run_ended' && event.run_id === runId && wake(),
      wake,
    );
    signal?.addEventListener('abort', wake);
    try {
      // It may have ended before the listening began.
      if (!(await this.get(runId)).ended_at && !signal?.aborted) await woken;
      return await this.get(runId);
    } finally {
      cancelTimer();
      unsubscribe();
      signal?.removeEventListener('abort', wake);
    }
  }

  /** Stops the running run, or those asked for, and gives their ids once they have ended. */
  async interrupt(threadId: string, { run_id, all }: Interrupt): Promise<string[]> {
    // First, since this must work even while the database is away.
    this.#stopHere(threadId, run_id);
    const { running, dropped } = await this.deps.journal.commit(async (tx) => {
      await requireThread(tx, threadId);
      const named = run_id ? await tx.runs.get(run_id) : undefined;
      if (run_id && named?.thread_id !== threadId) {
        throw new GaryxError('not_found', `The thread ${threadId} has no run "${run_id}".`);
      }
      const isChosen = (run: Run) => run_id === undefined || run.run_id === run_id;

      // Again, for a run that was being claimed just then.
      this.#stopHere(threadId, run_id);
      const current = await tx.runs.runningOn(threadId);
      const running = current && isChosen(current) ? [current] : [];
      for (const run of running) tx.signal('interrupt', run.run_id);

      if (named?.status === 'queued') {
        await endRun(tx, named, interrupted(STOPPED));
        return { running, dropped: [named.run_id] };
      }
      return { running, dropped: all && !named ? await stopQueue(tx, threadId) : [] };
    });

    if (dropped.length > 1) await this.deps.journal.inSlices((tx) => endStopped(tx, threadId));
    for (const run of running) await this.wait(run.run_id, INTERRUPT_WAIT_SECONDS);
    return [...running.map((run) => run.run_id), ...dropped];
  }

  /** Another node was asked to stop this run, which may be running here. */
  async interruptIfHere(runId: string): Promise<void> {
    this.#stopHere((await this.get(runId)).thread_id, runId);
  }

  /** Another node was asked to add this message to a turn, which may be running here. */
  async steerIfHere(runId: string): Promise<void> {
    const message = await this.get(runId);
    if (message.status === 'queued') await this.deps.runner.steer(message);
  }

  #stopHere(threadId: string, runId: string | undefined): void {
    const { runner } = this.deps;
    const isChosen = runId === undefined || runId === runner.runningOn(threadId)?.run_id;
    if (isChosen) runner.interrupt(threadId, STOPPED);
  }

  async #steer(message: Run): Promise<void> {
    const { store, journal, runner } = this.deps;
    if (runner.runningOn(message.thread_id)) return runner.steer(message);

    const elsewhere = await store.runs.runningOn(message.thread_id);
    if (!elsewhere || elsewhere.run_id === message.run_id) return;
    await journal.commit(async (tx) => tx.signal('steer', message.run_id));
    await this.wait(message.run_id, STEER_WAIT_SECONDS);
  }

  async #store(threadId: string, message: Message, command?: string) {
    const { channel, sender, replyTo, text, files, idempotencyKey } = message;
    const { journal, attachments, cluster, dispatcher } = this.deps;
    const described = attachments.describe(threadId, files);
    const request: RunRequest = {
      origin: 'message',
      channel,
      sender,
      reply_to: replyTo,
      prompt: text,
      command,
      context: message.context,
      attachments: described.map((file) => file.attachment),
    };
    const store = async (tx: Transaction) => {
      const submitted = await submit(tx, threadId, request, idempotencyKey);
      const { thread_id, run_id, attachments: stored } = submitted.run;
      for (const [index, { file }] of described.entries()) {
        if (!submitted.repeated) await tx.files.insert(file, { thread_id, run_id });
        else if (
          (await tx.files.get(stored[index]?.attachment_id ?? '', thread_id))?.sha256 !==
          file.sha256
        ) {
          throw keyReused(idempotencyKey, 'message');
        }
      }
      return submitted;
    };
    if (files.length > 0) {
      await ownLoopTurn();
      return journal.commit(store);
    }
    const stored = journal.commitTogether(store);
    // If the run can start at once, its claim joins that transaction, and one sync stores both.
    if (!cluster.nodeId) dispatcher.wake(threadId);
    return stored;
  }
}

function checkText({ text, files, context }: Message): void {
  const quotedBytes = Buffer.byteLength(context?.quotes?.map((quote) => quote.text).join('') ?? '');
  if (quotedBytes > MAX_QUOTED_BYTES) {
    const cause = `What the message quotes is over the limit of ${formatBytes(MAX_QUOTED_BYTES)}.`;
    throw new GaryxError('too_large', `${cause} Send it as an attachment.`);
  }
  if (!text.trim() && files.length === 0 && quotedBytes === 0) {
    throw new GaryxError('invalid_request', 'The message is empty. Give it text or an attachment.');
  }
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES) {
    throw new GaryxError(
      'too_large',
      `The text is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}. Send it as an attachment.`,
    );
  }
}
