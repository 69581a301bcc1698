import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { within } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import { formatDuration } from '../../base/text.ts';
import type { McpServerConfig } from '../../config/schema/servers.ts';
import type { Pins } from '../../core/tools/pins.ts';
import type { McpServerStatus } from '../../protocol/mcp-servers.ts';
import type { Audience } from './audience.ts';
import type { Catalogue } from './catalogue/catalogue.ts';
import { Connection, type ConnectionDependencies } from './connection.ts';
import { Failure, type LoginRequired } from './failure.ts';
import type { Login } from './oauth/login.ts';
import type { Claim } from './process-limit.ts';
import { COMMON, connectionKey, type Requester } from './scope.ts';
import { Slot } from './slot.ts';

export interface Dependencies extends ConnectionDependencies {
  log: Logger;
  pins?: Pins;
}

export interface Server {
  name: string;
  audience: Audience;
  login: Login;
  /** A connection has just started. */
  onListed(catalogue: Catalogue, key: string): void;
}

export interface LastError {
  /** Absent if the server had been working, and so probably will again. */
  state?: 'failed' | 'needs_login';
  message: string;
  stderr: string;
}

/** All the connections to one server, in slots by scope, and what last went wrong with any. */
export class Connections {
  /** Undefined once the server has left the config, or is no longer ours to run. */
  config: McpServerConfig | undefined;
  lastError: LastError | undefined;
  readonly #slots = new Map<string, Slot>();
  /** Also those that are ending, with the key that each was opened for. */
  readonly #open = new Map<Connection, string>();
  /** The runs that are under way and may use this server. */
  readonly #runs = new Set<Requester>();
  /** The slots that a poll has opened, and no run has had since. */
  readonly #forPolls = new WeakSet<Slot>();
  /** Counts the changes of config and of account. */
  #generation = 0;

  constructor(
    private readonly server: Server,
    private readonly deps: Dependencies,
  ) {}

  get count(): number {
    return this.#open.size;
  }

