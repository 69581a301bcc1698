// One run in progress: its grant, its agent's turn, and the limits on both.
//
// Features take part through stages. What is written out here stays so because its order is the
// promise. The grant is minted last before the agent starts, and revoked first when the run is
// stopped, so a CLI that is slow to heed an interrupt can no longer call anything. Revoking it
// cancels the calls in flight; once those are on record the transcript is closed; and only then is
// the session given back. The runner stores the outcome after all of that, so `run_ended` is a
// run's last word.
//
// Whoever wants the run to end, be it a person, the watchdog, a budget or the transcript's limits,
// calls `stop`. The first reason wins, whatever the provider then makes of being interrupted.

import type { LiveConfig } from '../../config/live.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { COMPACT } from '../../protocol/offers.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Agents } from '../agents/agents.ts';
import {
  type AgentSession,
  type AskPerson,
  type ProviderEvent,
  type Providers,
  RunFailure,
  type TurnInput,
} from '../agents/provider.ts';
import { type Sessions, tokenFor } from '../agents/sessions.ts';
import { Watchdog } from '../agents/watchdog.ts';
import type { Attachments } from '../files/attachments/attachments.ts';
import type { Transaction } from '../journal/journal.ts';
import type { SavedSession, StoredThread } from '../journal/tables/threads.ts';
import type { ApprovalRequests } from '../tools/approvals/requests.ts';
import type { RunIdentity } from '../tools/grants.ts';
import { type AccessDependencies, openAccess, type RunAccess } from '../tools/run-access.ts';
import type { ToolCalls } from '../tools/tool-calls.ts';
import { Meter, type MeterDependencies } from '../usage/meter.ts';
import { Asking } from './asking.ts';
import { RECAP_LENGTH, recap, turnInput } from './prompts.ts';
import { sessionRequest } from './session-request.ts';
import type { RunStage } from './stage.ts';
import { Transcript } from './transcript.ts';

const RECAP_RUNS = 20;
/** A CLI that has not heeded an interrupt by then is ended. */
const INTERRUPT_GRACE_MS = 10_000;

export interface ExecutionDependencies extends AccessDependencies, MeterDependencies {
  stages: readonly RunStage[];
  config: LiveConfig;
  agents: Agents;
  providers: Providers;
  sessions: Sessions;
  attachments: Attachments;
  toolCalls: ToolCalls;
  approvalRequests: ApprovalRequests;
}

export class Execution {
  readonly transcript: Transcript;
  readonly #identity: RunIdentity;
  readonly #meter: Meter;
  readonly #asking: Asking;
  #savedSession: SavedSession | null;
  readonly #stopper = new AbortController();
  #session: AgentSession | undefined;
  #watchdog: Watchdog | undefined;

