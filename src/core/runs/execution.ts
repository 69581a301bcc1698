import type { Clock } from '../../base/clock.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { AgentConfig, ProviderType } from '../../config/schema.ts';
import type { Problem } from '../../protocol/common.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { LiveEvent } from '../../protocol/events.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Agents } from '../agents/agents.ts';
import {
  type AgentSession,
  type PermissionAnswer,
  type PermissionRequest,
  type Provider,
  type ProviderEvent,
  RunFailure,
  type TurnInput,
} from '../agents/provider.ts';
import type { SessionRequest, Sessions } from '../agents/sessions.ts';
import { Watchdog } from '../agents/watchdog.ts';
import type { Attachments } from '../files/attachments.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Transaction } from '../journal/journal.ts';
import type { SavedSession, Store, StoredThread } from '../journal/store.ts';
import type { Approvals } from '../tools/approvals.ts';
import type { Grant, RunIdentity } from '../tools/grants.ts';
import { type AccessDependencies, openAccess, type RunAccess } from '../tools/run-access.ts';
import type { ToolCalls } from '../tools/tool-calls.ts';
import type { Budgets } from '../usage/budgets.ts';
import { Meter } from '../usage/meter.ts';
import { promptAtStart, recap, systemNote } from './prompts.ts';
import { Transcript } from './transcript.ts';

const RECAP_RUNS = 20;
const BUDGET_RECHECK_MS = 1000;
/** A CLI that has not heeded an interrupt by then is ended. */
const INTERRUPT_GRACE_MS = 10_000;

export type Providers = Record<ProviderType, () => Promise<Provider>>;

export interface ExecutionDependencies extends AccessDependencies {
  store: Store;
  config: LiveConfig;
  agents: Agents;
  providers: Providers;
  sessions: Sessions;
  workspaces: Workspaces;
  attachments: Attachments;
  toolCalls: ToolCalls;
  approvals: Approvals;
  budgets: Budgets;
  clock: Clock;
}

/** One run in progress: its grant, its agent's turn, and the limits on both. */
export class Execution {
  readonly transcript: Transcript;
  readonly #identity: RunIdentity;
  readonly #meter: Meter;
  #savedSession: SavedSession | null;
  /** Set once a budget is used up. */
  #overBudget: Problem | undefined;
  readonly #stopper = new AbortController();
  #session: AgentSession | undefined;
  #watchdog: Watchdog | undefined;

  constructor(
    readonly run: Run,
    private readonly thread: StoredThread,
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
    this.#meter = new Meter(this.#identity, deps.budgets);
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
    await this.#meter.settle(tx, this.transcript.usage);
    this.#overBudget = await this.deps.budgets.stopReason(tx, this.thread.agent_id);
  }

  /** However it settles, the grant is by then dead and every call is on record. */
  async perform(agent: AgentConfig): Promise<void> {
    const { workspaces, toolCalls, approvals, sessions, clock } = this.deps;
    const { signal } = this.#stopper;
    await workspaces.prepare(this.thread);
    signal.throwIfAborted();

    const access = openAccess(this.deps, this.#identity, agent);
    this.#watchdog = new Watchdog({
      agent,
      clock,
      isWaiting: () => this.transcript.isRunningTool || toolCalls.isBusy(access.grant),
      isPaused: () => approvals.isWaiting(access.grant),
      onFailure: (failure) => this.stop(failure),
    });
    const stopEnforcing = this.#enforceBudgets();
    let cancelForcedEnd = () => {};
    const onStop = () => {
      access.revoke();
      const forceEnd = () => void sessions.close(this.thread.thread_id);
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

  /** A run that calls no more tools ends by itself, and its reply has been paid for. */
  #enforceBudgets(): () => void {
    const { budgets, store, clock } = this.deps;
    const stopIfOver = (over: Problem | undefined) => {
      if (over) this.stop(new RunFailure('budget_exceeded', over.message));
    };
    let checkedAt = clock.now();
    const onEvent = ({ type }: LiveEvent) => {
      if (type !== 'tool_started') return;
      stopIfOver(this.#overBudget);
      // Other runs use up the same budgets.
      if (Math.abs(clock.now() - checkedAt) < BUDGET_RECHECK_MS) return;
      checkedAt = clock.now();
      budgets.stopReason(store, this.thread.agent_id).then(stopIfOver, () => {});
    };
    return this.deps.journal.broadcast.onThread(this.thread.thread_id, onEvent, () => {});
  }

  async #converse(agent: AgentConfig, access: RunAccess): Promise<void> {
    const { session, agent_id } = this.thread;
    const fits = session?.agent_id === agent_id && session.provider_type === agent.provider_type;
    // Another agent's session would miss this turn, so it cannot be resumed later either.
    if (session && !fits) this.#saveSession(null);

    try {
      await this.#turn(agent, access, fits ? session.token : null);
    } catch (error) {
      if (!(fits && error instanceof RunFailure && error.kind === 'stale_session')) throw error;
      this.#saveSession(null);
      this.#notice('session_reset', `${agent_id} could not resume its session, and starts afresh.`);
      await this.#turn(agent, access, null);
    }
  }

