import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { McpServerConfig } from '../../config/schema/servers.ts';
import type { OpenDoor, Sandbox } from '../../core/agents/sandbox.ts';
import { Exposure } from '../../core/files/exposure.ts';
import { Network } from '../../net/network.ts';
import type { Child } from '../../process/child.ts';
import { folderIdentity } from '../../process/folder.ts';
import type { Supervisor } from '../../process/supervisor.ts';
import type { Description } from '../service.ts';
import { type Notification, RpcError } from '../wire.ts';
import type { Dialect } from './dialects/dialect.ts';
import { LegacyDialect } from './dialects/legacy.ts';
import { ModernDialect } from './dialects/modern.ts';
import { Failure, HttpFailure, LoginRequired } from './failure.ts';
import { type HttpConfig, obstacleTo, rootOf, type StdioConfig } from './launch.ts';
import type { Login } from './oauth/login.ts';
import { Peer, type PeerHandlers } from './peer.ts';
import { type Siting, siteServer } from './siting.ts';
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
  home: Home;
  supervisor: Supervisor;
  sandbox: Sandbox;
  openDoor: OpenDoor;
  clock: Clock;
  version: string;
}

export interface Target {
  name: string;
  config: McpServerConfig;
  login: Login;
  /** Where a process starts. */
  dir: string;
  /** An empty folder, for a process that must not start there. */
  commonDir: string;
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
  #started: { siting: Siting; folder: string | undefined } | undefined;
  #closed = false;

  constructor(
    private readonly target: Target,
    private readonly handlers: LinkHandlers,
    private readonly deps: LinkDependencies,
  ) {}

  get stderr(): string {
    return this.deps.config.redactor.text(this.#child?.stderrTail ?? '');
  }

  /** Its folder has been replaced, or a sandboxed agent has been let into one that it uses. */
  get isMisplaced(): boolean {
    const { config } = this.target;
    if (!this.#started || config.transport !== 'stdio') return false;
    return !isDeepStrictEqual(this.#started, this.#site(config));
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

    this.#started = this.#site(config);
    const { siting } = this.#started;
    if (siting.obstacle) throw new Failure(siting.obstacle);
    const spawning = this.#spawn(siting).then((child) => {
      this.#child = child;
      return this.#connect((receiver) => stdioTransport(child, receiver));
    });
    this.#spawning = spawning;
    const peer = await spawning.catch((error) => {
      throw new Failure(
        `cannot start: ${messageOf(error).replace(/\.$/, '')}${this.#explain(siting)}`,
      );
    });

    const opening = this.#shakeHands(peer, LegacyDialect).catch((error) => {
      if (!(error instanceof RpcError)) throw error;
      return this.#shakeHands(peer, ModernDialect, DISCOVER_TIMEOUT_MS).catch(() => {
        throw error;
      });
    });
    return opening.catch((error) => {
      if (!(siting.reason && error instanceof Failure)) throw error;
      throw new Failure(error.message + this.#explain(siting));
    });
  }

  #site(config: StdioConfig) {
    const { home } = this.deps;
    const { env } = this.deps.config;
    const { dir, commonDir } = this.target;
    const exposure = new Exposure(home);
    const siting = siteServer(config, dir, { home, env, exposure, commonDir });
    return { siting, folder: folderIdentity(siting.confinement?.workspace ?? siting.program.cwd) };
  }

  async #spawn({ program, confinement }: Siting): Promise<Child> {
    const { supervisor, sandbox, openDoor } = this.deps;
    if (!confinement) return supervisor.spawn(program);
    const key = `mcp_servers.${this.target.name}.sandbox`;
    const door = await openDoor({ key, rules: () => confinement.settings });
    return sandbox.spawn(program, { ...confinement, key, door });
  }

  #explain({ reason, confinement }: Siting): string {
    if (!reason) return '';
    const key = `mcp_servers.${this.target.name}`;
    return confinement
      ? `. ${reason}. ${key}.sandbox gives it hosts and files`
      : `. ${reason}. Setting ${key}.working_dir to \${workspaceFolder} starts it there, in a sandbox`;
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
