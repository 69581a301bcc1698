// What every CLI that speaks JSON lines has in common: one process, started by the first turn and
// kept for the next. A turn that fails or will not stop spoils the process, so that no later turn
// meets what it left behind, such as an old URL or an old login.

import { ZodError } from 'zod';
import { onAbort, untilAborted } from '../base/abort.ts';
import { formatBytes, MiB } from '../base/bytes.ts';
import { messageOf } from '../base/errors.ts';
import { isObject, tryParseJson } from '../base/json.ts';
import { formatDuration } from '../base/text.ts';
import {
  type AgentSession,
  RunFailure,
  type SessionSpec,
  type Turn,
  type TurnInput,
} from '../core/agents/provider.ts';
import type { Confined } from '../core/agents/sandbox.ts';
import { type Child, describeExit } from '../process/child.ts';
import { readLines } from '../process/lines.ts';
import type { Offer } from '../protocol/offers.ts';
import { ActiveTurn } from './active-turn.ts';
import type { CliFacts } from './failures.ts';
import { type Launch, lastWords, launch, type ProviderContext } from './launch.ts';

/** Room for a CLI that repeats a message's attachments in base64. */
const MAX_LINE_BYTES = 64 * MiB;
const FIRST_WORD_MS = 60_000;
/** What a CLI may take, and may still write, once it has been asked to end its turn. */
const INTERRUPT_GRACE = { ms: 3000, bytes: 8 * MiB };

export type Send = (message: object) => void;

/** One running CLI's side of the protocol. */
export interface Conversation {
  receive(message: unknown): void;
  /** Need not settle if the process ends. */
  run(turn: ActiveTurn): Promise<void>;
  /** What the CLI offers. `turn` has no input, and its one server is only a name. */
  inspect(turn: ActiveTurn): Promise<Offer>;
  /** Asks the CLI to end the turn. False if it cannot be asked, and so must be ended. */
  interrupt(): boolean;
  steer?(input: TurnInput): Promise<boolean>;
  /** False if this process could not reach another turn's MCP servers. */
  readonly reusable?: boolean;
}

export interface CliDriver {
  facts: CliFacts;
  /** The CLI ends its unfinished commands when it is given a new turn's servers. */
  endsJobsAtNextTurn?: boolean;
  prepare(spec: SessionSpec, turn: ActiveTurn): Promise<Launch>;
  converse(spec: SessionSpec, send: Send): Conversation;
}

interface RunningCli {
  child: Child | Confined;
  conversation: Conversation;
  /** Some CLIs take the names of their MCP servers as arguments. */
  serverNames: string;
}

export class CliSession implements AgentSession {
  #cli: RunningCli | undefined;
  #resumeToken: string | null;
  #spoiled = false;
  #hasUsedTools = false;
  #abandonTurn: (reason: unknown) => void = () => {};

  constructor(
    private readonly context: ProviderContext,
    private readonly spec: SessionSpec,
    private readonly driver: CliDriver,
  ) {
    this.#resumeToken = spec.resumeToken;
  }

