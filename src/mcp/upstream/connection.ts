import { within } from '../../base/clock.ts';
import type { JsonObject } from '../../base/json.ts';
import { type Caller, offers } from '../service.ts';
import type { Notification } from '../wire.ts';
import { Catalogue, fetchList, LIST_METHODS, type ListMethod } from './catalogue/catalogue.ts';
import { type Dialect, ownMeta } from './dialects/dialect.ts';
import { Disconnected, Failure, TimedOut } from './failure.ts';
import { Link, type LinkDependencies, START_TIMEOUT_MS, type Target } from './link.ts';
import type { RequestOptions } from './peer.ts';
import type { Claim, ProcessHolder, ProcessLimit } from './process-limit.ts';

/** Slow prompts or resources must not hold up the tools. */
const SIDE_LISTS_WAIT_MS = 1000;
const PING_TIMEOUT_MS = 3000;
/** Not every server announces a change to its tools, so they are listed again after this long. */
const TOOLS_FRESH_MS = 60_000;

export interface ConnectionDependencies extends LinkDependencies {
  processes: ProcessLimit;
}

export interface ConnectionOwner {
  claim(): Claim;
  onNotification(notification: Notification): void;
  /** The server went away by itself. */
  onLost(failure: Failure): void;
  onClosed(): void;
}

/** One process or session of a server, from its start to its end. It is never reopened. */
export class Connection implements ProcessHolder {
  readonly #lifetime = new AbortController();
  readonly #link: Link;
  #dialect: Dialect | undefined;
  #started = false;
  #toolsListedAt: number | undefined;
  #toolChanges = 0;
  /** The number of requests in flight. The start counts as one. */
  #inUse = 1;
  #lastUsed = 0;
  #subscribed = false;
  #retired = false;
  #closing: Promise<void> | undefined;
  /** What it offers. Empty until it has started. */
  catalogue: Catalogue;
  /** Set while we find out whether a server that timed out is alive at all. */
  checkup: Promise<void> | undefined;

  constructor(
    private readonly server: string,
    private readonly target: Target,
    private readonly owner: ConnectionOwner,
    private readonly deps: ConnectionDependencies,
  ) {
    this.catalogue = Catalogue.empty(server);
    this.#link = new Link(
      target,
      {
        onNotification: (notification, cause) => this.#route(notification, cause),
        onClose: (failure) => this.#lose(failure),
      },
      deps,
    );
  }

  get claim(): Claim {
    return this.owner.claim();
  }

  get usable(): boolean {
    return this.#started && !this.#retired;
  }

  get idleSince(): number | undefined {
    return this.#inUse > 0 || this.#subscribed || this.#closing ? undefined : this.#lastUsed;
  }

  get isMisplaced(): boolean {
    return this.#link.isMisplaced;
  }

  get stderr(): string {
    return this.#link.stderr;
  }

  async open(): Promise<void> {
    try {
      const { signal } = this.#lifetime;
      if (this.target.config.transport === 'stdio') await this.deps.processes.acquire(this, signal);
      if (signal.aborted) this.deps.processes.release(this);
      signal.throwIfAborted();

      const { dialect, description } = await this.#link.open();
      this.#dialect = dialect;
      const { dir, commonDir } = this.target;
      const workspace = dir === commonDir ? null : dir;
      this.catalogue = new Catalogue(this.server, { description, lists: {} }, workspace);
      await this.#listAll();
      await dialect.settle();
      this.#started = true;
    } finally {
      this.#done();
    }
  }

  async request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    if (!this.#dialect || this.#closing) throw new Disconnected('was disconnected');
    this.#inUse++;
    try {
      return await this.#dialect.request(method, params, options);
    } catch (error) {
      if (error instanceof Disconnected) this.#retired = true;
      // With other requests in flight, silence may only mean that it is working on those.
      if (error instanceof TimedOut && this.#inUse === 1) this.checkup ??= this.#checkUp();
      throw error;
    } finally {
      this.#done();
    }
  }

  get toolsAreFresh(): boolean {
    return this.deps.clock.now() - (this.#toolsListedAt ?? -Infinity) < TOOLS_FRESH_MS;
  }

  /** Lists again. True if the catalogue has changed. */
  async refresh(method: ListMethod): Promise<boolean> {
    if (!offers(this.catalogue.offer.description, method)) return false;
    const changesBefore = this.#toolChanges;
    const options = { timeoutMs: START_TIMEOUT_MS };
    const listing = await fetchList(method, (params) => this.request(method, params, options));
    if (method === 'tools/list' && this.#toolChanges === changesBefore) {
      this.#toolsListedAt = this.deps.clock.now();
    }
    const before = this.catalogue;
    this.catalogue = before.with(method, listing);
    return this.catalogue !== before;
  }

  async subscribe(uris: ReadonlySet<string>): Promise<void> {
    this.#subscribed = uris.size > 0;
    await this.#dialect?.subscribe(uris);
  }

  /** Closes once the requests in flight have ended. */
  retire(): void {
    this.#retired = true;
    if (this.#inUse === 0 || !this.#started) void this.close();
  }

  close(): Promise<void> {
    this.#retired = true;
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    const stopped = new Failure('was stopped', 'unknown');
    this.#lifetime.abort(stopped);
    await this.#link.close(stopped);
    this.deps.processes.release(this);
    this.owner.onClosed();
  }

  #lose(failure: Failure): void {
    if (this.#lifetime.signal.aborted) return;
    if (this.usable) this.owner.onLost(failure);
    void this.close();
  }

  #done(): void {
    this.#lastUsed = this.deps.clock.now();
    if (--this.#inUse === 0 && this.#retired) void this.close();
  }

  async #checkUp(): Promise<void> {
    // Any answer will do, even an error.
    const outcome = await this.#dialect?.ping(PING_TIMEOUT_MS).catch((error) => error);
    if (outcome instanceof TimedOut) this.#lose(new Failure('stopped answering'));
    this.checkup = undefined;
  }

  async #listAll(): Promise<void> {
    const sideLists = LIST_METHODS.filter((method) => method !== 'tools/list');
    const others = Promise.allSettled(sideLists.map((method) => this.refresh(method)));
    await this.refresh('tools/list');
    await within(this.deps.clock, SIDE_LISTS_WAIT_MS, others);
    // Servers add tools once they have heard what the client can do.
    if (!this.toolsAreFresh) await this.refresh('tools/list');
  }

  #route({ method, params }: Notification, cause: Caller | undefined): void {
    const notification = { method, params: params && { ...params, _meta: ownMeta(params._meta) } };

    if (method === 'notifications/message') {
      // A log line that names no call may be about any thread's, if threads share the server.
      if (!cause && this.target.shared) return;
      const caller = cause ?? this.#link.callers.at(-1);
      if (caller) caller.notify(notification);
      else this.owner.onNotification(notification);
    } else if (/^notifications\/(\w+\/list_changed|resources\/updated)$/.test(method)) {
      if (method === 'notifications/tools/list_changed') {
        this.#toolsListedAt = undefined;
        this.#toolChanges++;
      }
      if (this.usable) this.owner.onNotification(notification);
    }
  }
}
