import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import {
  type AnyMessage,
  type AvailableCommand,
  type ClientContext,
  type ContentBlock,
  client,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { deferred } from '../../base/deferred.ts';
import type { SessionSpec, TurnInput } from '../../core/agents/provider.ts';
import { COMPACT, type Offer } from '../../protocol/offers.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { textsOf } from '../attachments.ts';
import type { Conversation, Send } from '../cli-session.ts';
import { COMPACTED, findCommand } from '../own-commands.ts';
import { instructionsDigest, readToken, type SavedSession } from '../resume-token.ts';
import { writeShellEnv } from '../shell-env.ts';
import { type Dialect, Tokens } from './dialect.ts';
import { readCommands, readModels } from './offer.ts';
import { canReopen, chooseModel, openSession, type Peer } from './open-session.ts';
import { AcpReport, NOT_ANSWERED } from './report.ts';
import { promptOf } from './requests.ts';

const LISTING_WAIT_MS = 3000;

/**
 * The agents, by the name that they give, that move an open session to a new run's MCP servers.
 * ACP does not promise that: others refuse to load it again, or keep the last run's dead address.
 */
const TAKES_NEW_SERVERS = ['gemini-cli', 'OpenCode'];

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
  #peer: Peer | undefined;
  #listed: AvailableCommand[] = [];
  readonly #hasListed = deferred();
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
        if (params.update.sessionUpdate === 'available_commands_update') {
          this.#listed = params.update.availableCommands;
          this.#hasListed.resolve();
        }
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

  get reusable(): boolean {
    const peer = this.#peer;
    return peer !== undefined && canReopen(peer) && TAKES_NEW_SERVERS.includes(peer.name);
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
      this.#peer ??= await this.#initialize();
      const replaced = { ...this.#session?.replaced };
      const [id] = await Promise.all([
        openSession(this.#peer, turn, this.#session?.id, replaced),
        writeShellEnv(this.spec, turn.env),
      ]);
      this.#session ??= { id };
      if (Object.keys(replaced).length > 0) this.#session.replaced = replaced;
      if (this.dialect.connectsOnOpening && !(await hasListedTools(turn, LISTING_WAIT_MS))) {
        throw turn.failureOf({
          kind: 'mcp_unavailable',
          cause: 'it never asked for the list of tools.',
        });
      }
      const [peer, session] = [this.#peer, this.#session];
      await turn.converse((input) => this.#prompt(peer, turn, session, input));
    } catch (error) {
      throw this.#explain(error, turn);
    }
    // An agent may connect only when it first needs a tool, so this is no proof of a failure.
    if (!turn.signal.aborted && !(await hasListedTools(turn, 0))) {
      turn.notice(
        'mcp_unconfirmed',
        "The agent never listed the gateway's tools, and may have run without them.",
      );
    }
  }

  async inspect(turn: ActiveTurn): Promise<Offer> {
    try {
      const peer = await this.#initialize();
      const request: NewSessionRequest = { cwd: this.spec.workspaceDir, mcpServers: [] };
      const opened = await this.#agent.request('session/new', request);
      const configOptions = await chooseModel(peer, opened, {}).catch(() => opened.configOptions);
      const commands = (await this.#commands()).map(({ word: _word, ...one }) => one);
      return { models: readModels({ ...opened, configOptions }, this.dialect), commands };
    } catch (error) {
      throw this.#explain(error, turn);
    }
  }

  #explain(error: unknown, turn: ActiveTurn): unknown {
    return error instanceof RequestError ? turn.failureOf(this.dialect.readFailure(error)) : error;
  }

  /** An agent lists them soon after a session opens, if it ever does. */
  async #commands() {
    if (!this.dialect.offerAs) return [];
    await Promise.race([this.#hasListed.promise, sleep(LISTING_WAIT_MS, null, { ref: false })]);
    return readCommands(this.#listed, this.dialect, this.spec.agent);
  }

  /** The prompt that runs the turn's command, which must come first, if the agent lists it. */
  async #commandPrompt({ command, attachments }: TurnInput): Promise<ContentBlock[] | undefined> {
    const listed = command && findCommand(await this.#commands(), command);
    if (!listed) return undefined;
    const rest = listed.name === COMPACT ? [] : textsOf({ text: command.preface, attachments });
    return [
      { type: 'text', text: [`/${listed.word} ${command.args}`.trim(), ...rest].join('\n\n') },
    ];
  }

  async #initialize(): Promise<Peer> {
    const { protocolVersion, agentCapabilities, agentInfo } = await this.#agent.request(
      'initialize',
      {
        protocolVersion: PROTOCOL_VERSION,
        clientInfo: { name: 'garyx', version: this.version },
        clientCapabilities: {},
      },
    );
    if (protocolVersion !== PROTOCOL_VERSION) {
      throw new Error(`it speaks version ${protocolVersion} of ACP, not ${PROTOCOL_VERSION}.`);
    }
    const { spec, dialect } = this;
    const name = agentInfo?.name ?? '';
    return { agent: this.#agent, name, capabilities: agentCapabilities ?? {}, dialect, spec };
  }

  async #prompt(
    { capabilities }: Peer,
    turn: ActiveTurn,
    session: SavedSession,
    input: TurnInput,
  ): Promise<void> {
    const digest = instructionsDigest(this.spec);
    const isInstructed =
      capabilities.sessionCapabilities?.systemPrompt || session.instructions === digest;
    const command = await this.#commandPrompt(input);
    const prompt =
      command ??
      (await promptOf(input, capabilities, isInstructed ? undefined : this.spec.instructions));
    // The SDK may settle a request before it has handed over the notifications that came first.
    await nextTick();
    turn.signal.throwIfAborted();

    const report = new AcpReport(turn, this.dialect, session, this.spec.attachmentsDir);
    this.#report = report;
    this.#save(turn, session);
    let tokens: Tokens | undefined;
    try {
      const answer = await this.#agent.request('session/prompt', { sessionId: session.id, prompt });
      const { stopReason, usage } = PromptAnswer.parse(answer);
      tokens = usage;
      if (turn.signal.aborted) return;
      if (stopReason !== 'end_turn') throw new Error(`it stopped early (${stopReason}).`);
      await nextTick();
      if (report.failure) throw turn.failureOf(report.failure);
      // They count as given only now, since an agent may forget a prompt that was cancelled or failed.
      if (!command) session.instructions = digest;
      // A summary may have left them out. Any text but their digest has them sent again, where
      // none at all would have the history sent too.
      else if (input.command?.name === COMPACT) session.instructions &&= COMPACT;
    } finally {
      await nextTick();
      this.#report = undefined;
      report.close(tokens);
      this.#save(turn, session);
    }
    if (input.command?.name === COMPACT && !report.hasSpoken) turn.emit(COMPACTED);
  }

  #save(turn: ActiveTurn, session: SavedSession): void {
    if (!this.#peer || !canReopen(this.#peer)) return;
    turn.emit({ type: 'resume_token', token: JSON.stringify(session) });
  }
}

function hasListedTools(turn: ActiveTurn, waitMs: number): Promise<boolean> {
  return Promise.race([turn.toolsListed.then(() => true), sleep(waitMs, false, { ref: false })]);
}
