import type { Command } from 'commander';
import { deferred } from '../../base/deferred.ts';
import type { GaryxClient, LiveEvent, SendMessage, Thread } from '../../client/index.ts';
import { connect } from '../shared/connect.ts';
import { reportFailure } from '../shared/failure.ts';
import { openFeed } from '../shared/feed.ts';
import { guardCommand } from '../shared/in-a-run.ts';
import { invocation } from '../shared/invocation.ts';
import {
  findOrCreateThread,
  type NewThreadFlags,
  withNewThreadOptions,
} from '../shared/new-thread.ts';
import { note, outputClosed, print } from '../shared/output.ts';
import { Questions } from '../shared/questions.ts';
import { ReplyPrinter } from '../shared/reply-printer.ts';
import { EXIT_ON_CTRL_C } from '../shared/signals.ts';
import { openChatInput } from './input.ts';
import { ChatView } from './view.ts';

export function addChatCommand(program: Command): void {
  withNewThreadOptions(program.command('chat'))
    .description('talk to an agent, in a new thread or an earlier one')
    .argument('[thread]', 'a thread id, or enough of its start', 'new')
    .option('--steer', 'let what you type during a run join it, where the agent can')
    .action(async (target: string, flags: NewThreadFlags & { steer?: boolean }) => {
      const client = connect();
      const thread = await findOrCreateThread(client, target, flags);
      await new Chat(client, thread, flags.steer ? 'steer' : 'queue').run();
    });
}

/** Someone who is used to an agent's own CLI expects it to work where they are. */
function offerThisFolder({ workspace_kind, last_seq }: Thread): void {
  if (workspace_kind !== 'private' || last_seq > 0 || process.env.GARYX_URL) return;
  note(
    `That is an empty folder of its own. To work in this one, send: /newthread ${process.cwd()}`,
  );
}

/** Someone who joins a busy thread sees its unfinished runs from their start. */
async function seqBeforeUnfinishedRuns(client: GaryxClient, thread: Thread): Promise<number> {
  if (thread.status === 'idle') return thread.last_seq;
  const oldest = async (status: 'queued' | 'running') =>
    (await client.threads.runs(thread.thread_id, { status, limit: 1 })).runs[0];
  // In this order, a run that starts between the two questions is not missed.
  const queued = await oldest('queued');
  const unfinished = (await oldest('running')) ?? queued;
  return unfinished ? unfinished.queued_seq - 1 : thread.last_seq;
}

/** The chat's stay in one thread, which /newthread and /bindthread end. */
interface Visit {
  thread: Thread;
  view: ChatView;
  questions: Questions;
  ending: AbortController;
}