  constructor(
    readonly run: Run,
    readonly thread: StoredThread,
    private readonly deps: ExecutionDependencies,
  ) {
    this.#savedSession = thread.session;
    this.#identity = {
      threadId: thread.thread_id,
      runId: run.run_id,
      agentId: thread.agent_id,
      channel: run.channel,
      sender: run.sender,
      workspaceDir: thread.workspace_dir,
    };
    this.#meter = new Meter(this.#identity, deps);
    this.#asking = new Asking(deps, (text) => this.steer({ text, attachments: [] }));
    this.transcript = new Transcript(run, {
      journal: deps.journal,
      redactor: deps.config.redactor,
      onFailure: (error) => this.stop(error),
    });
  }

  /** Makes `perform` reject with `reason`, unless it has an earlier one. */
  stop(reason: unknown): void {
    this.#stopper.abort(reason);
  }

  async steer(input: TurnInput): Promise<boolean> {
    if (this.#stopper.signal.aborted) return false;
    return (await this.#session?.steer?.(input)) ?? false;
  }

  /** Stores the run's session and usage as they stand. */
  async checkpoint(tx: Transaction): Promise<void> {
    await tx.threads.update(this.thread.thread_id, { session: this.#savedSession });
    await this.#meter.update(tx, this.transcript.usage);
  }

  /** However it settles, the grant is by then dead and every call is on record. */
  async perform(): Promise<void> {
    const { stages, agents, toolCalls, approvalRequests, sessions, clock } = this.deps;
    const { signal } = this.#stopper;
    const agent = agents.forThread(this.thread);
    for (const stage of stages) await stage.prepare?.(this.run, this.thread, signal);
    signal.throwIfAborted();

    const askPerson: AskPerson = (...asked) => this.#asking.person(access.grant, ...asked);
    const access: RunAccess = openAccess(this.deps, this.#identity, agent, askPerson);
    this.#watchdog = new Watchdog({
      agent,
      clock,
      isWaiting: () => this.transcript.isRunningTool || toolCalls.isBusy(access.grant),
      isPaused: () => approvalRequests.isWaiting(access.grant),
      onFailure: (failure) => this.stop(failure),
    });
    const stopEnforcing = this.#meter.enforce(({ message }) =>
      this.stop(new RunFailure('budget_exceeded', message)),
    );
    let cancelForcedEnd = () => {};
    const onStop = () => {
      access.revoke();
      const forceEnd = () =>
        void sessions.close(this.thread.thread_id, 'the run had to be stopped by force');
      cancelForcedEnd = clock.after(INTERRUPT_GRACE_MS, forceEnd);
    };
    signal.addEventListener('abort', onStop);

    try {
      await this.#converse(agent, access);
      signal.throwIfAborted();
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', onStop);
      cancelForcedEnd();
      stopEnforcing();
      this.#watchdog.stop();
      access.revoke();
      await toolCalls.settled(access.grant);
      this.transcript.close();
      await sessions.release(this.thread.thread_id);
    }
  }

  async #converse(agent: AgentConfig, access: RunAccess): Promise<void> {
    const { session, agent_id } = this.thread;
    const token = tokenFor(this.thread, agent);
    // Another CLI's session would miss this turn, so it cannot be resumed later either.
    if (session && !token) this.#saveSession(null);

    try {
      await this.#turn(agent, access, token);
    } catch (error) {
      if (!(token && error instanceof RunFailure && error.kind === 'stale_session')) throw error;
      this.#saveSession(null);
      this.#notice('session_reset', `${agent_id} could not resume its session, and starts afresh.`);
      await this.#turn(agent, access, null);
    }
  }

  async #turn(agent: AgentConfig, access: RunAccess, resumeToken: string | null): Promise<void> {
    const { stages, providers, sessions, clock } = this.deps;
    const { runId, channel } = this.#identity;
    const provider = await providers[agent.provider_type]();
    const history = provider.needsHistory(resumeToken) ? await this.#recentHistory() : undefined;
    // No model reads a request to compact, so what the agent must know waits for the next turn.
    const briefing = this.run.command === COMPACT ? [] : stages;
    const briefs = await Promise.all(briefing.map((stage) => stage.brief?.(this.run)));
    const input = turnInput(this.run, [history, ...briefs], clock.now());

    const mcpServers = await access.mcpServers();
    const session = await sessions.acquire(
      provider,
      sessionRequest(this.deps, this.thread, agent, resumeToken),
    );
    this.#stopper.signal.throwIfAborted();
    this.#session = session;
    try {
      await session.runTurn({
        runId,
        input,
        env: { GARYX_RUN_ID: runId, GARYX_CHANNEL: channel },
        mcpServers,
        toolsListed: access.toolsListed,
        signal: this.#stopper.signal,
        emit: (event) => this.#receive(agent, event),
        askPermission: (request) => this.#asking.permission(access.grant, request),
        askPerson: (inquiry, signal) => this.#asking.person(access.grant, inquiry, signal),
        askMeanwhile: (inquiry, signal) => this.#asking.meanwhile(access.grant, inquiry, signal),
        takeUntold: () => this.#asking.takeUntold(),
      });
    } finally {
      this.#session = undefined;
    }
  }

  async #recentHistory(): Promise<string | undefined> {
    const history = recap(await this.deps.store.runs.before(this.run, RECAP_RUNS, RECAP_LENGTH));
    if (history) {
      this.#notice('history_carried', "The new session was given this thread's recent history.");
    }
    return history;
  }

  #receive(agent: AgentConfig, event: ProviderEvent): void {
    // A warm CLI may speak after its turn, but an ended run takes no more events.
    if (!this.#session) return;
    this.#watchdog?.note(event);

    if (event.type === 'resume_token') {
      const { provider_type } = agent;
      this.#saveSession({ agent_id: this.thread.agent_id, provider_type, token: event.token });
    } else if (event.type !== 'activity' && event.type !== 'retry') {
      this.transcript.add(event);
      if (event.type === 'usage') this.#checkpointSoon();
    }
  }

  #saveSession(session: SavedSession | null): void {
    if (session?.token === this.#savedSession?.token) return;
    this.#savedSession = session;
    this.#checkpointSoon();
  }

  /** Should the disk refuse this one, the run's end makes another. */
  #checkpointSoon(): void {
    this.deps.journal.commit((tx) => this.checkpoint(tx)).catch(() => {});
  }

  #notice(code: string, message: string): void {
    this.transcript.add({ type: 'notice', code, message });
  }
}
