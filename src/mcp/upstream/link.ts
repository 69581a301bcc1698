import type { Clock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { McpServerConfig } from '../../config/schema.ts';
import { Network } from '../../net/network.ts';
import type { Child } from '../../process/child.ts';
import { folderIdentity } from '../../process/folder.ts';
import type { Supervisor } from '../../process/supervisor.ts';
import type { Description } from '../service.ts';
import { type Notification, RpcError } from '../wire.ts';
import type { Dialect } from './dialect.ts';
import { Failure, HttpFailure, LoginRequired } from './failure.ts';
import { type HttpConfig, obstacleTo, rootOf, type StdioConfig, spawnOptions } from './launch.ts';
import { LegacyDialect } from './legacy-dialect.ts';
import { ModernDialect } from './modern-dialect.ts';
import type { Login } from './oauth/login.ts';
import { Peer, type PeerHandlers } from './peer.ts';
import { HttpClient } from './transports/http-client.ts';
import { legacySseTransport } from './transports/legacy-sse.ts';
import { stdioTransport } from './transports/stdio.ts';
import { StreamableHttpTransport } from './transports/streamable-http.ts';
import type { Receiver, Transport } from './transports/transport.ts';

/** Long enough for npx or uvx to fetch a package. */
export const START_TIMEOUT_MS = 120_000;
/** Some legacy servers ignore a request that they do not know. */
const DISCOVER_TIMEOUT_MS = 15_000;

export interface LinkDependencies {
  config: LiveConfig;
  supervisor: Supervisor;
  clock: Clock;
  version: string;
}

export interface Target {
  config: McpServerConfig;
  login: Login;
  /** Where a process starts. */
  dir: string;
  /** Whether threads share the connection. */
  shared: boolean;
}

type LinkHandlers = Pick<PeerHandlers, 'onNotification' | 'onClose'>;

/**
 * Reaches a server and finds out which era it speaks. The SDK's client is not used for this: it
 * would start each stdio server twice to tell the era, and bring its weight to every gateway.
 */
export class Link {
  #child: Child | undefined;
  #peer: Peer | undefined;
  #dialect: Dialect | undefined;
  #spawning: Promise<unknown> | undefined;
  #folder: { path: string; identity: string | undefined } | undefined;
  #closed = false;

  constructor(
    private readonly target: Target,
    private readonly handlers: LinkHandlers,
    private readonly deps: LinkDependencies,
  ) {}

  get stderr(): string {
    return this.deps.config.redactor.text(this.#child?.stderrTail ?? '');
  }

  get hasLostFolder(): boolean {
    return !!this.#folder && folderIdentity(this.#folder.path) !== this.#folder.identity;
  }

  get callers() {
    return this.#peer?.callers ?? [];
  }

  open(): Promise<Opened> {
    const { config } = this.target;
    return config.transport === 'stdio' ? this.#openProcess(config) : this.#openHttp(config);
  }

  async close(failure: Failure): Promise<void> {
    this.#closed = true;
    this.#peer?.onClose(failure);
    await this.#spawning?.catch(() => {});
    await (this.#child?.stop() ?? this.#peer?.transport.close());
  }

  /** `initialize` goes first, since some legacy servers exit on hearing anything else. */
  async #openProcess(config: StdioConfig): Promise<Opened> {
    const { env } = this.deps.config;
    const obstacle = obstacleTo(config, this.target.dir, env);
    if (obstacle) throw new Failure(obstacle);

    const options = spawnOptions(config, this.target.dir, env);
    this.#folder = { path: options.cwd, identity: folderIdentity(options.cwd) };
    const spawning = this.deps.supervisor.spawn(options).then((child) => {
      this.#child = child;
      return this.#connect((receiver) => stdioTransport(child, receiver));
    });
    this.#spawning = spawning;
    const peer = await spawning.catch((error) => {
      throw new Failure(`cannot start: ${messageOf(error)}`);
    });

    return this.#shakeHands(peer, LegacyDialect).catch((error) => {
      if (!(error instanceof RpcError)) throw error;
      return this.#shakeHands(peer, ModernDialect, DISCOVER_TIMEOUT_MS).catch(() => {
        throw error;
      });
    });
  }

  /** Discovery goes first, since a server of both eras often serves the legacy one without state. */
  async #openHttp(config: HttpConfig): Promise<Opened> {
    const { redactor } = this.deps.config;
    const http = new HttpClient(
      new URL(config.url),
      new Network(this.deps.config.env),
      this.target.login.credentials(config),
      redactor,
    );
    const overSse = () => {
      const peer = this.#connect((receiver) => legacySseTransport(http, receiver));
      return this.#shakeHands(peer, LegacyDialect);
    };
    if (config.transport === 'sse') return overSse();

    const peer = this.#connect((receiver) => new StreamableHttpTransport(http, receiver));
    try {
      return await this.#shakeHands(peer, ModernDialect, DISCOVER_TIMEOUT_MS);
    } catch (error) {
      if (error instanceof LoginRequired) throw error;
    }
    return this.#shakeHands(peer, LegacyDialect).catch((error) => {
      if (!(error instanceof HttpFailure) || error.status >= 500) throw error;
      return overSse().catch(() => {
        throw error;
      });
    });
  }

  #connect(transport: (receiver: Receiver) => Transport): Peer {
    if (this.#closed) throw new Failure('was stopped');
    const handlers: PeerHandlers = {
      ...this.handlers,
      onRequest: async (request: Notification, cause) => this.#dialect?.answer(request, cause),
      onAbandoned: (id, reason) => this.#dialect?.cancel(id, reason),
    };
    const { clock, config } = this.deps;
    this.#peer = new Peer(transport, handlers, { clock, redactor: config.redactor });
    return this.#peer;
  }

  async #shakeHands(
    peer: Peer,
    Era: typeof LegacyDialect | typeof ModernDialect,
    timeoutMs = START_TIMEOUT_MS,
  ): Promise<Opened> {
    const { config, dir, shared } = this.target;
    const workspaceDir = shared ? null : rootOf(config, dir);
    const clientInfo = { name: 'garyx', version: this.deps.version };
    const dialect = new Era({ peer, workspaceDir, clientInfo, timeoutMs });
    this.#dialect = dialect;
    return { dialect, description: await dialect.open() };
  }
}

interface Opened {
  dialect: Dialect;
  description: Description;
}