  async #turn(agent: AgentConfig, access: RunAccess, resumeToken: string | null): Promise<void> {
    const { providers, sessions, clock } = this.deps;
    const { runId, channel } = this.#identity;
    const provider = await providers[agent.provider_type]();
    const history = provider.needsHistory(resumeToken) ? await this.#recentHistory() : undefined;
    const prompt = promptAtStart(this.run, clock.now());

    const session = await sessions.acquire(provider, this.#sessionRequest(agent, resumeToken));
    this.#stopper.signal.throwIfAborted();
    this.#session = session;
    try {
      await session.runTurn({
        runId,
        input: {
          text: history ? `${history}\n\n${prompt}` : prompt,
          attachments: this.run.attachments,
        },
        env: { GARYX_RUN_ID: runId, GARYX_CHANNEL: channel },
        mcpServers: access.mcpServers,
        toolsListed: access.toolsListed,
        signal: this.#stopper.signal,
        emit: (event) => this.#receive(agent, event),
        askPermission: (request) => this.#askPermission(access.grant, request),
      });
    } finally {
      this.#session = undefined;
    }
  }

  #sessionRequest(agent: AgentConfig, resumeToken: string | null): SessionRequest {
    const { agents, attachments, gatewayUrl } = this.deps;
    const { threadId, agentId, workspaceDir } = this.#identity;
    return {
      threadId,
      agentId,
      agent,
      workspaceDir,
      resumeToken,
      env: {
        ...agents.environment(agent, new URL(gatewayUrl()).hostname),
        PWD: workspaceDir,
        GARYX_THREAD_ID: threadId,
        GARYX_AGENT_ID: agentId,
      },
      instructions: [systemNote(this.thread), agent.system_prompt].filter(Boolean).join('\n\n'),
      attachmentsDir: attachments.folderOf(threadId),
    };
  }

  async #recentHistory(): Promise<string | undefined> {
    const history = recap(await this.deps.store.runs.before(this.run, RECAP_RUNS));
    if (history) {
      this.#notice('history_carried', "The new session was given this thread's recent history.");
    }
    return history;
  }

  #receive(agent: AgentConfig, event: ProviderEvent): void {
    // A warm CLI may speak after its turn, but an ended run takes no more events.
    if (!this.#session) return;
    if (event.type !== 'notice') this.#watchdog?.noteActivity();

    if (event.type === 'resume_token') {
      const { provider_type } = agent;
      this.#saveSession({ agent_id: this.thread.agent_id, provider_type, token: event.token });
    } else if (event.type !== 'activity') {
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

  async #askPermission(grant: Grant, request: PermissionRequest): Promise<PermissionAnswer> {
    const { refusal } = await this.deps.approvals
      .request(grant, { server: null, ...request }, grant.signal)
      .catch((error) => ({ refusal: messageOf(error) }));
    return refusal ? { allowed: false, message: refusal } : { allowed: true };
  }

  #notice(code: string, message: string): void {
    this.transcript.add({ type: 'notice', code, message });
  }
}
