import { realpath } from 'node:fs/promises';
import { type Deferred, deferred } from '../../base/deferred.ts';
import { RunFailure, type SessionSpec, type TurnInput } from '../../core/agents/provider.ts';
import { COMPACT, type Offer } from '../../protocol/offers.ts';
import type { Usage } from '../../protocol/runs.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { isImage, textsOf } from '../attachments.ts';
import type { Conversation, Send } from '../cli-session.ts';
import { COMPACT_COMMAND, COMPACTED, findCommand } from '../own-commands.ts';
import { OpenRequests, PendingRequests } from '../pending.ts';
import { instructionsDigest, readToken } from '../resume-token.ts';
import { usageSince } from '../usage.ts';
import { AccountAnswer, ConfigAnswer, Envelope, Notification, ThreadAnswer } from './messages.ts';
import { readModels, readSkills, spelledOut } from './offer.ts';
import { CodexReport, usageOf } from './report.ts';
import { answerRequest } from './requests.ts';
import { serverAliases, threadSettings } from './settings.ts';

const METHOD_NOT_FOUND = -32601;

interface Progress {
  turn: ActiveTurn;
  report: CodexReport;
  /** Set once Codex has been asked to begin the turn. */
  done?: Deferred<void>;
  /** Set once Codex has begun the turn. */
  turnId?: string;
}

/** Codex over its app-server protocol. */
export class CodexConversation implements Conversation {
  readonly #requests = new PendingRequests();
  readonly #asked = new OpenRequests();
  /** The running total of each of Codex's threads: ours and its subagents'. */
  readonly #totals = new Map<string | undefined, Usage>();
  #threadId: string | undefined;
  #hasOldInstructions: boolean;
  /** A resumed thread keeps the model and effort that it was last given, unless it is given others. */
  readonly #hasOldChoices: boolean;
  #isWarm = false;
  #progress: Progress | undefined;

  constructor(
    private readonly spec: SessionSpec,
    private readonly send: Send,
    private readonly version: string,
  ) {
    const saved = spec.resumeToken ? readToken(spec.resumeToken) : undefined;
    this.#threadId = saved?.id;
    this.#hasOldChoices = saved?.replaced !== undefined;
    this.#hasOldInstructions =
      saved !== undefined && saved.instructions !== instructionsDigest(spec);
  }

