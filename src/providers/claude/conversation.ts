import { randomUUID } from 'node:crypto';
import { type Deferred, deferred } from '../../base/deferred.ts';
import type { SessionSpec, TurnInput } from '../../core/agents/provider.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Offer } from '../../protocol/offers.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { base64Of, isImage, textsOf } from '../attachments.ts';
import { GATEWAY_CALL_TIMEOUT_MS } from '../call-timeout.ts';
import type { Conversation, Send } from '../cli-session.ts';
import { findCommand } from '../own-commands.ts';
import { OpenRequests, PendingRequests } from '../pending.ts';
import { writeShellEnv } from '../shell-env.ts';
import { type ModelUsage, Output, type Result, ServersAnswer, UsageAnswer } from './messages.ts';
import { commandLine, readOffer } from './offer.ts';
import { ClaudeReport } from './report.ts';
import { answerRequest } from './requests.ts';
import { ClaudeTotals } from './totals.ts';

/** Asking for the totals also makes a subscription look up its limits, so it is not done often. */
const USAGE_INTERVAL_MS = 30_000;

interface Progress {
  turn: ActiveTurn;
  report: ClaudeReport;
  done: Deferred<void>;
  /** `begun` once the CLI says that it took up a message, which shows that it can be steered. */
  stage: 'preparing' | 'prompted' | 'begun';
  totalsDueAt: number;
}

/** Claude Code over stream-json. */
export class ClaudeConversation implements Conversation {
  readonly #requests = new PendingRequests();
  readonly #asked = new OpenRequests();
  /** Steered messages that the CLI has yet to take up. Each may bring a `result` of its own. */
  readonly #waitingMessages = new Set<string>();
  readonly #totals = new ClaudeTotals();
  #progress: Progress | undefined;
  #isWarm = false;

  constructor(
    private readonly spec: SessionSpec,
    private readonly send: Send,
  ) {}

  /** A message left waiting by an interrupt would start a turn of its own. */
  get reusable(): boolean {
    return this.#waitingMessages.size === 0;
  }

  async run(turn: ActiveTurn): Promise<void> {
    const progress: Progress = {
      turn,
      report: new ClaudeReport(turn),
      done: deferred(),
      stage: 'preparing',
      totalsDueAt: 0,
    };
    this.#progress = progress;
    try {
      // A refused resume token brings a `result` in place of any answer.
      await Promise.all([this.#prompt(progress), progress.done.promise]);
    } finally {
      this.#progress = undefined;
    }
  }

  async inspect(): Promise<Offer> {
    return readOffer(await this.#control({ subtype: 'initialize' }));
  }

  interrupt(): boolean {
    if (!this.#progress || this.#progress.stage === 'preparing') return false;
    void this.#control({ subtype: 'interrupt' });
    return true;
  }

  async steer(input: TurnInput): Promise<boolean> {
    const progress = this.#progress;
    const message = await userMessage(input);
    if (progress !== this.#progress || progress?.stage !== 'begun') return false;
    if (progress.turn.signal.aborted) return false;
    this.#waitingMessages.add(message.uuid);
    this.send(message);
    return true;
  }

  receive(message: unknown): void {
    const { data: output } = Output.safeParse(message);
    const progress = this.#progress;
    if (output?.type === 'control_response') {
      const { request_id, response, error } = output.response;
      this.#count(UsageAnswer.safeParse(response).data?.session.model_usage ?? {});
      this.#requests.settle(request_id, response, error);
    } else if (output?.type === 'control_request') {
      void this.#answer(output.request_id, output.request);
    } else if (output?.type === 'control_cancel_request') {
      this.#asked.withdraw(output.request_id);
    } else if (output?.type === 'command_lifecycle') {
      if (output.state !== 'queued') this.#waitingMessages.delete(output.command_uuid);
      if (output.state === 'started' && progress?.stage === 'prompted') progress.stage = 'begun';
    } else if (output?.type === 'result') {
      if (progress) this.#finish(progress, output);
    } else if (output && progress) {
      progress.report.add(output);
      // These hold tools' results, so the turn is going on to another request.
      if (output.type === 'user') this.#keepTotalsFresh(progress);
    }
  }

  async #prompt(progress: Progress): Promise<void> {
    const { turn } = progress;
    const [message] = await Promise.all([
      this.#firstMessage(turn.input),
      this.#connectServers(turn),
      writeShellEnv(this.spec, turn.env),
      // A resumed session counts on from its old totals if it last exited cleanly, and else from zero.
      !this.#isWarm && this.spec.resumeToken && this.#askForTotals(),
    ]);
    turn.signal.throwIfAborted();
    this.#isWarm = true;
    progress.stage = 'prompted';
    this.send(message);
  }

  async #firstMessage(input: TurnInput) {
    const { command } = input;
    const listed = command && findCommand((await this.inspect()).commands, command);
    if (!listed) return userMessage(input);
    // The CLI takes the last text for the command, and keeps what comes before it.
    const message = await userMessage({ ...input, text: command.preface });
    message.message.content.push({ type: 'text', text: commandLine(listed.name, command) });
    return { ...message, client_composed: false };
  }

  async #connectServers(turn: ActiveTurn): Promise<void> {
    const entries = [...turn.servers].map(([name, { via, ...entry }]) => {
      if (via === 'direct') return [name, entry];
      // Upstreams' tools may be many, so the CLI is left to load those on demand.
      return [
        name,
        { ...entry, timeout: GATEWAY_CALL_TIMEOUT_MS, alwaysLoad: name === BUILT_IN_SERVER },
      ];
    });
    const answer = await this.#control({
      subtype: 'mcp_set_servers',
      servers: Object.fromEntries(entries),
    });
    for (const [name, cause] of Object.entries(ServersAnswer.parse(answer).errors)) {
      if (name === BUILT_IN_SERVER) throw turn.failureOf({ kind: 'mcp_unavailable', cause });
      turn.notice('mcp_server_unavailable', `Claude Code could not connect to ${name}: ${cause}`);
    }
  }

