import { within } from '../../../base/clock.ts';
import type { Audience } from '../audience.ts';
import type { Connections, Dependencies } from '../connections.ts';
import { mentionsWorkspace, stampOf } from '../launch.ts';
import { COMMON, connectionKey, type Requester } from '../scope.ts';
import { CatalogueCache } from './cache.ts';
import { type Catalogue, LISTS, type ListMethod } from './catalogue.ts';
import type { Tool } from './tools.ts';

/** After this long, a stored catalogue is checked in the background. For HTTP that is cheap. */
const MAX_AGE_MS = { stdio: 86_400_000, streamable_http: 300_000, sse: 300_000 };
/** How long a run waits for a server that has never listed its tools. */
const PATIENCE_MS = 3000;
/** How long a run waits for a connected server to list again, before it takes the last list. */
const REFRESH_WAIT_MS = 1000;

interface Server {
  name: string;
  audience: Audience;
  connections: Connections;
  fingerprint: string | undefined;
}

/** Knows what a server offers to each thread, and starts as little as it can to find out. */
export class Catalogues {
  readonly cache: CatalogueCache;

  constructor(
    private readonly server: Server,
    path: string,
    private readonly deps: Dependencies,
  ) {
    this.cache = new CatalogueCache(server.name, path, (err) =>
      deps.log.warn({ err }, `The catalogue of the MCP server "${server.name}" was not stored.`),
    );
  }

  /** From the requester's connection, or else from the cache. */
  known(requester: Requester): Catalogue | undefined {
    const { connections } = this.server;
    const { config } = connections;
    const live = connections.ready(requester)?.catalogue;
    if (live || !config) return live;

    const stored = (workspace: string | null) => this.cache.get(this.#cacheKey(workspace));
    const entry =
      stored(requester.workspaceDir) ?? (mentionsWorkspace(config) ? undefined : stored(null));
    if (entry?.workspace === null && this.#mayNeedWorkspace(entry.catalogue)) return undefined;
    if (entry && this.deps.clock.now() - entry.listedAt > MAX_AGE_MS[config.transport]) {
      // A failure is reported where it happens.
      (entry.workspace === null ? this.survey() : connections.connect(requester)).catch(() => {});
    }
    return entry?.catalogue;
  }

  /** The one listed last under the present config, for people to look at. */
  get newest(): Catalogue | undefined {
    return this.cache.newest(this.server.fingerprint ?? '');
  }

  /** Undefined if the server is slow to start. Patience counts from its start, not from now. */
  async soon(requester: Requester): Promise<Catalogue | undefined> {
    const known = this.known(requester);
    if (known) return known;

    const { clock } = this.deps;
    const starts = [requester, null].map((it) => this.server.connections.slotOf(it)?.startingSince);
    const since = Math.min(...starts.map((start) => start ?? clock.now()));
    return within(clock, Math.max(0, since + PATIENCE_MS - clock.now()), this.#discover(requester));
  }

  /** Asks the server, away from any workspace if it can be, so that one start serves all threads. */
  async #discover(requester: Requester): Promise<Catalogue> {
    const { config } = this.server.connections;
    if (config && !mentionsWorkspace(config)) {
      try {
        const catalogue = await this.survey();
        if (!this.#mayNeedWorkspace(catalogue)) return catalogue;
      } catch (error) {
        if (config.transport !== 'stdio') throw error;
      }
    }
    return (await this.server.connections.connect(requester)).catalogue;
  }

  /** Lists the server on a connection that belongs to no thread. */
  async survey(): Promise<Catalogue> {
    const { connections } = this.server;
    const connection = await connections.connect(null);
    // A shared one may have been up for hours.
    if (!connection.toolsAreFresh) await connection.refresh('tools/list');
    if (connections.config?.scope !== 'shared') connections.remove(COMMON);
    return connection.catalogue;
  }

  /** Brings a list up to date if the server is connected. One that comes late is announced. */
  async refresh(requester: Requester, method: ListMethod): Promise<void> {
    const { connections, audience } = this.server;
    const connection = connections.ready(requester);
    if (!connection || (method === 'tools/list' && connection.toolsAreFresh)) return;

    const changed = connection.refresh(method).catch(() => false);
    if ((await within(this.deps.clock, REFRESH_WAIT_MS, changed)) !== undefined) return;
    const key = connectionKey(connections.config, requester);
    void changed.then((yes) => yes && audience.listsChanged(key, [LISTS[method].capability]));
  }

  /** For a tool that is not known: asks the requester's own connection, which has the last word. */
  async lookUp(requester: Requester, name: string): Promise<Tool | undefined> {
    const connection = await this.server.connections.wait(requester);
    if (!connection.catalogue.tools.find(name)) await connection.refresh('tools/list');
    return connection.catalogue.tools.find(name);
  }

  /** Keeps what a connection has listed at its start. */
  record(catalogue: Catalogue, key: string): void {
    const changed = this.cache.put(
      this.#cacheKey(catalogue.workspace),
      catalogue,
      this.deps.clock.now(),
    );
    if (changed) this.server.audience.listsChanged(key === COMMON ? undefined : key);
  }

  /** A program that offers nothing in an empty folder may well offer something in a workspace. */
  #mayNeedWorkspace({ offer }: Catalogue): boolean {
    const { transport, scope } = this.server.connections.config ?? {};
    const isEmpty = Object.values(offer.lists).every((list) => !list?.items.length);
    return isEmpty && transport === 'stdio' && scope !== 'shared';
  }

  #cacheKey(workspace: string | null) {
    const { config, commonDir } = this.server.connections;
    const stamp = config ? stampOf(config, workspace ?? commonDir, this.deps.config.env) : '';
    return { workspace, stamp };
  }
}
