import { hash } from 'node:crypto';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import {
  type AgentCapabilities,
  type AnyMessage,
  type ClientContext,
  client,
  type LoadSessionResponse,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { SessionSpec } from '../../core/provider.ts';
import type { ActiveTurn } from '../active-turn.ts';
import type { Conversation, Send } from '../cli-session.ts';
import { NO_USAGE, usageSince } from '../usage.ts';
import { type Dialect, Tokens } from './dialect.ts';
import { AcpReport, NOT_ANSWERED } from './report.ts';
import { promptOf, serversOf } from './requests.ts';
import { readToken, type SavedSession } from './saved-session.ts';
import { writeShellEnv } from './shell-env.ts';

const LISTING_WAIT_MS = 3000;
const RESOURCE_NOT_FOUND = -32002;
const UNKNOWN_SESSION = /not found|no (previous |such )?sessions?|(invalid|unknown) session/i;

const JsonRpc = z.looseObject({ jsonrpc: z.literal('2.0') });
const isJsonRpc = (message: unknown): message is AnyMessage => JsonRpc.safeParse(message).success;
const PromptAnswer = z.object({
  stopReason: z.string().catch('end_turn'),
  usage: Tokens.optional().catch(undefined),
});

/** An agent over the Agent Client Protocol. */
export class AcpConversation implements Conversation {
  readonly #agent: ClientContext;
  #incoming: ReadableStreamDefaultController<AnyMessage> | undefined;
  #capabilities: AgentCapabilities | undefined;
  #session: SavedSession | undefined;
  /** Set only while a prompt runs, which keeps out the history that loading a session replays. */
  #report: AcpReport | undefined;

  constructor(
    private readonly spec: SessionSpec,
    send: Send,
    private readonly dialect: Dialect,
    private readonly version: string,
  ) {
    this.#session = spec.resumeToken ? readToken(spec.resumeToken) : undefined;
    // Subagents have sessions of their own, and what they say is not the reply.
    this.#agent = client({ name: 'garyx' })
      .onNotification('session/update', ({ params }) => {
        if (params.sessionId === this.#session?.id) this.#report?.add(params.update);
      })
      .onRequest(
        'session/request_permission',
        ({ params }) => this.#report?.answer(params) ?? NOT_ANSWERED,
      )
      .connect({
        writable: new WritableStream({ write: (message) => send(message) }),
        readable: new ReadableStream({
          start: (controller) => {
            this.#incoming = controller;
          },
        }),
      }).agent;
  }

  /** Only loading or resuming a session gives it new servers. */
  get reusable(): boolean {
    const agent = this.#capabilities;
    return Boolean(agent?.loadSession || agent?.sessionCapabilities?.resume);
  }

  receive(message: unknown): void {
    if (isJsonRpc(message)) this.#incoming?.enqueue(message);
  }

  interrupt(): boolean {
    if (!this.#report || !this.#session) return false;
    this.#agent.notify('session/cancel', { sessionId: this.#session.id }).catch(() => {});
    return true;
  }

  async run(turn: ActiveTurn): Promise<void> {
    try {
      await writeShellEnv(this.spec, turn.env);
      this.#capabilities ??= await this.#initialize();
      const session = await this.#openSession(turn, this.#capabilities);
      this.#session = session;
      if (this.dialect.connectsOnOpening && !(await hasListedTools(turn, LISTING_WAIT_MS))) {
        throw turn.failureOf({
          kind: 'mcp_unavailable',
          cause: 'it never asked for the list of tools.',
        });
      }
      await this.#prompt(turn, session, this.#capabilities);
    } catch (error) {
      throw error instanceof RequestError ? turn.failureOf(this.dialect.troubleOf(error)) : error;
    }
    // An agent may connect only when it first needs a tool, so this is no proof of a failure.
    if (!turn.signal.aborted && !(await hasListedTools(turn, 0))) {
      turn.notice(
        'mcp_unconfirmed',
        "The agent never listed the gateway's tools, and may have run without them.",
      );
    }
  }

  async #initialize(): Promise<AgentCapabilities> {
    const { protocolVersion, agentCapabilities } = await this.#agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'garyx', version: this.version },
      clientCapabilities: {},
    });
    if (protocolVersion !== PROTOCOL_VERSION) {
      throw new Error(`it speaks version ${protocolVersion} of ACP, not ${PROTOCOL_VERSION}.`);
    }
    return agentCapabilities ?? {};
  }

  async #openSession(turn: ActiveTurn, agent: AgentCapabilities): Promise<SavedSession> {
    const { workspaceDir, instructions, attachmentsDir } = this.spec;
    const request: NewSessionRequest = { cwd: workspaceDir, mcpServers: serversOf(turn, agent) };
    if (agent.sessionCapabilities?.additionalDirectories)
      request.additionalDirectories = [attachmentsDir];
    if (agent.sessionCapabilities?.systemPrompt) {
      request.systemPrompt = { mode: 'append', content: [{ type: 'text', text: instructions }] };
    }

    if (!this.#session) {
      const opened = await this.#agent.request('session/new', request);
      await this.#chooseModel(opened.sessionId, opened);
      return { id: opened.sessionId };
    }
    await this.#chooseModel(
      this.#session.id,
      await this.#reopen(turn, agent, { ...request, sessionId: this.#session.id }),
    );
    return this.#session;
  }

  async #reopen(
    turn: ActiveTurn,
    agent: AgentCapabilities,
    request: NewSessionRequest & { sessionId: string },
  ): Promise<LoadSessionResponse | undefined> {
    if (!this.reusable)
      throw turn.failureOf({ kind: 'stale_session', cause: 'it cannot load sessions.' });
    try {
      const method = agent.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
      return (await this.#agent.request(method, request)) ?? undefined;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const { kind, cause } = this.dialect.troubleOf(error);
      const isStale =
        error.code === RESOURCE_NOT_FOUND ||
        (kind === 'agent_error' && UNKNOWN_SESSION.test(cause));
      throw isStale ? turn.failureOf({ kind: 'stale_session', cause }) : error;
    }
  }

  async #chooseModel(sessionId: string, opened: LoadSessionResponse | undefined): Promise<void> {
    const { model } = this.spec.agent;
    if (!model || this.dialect.takesModelAsArgument) return;
    const option = opened?.configOptions?.find(({ category }) => category === 'model');
    if (option?.currentValue === model) return;
    await (option
      ? this.#agent.request('session/set_config_option', {
          sessionId,
          configId: option.id,
          value: model,
        })
      : // What agents offered before the protocol had config options.
        this.#agent.request('session/set_model', { sessionId, modelId: model }));
  }

  async #prompt(turn: ActiveTurn, session: SavedSession, agent: AgentCapabilities): Promise<void> {
    const digest = hash('sha256', this.spec.instructions, 'base64url');
    const isInstructed = agent.sessionCapabilities?.systemPrompt || session.instructions === digest;
    const prompt = await promptOf(
      turn.input,
      agent,
      isInstructed ? undefined : this.spec.instructions,
    );
    // The SDK may settle a request before it has handed over the notifications that came first.
    await nextTick();
    turn.signal.throwIfAborted();

    const report = new AcpReport(turn, this.dialect);
    this.#report = report;
    this.#save(turn, session);
    try {
      const answer = await this.#agent.request('session/prompt', { sessionId: session.id, prompt });
      const { stopReason, usage } = PromptAnswer.parse(answer);
      if (usage) turn.emit({ type: 'usage', usage: this.dialect.usageOf(usage) });
      if (turn.signal.aborted) return;
      if (stopReason !== 'end_turn') throw new Error(`it stopped early (${stopReason}).`);
      // Only now, since an agent may forget a prompt that was cancelled or failed.
      session.instructions = digest;
    } finally {
      await nextTick();
      this.#report = undefined;
      report.endMessage();
      if (report.totalUsd !== undefined) {
        const usage = usageSince(
          { ...NO_USAGE, cost_usd: session.usd ?? 0 },
          { ...NO_USAGE, cost_usd: report.totalUsd },
        );
        turn.emit({ type: 'usage', usage });
        session.usd = report.totalUsd;
      }
      this.#save(turn, session);
    }
  }

  #save(turn: ActiveTurn, session: SavedSession): void {
    if (this.reusable) turn.emit({ type: 'resume_token', token: JSON.stringify(session) });
  }
}

function hasListedTools(turn: ActiveTurn, waitMs: number): Promise<boolean> {
  return Promise.race([turn.toolsListed.then(() => true), sleep(waitMs, false, { ref: false })]);
}