  /** The answer goes to `#count`, in order with the results. */
  #askForTotals(): Promise<unknown> {
    return this.#control({ subtype: 'get_usage', skip_behaviors: true });
  }

  /** A result comes only at the end of a turn, too late for a budget to stop a long one. */
  #keepTotalsFresh(progress: Progress): void {
    if (performance.now() < progress.totalsDueAt) return;
    progress.totalsDueAt = performance.now() + USAGE_INTERVAL_MS;
    void this.#askForTotals();
  }

  #count(models: ModelUsage): void {
    const used = this.#totals.advance(models);
    if (this.#progress?.stage === 'preparing') return;
    for (const usage of used) this.#progress?.turn.emit({ type: 'usage', usage });
  }

  #finish({ turn, report, done }: Progress, result: Result): void {
    this.#count(result.modelUsage);
    const failed = result.is_error && !turn.signal.aborted;
    if (!failed && !turn.signal.aborted && this.#waitingMessages.size > 0) return;

    this.#progress = undefined;
    if (failed) done.reject(turn.failureOf(report.readFailure(result)));
    else done.resolve();
  }

  #answer(request_id: string, request: unknown): Promise<void> {
    return this.#asked.serve(
      request_id,
      (withdrawn) => this.#progress && answerRequest(request, this.#progress, withdrawn),
      (response) => {
        const outcome = response
          ? { subtype: 'success', response }
          : { subtype: 'error', error: 'Nobody can answer this.' };
        this.send({ type: 'control_response', response: { request_id, ...outcome } });
      },
    );
  }

  #control(request: object): Promise<unknown> {
    return this.#requests.send((request_id) =>
      this.send({ type: 'control_request', request_id, request }),
    );
  }
}

async function userMessage(input: TurnInput) {
  const images = input.attachments.filter(isImage).map(async (image) => ({
    type: 'image',
    source: { type: 'base64', media_type: image.media_type, data: await base64Of(image) },
  }));
  const texts = textsOf(input).map((text) => ({ type: 'text', text }));
  return {
    type: 'user',
    uuid: randomUUID(),
    parent_tool_use_id: null,
    message: { role: 'user', content: [...(await Promise.all(images)), ...texts] },
    // This keeps `/command` and `@path` as text. It also skips the reminders that the CLI adds at
    // the start of a turn, so it is set only where it is needed.
    client_composed: /^\s*\/|(?<!\w)@/.test(input.text),
  };
}