class Chat {
  readonly #client: GaryxClient;
  readonly #whenBusy: SendMessage['when_busy'];
  readonly #printer = new ReplyPrinter();
  readonly #leaving = new AbortController();
  readonly #feedEnded = deferred();
  readonly #input = openChatInput({
    isBusy: () => this.#sending !== undefined || this.#isAwaitingReply(),
    beforePrompt: () => this.#printer.endLine(),
    onCtrlC: () => void this.#interrupt(),
  });
  #visit: Visit;
  #sending: Promise<void> | undefined;
  #interruptedRunId: string | undefined;
  #onIdle = () => {};

  constructor(client: GaryxClient, thread: Thread, whenBusy: SendMessage['when_busy']) {
    this.#whenBusy = whenBusy;
    this.#client = client;
    this.#visit = this.#newVisit(thread);
  }

  async run(): Promise<void> {
    const { interactive } = this.#input;
    try {
      await this.#follow(this.#visit);
      this.#input.update(() => {
        if (interactive) note('Ctrl-C interrupts a run, and leaves when there is none.');
      });
      await Promise.race([this.#feedEnded.promise, this.#sendMessages()]);
    } finally {
      this.#leaving.abort();
      this.#input.close();
      this.#printer.endLine();
    }
    if (interactive) note(`To come back: ${invocation()} chat ${this.#threadId}`);
  }

  get #threadId(): string {
    return this.#visit.thread.thread_id;
  }

  #isAwaitingReply(): boolean {
    return this.#visit.view.awaitedRunId !== undefined && !this.#visit.questions.isAsking;
  }

  #newVisit(thread: Thread): Visit {
    const questions = new Questions({
      client: this.#client,
      interactive: this.#input.interactive,
      show: (text) => this.#printer.remark(text, 'bold'),
    });
    return { thread, questions, view: new ChatView(this.#printer), ending: new AbortController() };
  }

  /** Resolves once the thread's events are being shown. */
  async #follow(visit: Visit): Promise<void> {
    const { thread, ending } = visit;
    const feed = await openFeed(this.#client, thread.thread_id, {
      after_seq: await seqBeforeUnfinishedRuns(this.#client, thread),
      signal: AbortSignal.any([ending.signal, this.#leaving.signal, outputClosed]),
      remark: (text) => this.#input.update(() => this.#printer.remark(text)),
    });
    note(`${thread.thread_id}, with ${thread.agent_id} in ${thread.workspace_dir}`);
    if (this.#input.interactive) offerThisFolder(thread);
    const { resolve, reject } = this.#feedEnded;
    this.#showEvents(feed, visit).then(() => ending.signal.aborted || resolve(), reject);
  }

  async #showEvents(feed: AsyncIterable<LiveEvent>, { view, questions }: Visit): Promise<void> {
    for await (const event of feed) {
      // A run's first events can overtake the reply that says it is ours.
      await this.#sending;
      if (event.type === 'text_delta' && this.#input.prompting) continue;
      this.#input.update(() => {
        view.show(event);
        questions.notice(event);
      });
      if (event.type !== 'run_ended') continue;
      if (event.status !== 'completed' && !this.#input.interactive) process.exitCode ??= 1;
      if (view.awaitedRunId === undefined) this.#onIdle();
    }
  }

  async #sendMessages(): Promise<void> {
    for await (const text of this.#input.messages) {
      if (this.#leaving.signal.aborted) return;
      if (text.trim()) await this.#send(text);
      this.#input.update();
      // A pipe has all its lines ready at once, and would flood the thread's queue.
      if (!this.#input.interactive && this.#visit.view.awaitedRunId !== undefined) {
        await new Promise<void>((resolve) => {
          this.#onIdle = resolve;
        });
      }
    }
  }

  async #send(text: string): Promise<void> {
    const sending = this.#visit.questions.answer(text) ?? this.#submit(text);
    this.#sending = sending.then(
      () => {},
      (error: unknown) => this.#report(error),
    );
    await this.#sending;
    this.#sending = undefined;
  }

  async #submit(text: string): Promise<void> {
    const sent = await this.#client.threads.send(this.#threadId, {
      text,
      when_busy: this.#whenBusy,
      ...(await guardCommand(this.#client, text)),
    });
    if (!('reply' in sent)) return this.#input.update(() => this.#visit.view.expect(sent.run_id));

    this.#input.update(() => {
      this.#printer.endLine();
      print(sent.reply);
    });
    if (sent.thread_id === this.#threadId) return;
    const next = this.#newVisit(await this.#client.threads.get(sent.thread_id));
    await this.#follow(next);
    this.#visit.ending.abort();
    this.#visit = next;
  }

  /** Leaves if there is nothing to interrupt, or if that has been tried already. */
  async #interrupt(): Promise<void> {
    await this.#sending;
    const run_id = this.#visit.view.awaitedRunId;
    if (!this.#input.interactive) process.exitCode = EXIT_ON_CTRL_C;
    if (run_id === undefined || run_id === this.#interruptedRunId) {
      this.#leaving.abort();
      return;
    }
    this.#interruptedRunId = run_id;
    await this.#client.threads
      .interrupt(this.#threadId, { run_id })
      .catch((error: unknown) => this.#report(error));
    // The lines that remain in a pipe are what Ctrl-C is meant to stop.
    if (!this.#input.interactive) this.#leaving.abort();
  }

  /** A person can try again. A pipe must not go on as if its message had been sent. */
  #report(error: unknown): void {
    this.#input.update(() => reportFailure(error));
    if (this.#input.interactive) return;
    process.exitCode ??= 1;
    this.#leaving.abort();
  }
}