  get state(): McpServerStatus['state'] {
    const slots = [...this.#slots.values()];
    if (this.lastError?.state === 'needs_login') return 'needs_login';
    if (slots.some((slot) => slot.ready)) return 'ready';
    if (slots.some((slot) => slot.startingSince !== undefined)) return 'starting';
    return this.lastError?.state ?? 'idle';
  }

  get timeoutMs(): number {
    return (this.config?.timeout_seconds ?? 0) * 1000;
  }

  /** An empty folder, for a process that belongs to no thread. */
  get commonDir(): string {
    return join(this.deps.home.mcp, 'common');
  }

  /** The slot of a requester, or with null the common one, if it has been used lately. */
  slotOf(requester: Requester | null): Slot | undefined {
    return this.#slots.get(this.#keyOf(requester));
  }

  ready(requester: Requester): Connection | undefined {
    return this.slotOf(requester)?.ready;
  }

  async connect(requester: Requester | null): Promise<Connection> {
    requester?.signal?.throwIfAborted();
    const generation = this.#generation;
    try {
      return await (this.slotOf(requester) ?? this.#addSlot(requester)).connect();
    } catch (error) {
      // The start was ended for a new entry in the config, so the request goes to that one.
      if (generation === this.#generation) throw error;
      return this.connect(requester);
    }
  }

  /** Until the run ends, no poll takes its process away. */
  reserve(run: Requester): void {
    this.retireIfMisplaced(run);
    const slot = this.slotOf(run);
    if (slot) this.#forPolls.delete(slot);
    this.#runs.add(run);
    run.signal?.addEventListener('abort', () => this.#runs.delete(run));
  }

  /** A process stays where it started, though that folder is deleted or no longer to be trusted. */
  retireIfMisplaced(requester: Requester): void {
    if (this.ready(requester)?.isMisplaced) this.remove(this.#keyOf(requester));
  }

  /** Connects within a request's time limit. A start that takes longer goes on for the next one. */
  async wait(requester: Requester): Promise<Connection> {
    const { timeoutMs } = this;
    const connection = await within(this.deps.clock, timeoutMs, this.connect(requester));
    if (!connection) throw new Failure(`has not started within ${formatDuration(timeoutMs)}`);
    return connection;
  }

  /** The server works. The record of a crash stays, for diagnosis. */
  recovered(): void {
    if (this.lastError?.state) this.lastError = undefined;
  }

  loginExpired({ message }: LoginRequired): void {
    this.#report({ state: 'needs_login', message, stderr: '' });
  }

  cannotStart(message: string): void {
    this.#report({ state: 'failed', message, stderr: '' });
  }

  /** What a request of theirs would run into just now, as far as is known. */
  failureFor(requester: Requester): Failure | undefined {
    if (this.lastError?.state === 'needs_login') return new Failure(this.lastError.message);
    return this.slotOf(requester)?.failure;
  }

  /** Ends every connection once its requests have ended. */
  reset(): void {
    for (const key of this.#slots.keys()) this.remove(key);
    this.lastError = undefined;
    this.#generation++;
  }

  remove(key: string): void {
    this.#slots.get(key)?.retire();
    this.#slots.delete(key);
  }

  /** Ends the connections of one key, or all of them, without waiting for their requests. */
  async close(key?: string): Promise<void> {
    if (key === undefined) this.reset();
    else this.remove(key);
    const ending = [...this.#open].filter(([, owner]) => key === undefined || owner === key);
    await Promise.all(ending.map(([connection]) => connection.close()));
  }

  #keyOf(requester: Requester | null): string {
    return requester ? connectionKey(this.config, requester) : COMMON;
  }

  #addSlot(requester: Requester | null): Slot {
    const { config, server, deps } = this;
    if (!config) throw new Failure('has been removed from the config, or switched off');
    const key = this.#keyOf(requester);
    const workspace = requester && key !== COMMON ? requester.workspaceDir : null;

    const slot: Slot = new Slot({
      clock: deps.clock,
      idleMs: () => deps.config.current.gateway.mcp_idle_seconds * 1000,
      create: () => this.#create(config, key, workspace, () => this.#claimOn(key, slot)),
      onExpired: () => this.remove(key),
      onFailed: ({ needsLogin, message, stderr }) =>
        this.#report({ state: needsLogin ? 'needs_login' : 'failed', message, stderr }),
      onOpened: (connection) => {
        this.recovered();
        server.onListed(connection.catalogue, key);
        // Those who subscribed to the connection before this one have had their answer.
        connection.subscribe(server.audience.subscriptionsOf(key)).catch(() => {});
      },
    });
    this.#slots.set(key, slot);
    if (requester && !requester.runId) this.#forPolls.add(slot);
    if (key === requester?.runId) {
      requester.signal?.addEventListener('abort', () => void this.close(key));
    }
    return slot;
  }

  #claimOn(key: string, slot: Slot): Claim {
    const isRunning = [...this.#runs].some((run) => [run.threadId, this.#keyOf(run)].includes(key));
    if (isRunning) return 'run';
    return this.#forPolls.has(slot) ? 'polls' : 'thread';
  }

  #create(
    config: McpServerConfig,
    key: string,
    workspace: string | null,
    claim: () => Claim,
  ): Connection {
    const { name, audience, login } = this.server;
    mkdirSync(this.commonDir, { recursive: true, mode: 0o700 });
    const dir = workspace ?? this.commonDir;
    const connection: Connection = new Connection(
      name,
      { name, config, login, dir, commonDir: this.commonDir, shared: config.scope === 'shared' },
      {
        claim,
        onNotification: (notification) => audience.tell(notification, key),
        onLost: ({ message }) => this.#report({ message, stderr: connection.stderr }),
        onClosed: () => this.#open.delete(connection),
      },
      this.deps,
    );
    this.#open.set(connection, key);
    return connection;
  }

  #report(lastError: LastError): void {
    const { name } = this.server;
    const { message } = lastError;
    if (message !== this.lastError?.message) {
      const fields = { server: name, stderr: lastError.stderr || undefined };
      this.deps.log.warn(fields, `The MCP server "${name}" ${message}.`);
    }
    this.lastError = lastError;
  }
}