  async run(turn: ActiveTurn): Promise<void> {
    if (!this.#isWarm) await this.#initialize(turn);
    // Codex finds a project's config from the real path, as that is its process's folder.
    const cwd = await realpath(this.spec.workspaceDir);
    const [answer] = await Promise.all([
      this.#request('config/read', { cwd }),
      // A thread with a subscriber is resumed as it was, with the last run's URL and grant.
      this.#isWarm && this.#request('thread/unsubscribe', { threadId: this.#threadId }),
    ]);
    const user = ConfigAnswer.parse(answer).config;
    const aliases = serverAliases(turn, user);
    const report = new CodexReport(turn, aliases);
    // Opening the thread already brings news of its servers.
    this.#progress = { turn, report };

    let { agent } = this.spec;
    if (this.#hasOldChoices) agent = spelledOut(agent, user, await this.#request('model/list', {}));
    const settings = threadSettings({ ...this.spec, agent }, turn, user, aliases);
    const threadId = await this.#openThread(turn, settings, cwd);
    // A turn that names its folder takes Codex longer to start, so only a process's first does.
    const place = this.#isWarm ? { threadId } : { threadId, cwd };
    this.#isWarm = true;
    if (this.#hasOldInstructions) await this.#reinstruct(threadId);
    turn.signal.throwIfAborted();
    const resumeToken = JSON.stringify({
      id: threadId,
      instructions: instructionsDigest(this.spec),
      // Codex does not say what a choice replaced, so this only marks that one was made.
      replaced: agent.model || agent.effort ? {} : undefined,
    });

    await turn.converse(async (input) => {
      const done = deferred();
      // It may fail before it is awaited.
      done.promise.catch(() => {});
      this.#progress = { turn, report, done };
      await this.#startTurn(input, place, cwd);
      // It is saved only now, since a thread that never had a turn cannot be resumed.
      turn.emit({ type: 'resume_token', token: resumeToken });
      await done.promise;
      if (input.command?.name === COMPACT && !turn.signal.aborted) turn.emit(COMPACTED);
    });
  }

  async inspect(turn: ActiveTurn): Promise<Offer> {
    await this.#initialize(turn);
    const models = readModels(await this.#request('model/list', {}));
    const skills = await this.#skills(await realpath(this.spec.workspaceDir));
    return { models, commands: [COMPACT_COMMAND, ...skills.map(({ path: _path, ...one }) => one)] };
  }

  interrupt(): boolean {
    const turnId = this.#progress?.turnId;
    if (turnId) void this.#request('turn/interrupt', { threadId: this.#threadId, turnId });
    return turnId !== undefined;
  }

  async steer(input: TurnInput): Promise<boolean> {
    const expectedTurnId = this.#progress?.turnId;
    if (!expectedTurnId) return false;
    const params = { threadId: this.#threadId, expectedTurnId, input: inputOf(input) };
    return this.#request('turn/steer', params).then(
      () => true,
      () => false,
    );
  }

  receive(message: unknown): void {
    const { data: envelope } = Envelope.safeParse(message);
    if (!envelope) return;
    const { id, method, params, result, error } = envelope;
    if (id === undefined) {
      const { data: notification } = Notification.safeParse(envelope);
      if (notification) this.#note(notification);
    } else if (method) {
      void this.#answer(id, method, params);
    } else {
      this.#requests.settle(String(id), result, error?.message);
    }
  }

  async #skills(cwd: string) {
    return readSkills(await this.#request('skills/list', { cwds: [cwd], forceReload: true }));
  }

  async #startTurn(input: TurnInput, place: { threadId: string }, cwd: string): Promise<unknown> {
    const { threadId } = place;
    const { command } = input;
    if (command?.name === COMPACT) return this.#request('thread/compact/start', { threadId });
    const skill = command && findCommand(await this.#skills(cwd), command);
    const chosen = skill ? [{ type: 'skill', name: skill.name, path: skill.path }] : [];
    return this.#request('turn/start', { ...place, input: [...inputOf(input), ...chosen] });
  }

  async #initialize(turn: ActiveTurn): Promise<void> {
    await this.#request('initialize', { clientInfo: { name: 'garyx', version: this.version } });
    this.send({ method: 'initialized' });
    // Logged out, Codex would send the turn all the same. On a subscription this asks its service,
    // and a failure there proves nothing: the turn may well succeed, and has retries of its own.
    const { account, requiresOpenaiAuth } = AccountAnswer.parse(
      await this.#request('account/read', {}).catch(() => ({})),
    );
    if (requiresOpenaiAuth && !account) {
      throw turn.failureOf({ kind: 'logged_out', cause: 'it has no account.' });
    }
  }

  async #openThread(turn: ActiveTurn, settings: object, cwd: string): Promise<string> {
    const threadId = this.#threadId;
    // A new thread is left to start in the process's folder. If it names one that it may write to,
    // Codex saves that as trusted in the user's config, and starts the project's MCP servers.
    const request = threadId
      ? this.#request('thread/resume', { ...settings, cwd, threadId, excludeTurns: true })
      : this.#request('thread/start', settings);
    const answer = await request.catch((error: Error) => {
      const cause = error.message;
      if (/required MCP servers? failed/i.test(cause)) {
        throw turn.failureOf({ kind: 'mcp_unavailable', cause });
      }
      if (/already has an active writer/.test(cause)) {
        throw new RunFailure(
          'agent_error',
          'The session is open in another Codex, as after `garyx thread open`.\nLeave that one, then send the message again.',
        );
      }
      const isStale =
        threadId && /no rollout found|invalid (thread|session) id|is archived/i.test(cause);
      throw isStale ? turn.failureOf({ kind: 'stale_session', cause }) : error;
    });

    const { thread } = ThreadAnswer.parse(answer);
    if (thread.status.type !== 'idle') {
      const cause = `its thread is ${thread.status.type}, and so keeps an earlier run's address.`;
      throw turn.failureOf({ kind: 'mcp_unavailable', cause });
    }
    this.#threadId = thread.id;
    return thread.id;
  }

  /** A resumed thread keeps the instructions in its history, whatever its settings now say. */
  async #reinstruct(threadId: string): Promise<void> {
    const text = `These instructions replace the gateway's earlier ones.\n\n${this.spec.instructions}`;
    const message = { type: 'message', role: 'developer', content: [{ type: 'input_text', text }] };
    await this.#request('thread/inject_items', { threadId, items: [message] });
    this.#hasOldInstructions = false;
  }

  #note(notification: Notification): void {
    const progress = this.#progress;
    const { method, params } = notification;
    const isOurs = params.threadId !== undefined && params.threadId === this.#threadId;

    if (method === 'serverRequest/resolved') {
      this.#asked.withdraw(params.requestId);
    } else if (method === 'thread/tokenUsage/updated') {
      const before = this.#totals.get(params.threadId);
      const total = usageOf(params.tokenUsage.total);
      this.#totals.set(params.threadId, total);
      // Resuming repeats an earlier turn's figures.
      if (isOurs && params.turnId !== progress?.turnId) return;
      const usage = before ? usageSince(before, total) : usageOf(params.tokenUsage.last);
      progress?.turn.emit({ type: 'usage', usage });
    } else if (progress && isOurs && method === 'turn/started') {
      progress.turnId = params.turn.id;
    } else if (progress?.done && isOurs && method === 'turn/completed') {
      this.#progress = undefined;
      const { turn, report, done } = progress;
      const { status, error } = params.turn;
      const wasStopped = status === 'interrupted' && turn.signal.aborted;
      if (status === 'completed' || wasStopped) done.resolve();
      else if (error) done.reject(turn.failureOf(report.readFailure(error)));
      else done.reject(new Error(`the turn ${status}.`));
    } else {
      progress?.report.add(notification, isOurs);
    }
  }

  #answer(id: string | number, method: string, params: Record<string, unknown>): Promise<void> {
    const error = { code: METHOD_NOT_FOUND, message: 'Nobody can answer this.' };
    return this.#asked.serve(
      id,
      (withdrawn) => this.#progress && answerRequest(method, params, this.#progress, withdrawn),
      (result) => this.send(result ? { id, result } : { id, error }),
    );
  }

  #request(method: string, params: object): Promise<unknown> {
    return this.#requests.send((id) => this.send({ id, method, params }));
  }
}

function inputOf(input: TurnInput): object[] {
  return [
    ...input.attachments.filter(isImage).map(({ path }) => ({ type: 'localImage', path })),
    ...textsOf(input).map((text) => ({ type: 'text', text })),
  ];
}