  get reusable(): boolean {
    if (this.#spoiled || !this.#cli?.child.running) return false;
    const { child, conversation } = this.#cli;
    return conversation.reusable !== false && (!('isCurrent' in child) || child.isCurrent());
  }

  async runTurn(request: Turn): Promise<void> {
    let stopWatching: (() => void) | undefined;
    const emit: Turn['emit'] = (event) => {
      if (event.type === 'tool_started' && !turn.signal.aborted) {
        this.#hasUsedTools = true;
        stopWatching ??= this.#cli?.child.watch(this.spec.threadId);
      }
      if (event.type === 'resume_token') {
        if (event.token === this.#resumeToken) return;
        this.#resumeToken = event.token;
      }
      request.emit(event);
    };
    const turn = new ActiveTurn({ ...request, emit }, this.driver.facts, this.spec.agent);
    const stopFollowing = onAbort(request.signal, () => turn.stop());
    try {
      const cli = await this.#cliFor(turn);
      const drive = () => this.#drive(cli, turn);
      if (this.#hasUsedTools && this.driver.endsJobsAtNextTurn) {
        const reason = `${this.driver.facts.name} ends its unfinished commands when the next run starts`;
        await cli.child.endingJobs(reason, drive);
      } else await drive();
      if (turn.failure) throw turn.failure;
    } catch (error) {
      await this.close(request.signal.aborted ? 'the run was stopped' : 'the run failed');
      throw turn.failure ?? explain(error, turn);
    } finally {
      stopFollowing();
      stopWatching?.();
      turn.stop();
    }
  }

  async inspect(signal: AbortSignal): Promise<Offer> {
    const turn = new ActiveTurn(idleTurn(signal), this.driver.facts, this.spec.agent);
    try {
      const { conversation } = await this.#cliFor(turn);
      return await new Promise<Offer>((resolve, reject) => {
        this.#abandonTurn = reject;
        untilAborted(signal, () => conversation.inspect(turn)).then(resolve, reject);
      });
    } catch (error) {
      throw explain(error, turn);
    }
  }

  async steer(input: TurnInput): Promise<boolean> {
    const cli = this.#cli;
    if (this.#spoiled || !cli?.conversation.steer) return false;
    return Promise.race([cli.conversation.steer(input), cli.child.exited.then(() => false)]);
  }

  async hasJobs(): Promise<boolean> {
    return this.#hasUsedTools && Boolean((await this.#cli?.child.jobs())?.length);
  }

  async close(reason: string): Promise<void> {
    this.#spoiled = true;
    await this.#cli?.child.stopBecause(reason);
  }

  async #drive({ child, conversation }: RunningCli, turn: ActiveTurn): Promise<void> {
    let deadline: NodeJS.Timeout | undefined;
    let lateBytes = 0;
    // The run's own limits have done all they can by now, and the adapter still keeps what it hears.
    const countLate = ({ length }: Buffer) => {
      lateBytes += length;
      if (lateBytes <= INTERRUPT_GRACE.bytes) return;
      child.stdout.destroy();
      this.#abandonTurn(turn.signal.reason);
    };
    let stopListening = () => {};
    try {
      await new Promise<void>((resolve, reject) => {
        this.#abandonTurn = reject;
        conversation.run(turn).then(resolve, reject);
        stopListening = onAbort(turn.signal, () => {
          const grace = conversation.interrupt() ? INTERRUPT_GRACE.ms : 0;
          deadline = setTimeout(() => reject(turn.signal.reason), grace);
          child.stdout.on('data', countLate);
        });
      });
    } finally {
      stopListening();
      clearTimeout(deadline);
      child.stdout.off('data', countLate);
    }
  }

  async #cliFor(turn: ActiveTurn): Promise<RunningCli> {
    const serverNames = JSON.stringify([...turn.servers.keys()].sort());
    if (this.#cli?.serverNames === serverNames && this.#cli.child.running) return this.#cli;
    await this.#cli?.child.stopBecause(
      "the agent's MCP servers changed, and its CLI was restarted",
    );

    const spec = { ...this.spec, resumeToken: this.#resumeToken };
    const { args, env } = await this.driver.prepare(spec, turn);
    const child = await launch(this.context, spec, { args, env }, this.driver.facts.install);
    const send: Send = (message) => this.#send(child, message);
    this.#cli = { child, serverNames, conversation: this.driver.converse(spec, send) };
    this.#listen(this.#cli);
    if (this.#spoiled) throw new RunFailure('crashed', 'The session closed as its CLI started.');
    return this.#cli;
  }

  #send({ stdin }: Child, message: object): void {
    if (stdin.writableLength <= MAX_LINE_BYTES) {
      stdin.write(`${JSON.stringify(message)}\n`);
      return;
    }
    const cause = `is not reading its input, of which ${formatBytes(MAX_LINE_BYTES)} are waiting.`;
    this.#abandonTurn(new RunFailure('agent_error', `${this.driver.facts.name} ${cause}`));
    void this.close('the run failed');
  }

  #listen({ child, conversation }: RunningCli): void {
    const { name } = this.driver.facts;
    const advice = `Check that \`${this.spec.agent.command}\` is up to date and works in a terminal, then send the message again.`;
    const fail = (kind: 'stalled' | 'crashed' | 'agent_error', cause: string) => {
      this.#abandonTurn(new RunFailure(kind, `${name} ${cause}\n${advice}`));
    };
    const silence = setTimeout(() => {
      fail(
        'stalled',
        `did not answer within ${formatDuration(FIRST_WORD_MS)} of starting${lastWords(child)}`,
      );
    }, FIRST_WORD_MS);

    readLines(child.stdout, {
      maxBytes: MAX_LINE_BYTES,
      onOverflow: () =>
        fail('agent_error', `sent a message over the limit of ${formatBytes(MAX_LINE_BYTES)}.`),
      onLine: (line) => {
        // Launchers and shell profiles print banners on stdout, so any other line is skipped.
        const message = tryParseJson(line);
        if (!isObject(message)) return;
        clearTimeout(silence);
        try {
          conversation.receive(message);
        } catch (error) {
          // Thrown from a stream's listener, it would end the gateway.
          fail('agent_error', `sent a message that could not be handled (${messageOf(error)}).`);
        }
      },
    });
    void child.exited.then((exit) => {
      clearTimeout(silence);
      fail('crashed', `${describeExit(exit)}${lastWords(child)}`);
    });
  }
}

/** Some CLIs start all of the user's own servers unless they are told the name of one to allow. */
function idleTurn(signal: AbortSignal): Turn {
  const refuse = () => Promise.reject(new Error('No run is going on.'));
  return {
    runId: '',
    input: { text: '', attachments: [] },
    env: {},
    mcpServers: { garyx: { via: 'gateway', type: 'http', url: '', headers: {} } },
    signal,
    emit() {},
    askPermission: refuse,
    askPerson: refuse,
    askMeanwhile() {},
    takeUntold: async () => undefined,
    toolsListed: Promise.resolve(),
  };
}

/** Whatever else goes wrong while driving a CLI, it refused a request or gave an unknown answer. */
function explain(error: unknown, turn: ActiveTurn): unknown {
  if (error instanceof RunFailure || turn.signal.aborted) return error;
  const cause =
    error instanceof ZodError ? 'its answer is not one that this gateway knows.' : messageOf(error);
  return turn.failureOf({ kind: 'agent_error', cause });
}
