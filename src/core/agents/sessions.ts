import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clock } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import { formatDuration } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { folderIdentity, removeFolder } from '../../process/folder.ts';
import { realPath } from '../../process/paths.ts';
import { uuidOf } from '../../protocol/ids.ts';
import type { StoredThread } from '../journal/tables/threads.ts';
import type { AgentSession, Provider, SessionSpec } from './provider.ts';

export type SessionRequest = Omit<SessionSpec, 'scratchDir'>;

/** Another agent's session will do if it is of the same CLI, which `acp` and `command` do not name. */
export function tokenFor(
  { session, agent_id }: Pick<StoredThread, 'session' | 'agent_id'>,
  { provider_type }: AgentConfig,
): string | null {
  if (session?.provider_type !== provider_type) return null;
  const isAnyProgram = provider_type === 'acp' || provider_type === 'command';
  return isAnyProgram && session.agent_id !== agent_id ? null : session.token;
}

interface Entry {
  session: AgentSession;
  scratchDir: string;
  /** All that the session was started with. A run that differs in any of it needs a new one. */
  fingerprint: string;
  /** What its sandbox can change, if it has one. */
  writable: string[];
}

interface Dependencies {
  scratchRoot: string;
  /** Where sandboxed CLIs keep their conversations, in a folder for each thread. */
  stateRoot: string;
  config: LiveConfig;
  clock: Clock;
  log: Logger;
}

/** Each thread's agent CLI, kept warm between runs in a bounded pool. */
export class Sessions {
  readonly #open = new Map<string, Entry>();
  /** The cancellers of the idle sessions' expiry timers, longest idle first. */
  readonly #idle = new Map<string, () => void>();
  readonly #closing = new Map<string, Promise<void>>();

  constructor(private readonly deps: Dependencies) {}

  /** The thread's warm session if it still fits, else a new one. Give it back with `release`. */
  async acquire(provider: Provider, request: SessionRequest): Promise<AgentSession> {
    const { threadId, resumeToken } = request;
    const folder = folderIdentity(request.workspaceDir);
    const fingerprint = JSON.stringify({ ...request, folder, resumeToken: undefined });
    const warm = this.#open.get(threadId);
    // A CLI whose scratch files have been deleted could not be given the run's variables.
    const fits = warm?.fingerprint === fingerprint && existsSync(warm.scratchDir);
    if (resumeToken && fits && warm.session.reusable) {
      this.#stopIdling(threadId);
      return warm.session;
    }

    // Two processes on one provider session would corrupt it, so the old one ends first.
    await this.close(
      threadId,
      "the agent's folder, config or session changed, and its CLI was restarted",
    );
    const started = await this.#start(provider, request);
    const { sandbox } = request.agent;
    const writable = sandbox ? [request.workspaceDir, ...sandbox.write].map(realPath) : [];
    this.#open.set(threadId, { ...started, fingerprint, writable });
    return started.session;
  }

  /** It asks a CLI of its own, so the thread's session may be busy, or not there yet. */
  async inspect(provider: Provider, request: SessionRequest, signal: AbortSignal) {
    const { session, scratchDir } = await this.#start(provider, { ...request, resumeToken: null });
    try {
      return await session.inspect?.(signal);
    } finally {
      await session.close('it had said what it offers');
      await rm(scratchDir, { recursive: true, force: true });
    }
  }

  async #start(provider: Provider, request: SessionRequest) {
    await mkdir(this.deps.scratchRoot, { recursive: true, mode: 0o700 });
    const scratchDir = await mkdtemp(join(this.deps.scratchRoot, 'session-'));
    return { session: provider.open({ ...request, scratchDir }), scratchDir };
  }

  async release(threadId: string): Promise<void> {
    const { max_warm_agents, agent_idle_seconds } = this.deps.config.current.gateway;
    if (!this.#open.get(threadId)?.session.reusable) {
      return this.close(
        threadId,
        "the run ended, and this agent's process is not kept between runs",
      );
    }
    if (max_warm_agents === 0) {
      return this.close(threadId, 'the run ended, and gateway.max_warm_agents is 0');
    }

    const idleMs = agent_idle_seconds * 1000;
    const reason = `the thread was idle for ${formatDuration(idleMs)} (gateway.agent_idle_seconds)`;
    const expire = () => void this.close(threadId, reason);
    this.#stopIdling(threadId);
    this.#idle.set(threadId, this.deps.clock.after(idleMs, expire));
    if (this.#idle.size > max_warm_agents) void this.#evict(max_warm_agents);
  }

  /** Resolves once the thread has no CLI. Never rejects. `reason` is as for `AgentSession`. */
  async close(threadId: string, reason: string): Promise<void> {
    const entry = this.#open.get(threadId);
    if (entry) {
      this.#open.delete(threadId);
      this.#stopIdling(threadId);
      this.#closing.set(threadId, this.#end(threadId, entry, reason));
    }
    await this.#closing.get(threadId);
  }

  /** Whether a sandbox that is running, or kept warm, was given this folder to change. */
  hasSandboxIn(folder: string): boolean {
    const real = realPath(folder);
    return [...this.#open.values()].some(({ writable }) => writable.includes(real));
  }

  /** For a thread that has been deleted. Never rejects. */
  async discard(threadId: string): Promise<void> {
    await this.close(threadId, 'the thread was deleted');
    await removeFolder(join(this.deps.stateRoot, uuidOf(threadId))).catch((err) =>
      this.deps.log.warn({ err, thread_id: threadId }, "A sandbox's files could not be removed"),
    );
  }

  async closeAll(): Promise<void> {
    const threadIds = [...this.#open.keys(), ...this.#closing.keys()];
    await Promise.all(threadIds.map((threadId) => this.close(threadId, 'the gateway stopped')));
  }

  /** Closes those that have been idle longest, but first all that have left nothing running. */
  async #evict(limit: number): Promise<void> {
    const asked = [...this.#idle].map(async ([threadId, cancelExpiry]) => {
      const hasJobs = await this.#open.get(threadId)?.session.hasJobs?.();
      return { threadId, cancelExpiry, rank: hasJobs ? 1 : 0 };
    });
    // One that has had a run in the meantime is for that run's release to judge.
    const idle = (await Promise.all(asked))
      .filter(({ threadId, cancelExpiry }) => this.#idle.get(threadId) === cancelExpiry)
      .sort((a, b) => a.rank - b.rank);
    const reason = `other threads needed its place (gateway.max_warm_agents is ${limit})`;
    for (const { threadId } of idle.slice(0, -limit)) void this.close(threadId, reason);
  }

  #stopIdling(threadId: string): void {
    this.#idle.get(threadId)?.();
    this.#idle.delete(threadId);
  }

  async #end(threadId: string, { session, scratchDir }: Entry, reason: string): Promise<void> {
    try {
      await session.close(reason);
      await rm(scratchDir, { recursive: true, force: true });
    } catch (err) {
      this.deps.log.warn({ err, thread_id: threadId }, 'An agent session did not close cleanly');
    }
    this.#closing.delete(threadId);
  }
}
