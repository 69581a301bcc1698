import { hash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../base/environment.ts';
import { runningGateway } from '../../config/access.ts';
import { replaceFile } from '../../config/file.ts';
import { type Home, locateHome } from '../../config/home.ts';
import { loadConfig } from '../../config/load.ts';
import { logFiles } from '../../config/log-files.ts';
import { findExecutable } from '../../process/executable.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { reachGateway } from '../reach-gateway.ts';
import { cautionsFor } from './cautions.ts';
import { launchd } from './launchd.ts';
import type { ServiceManager } from './manager.ts';
import { planService, serviceEnvironment } from './plan.ts';
import { systemd } from './systemd.ts';
import { savedVariables, saveVariables } from './variables.ts';

const START_MS = 60_000;
const SPAWN_MS = 4000;
const POLL_MS = 200;

/** The gateway of one GARYX_HOME, as a service of its user. */
export class Service {
  private constructor(
    private readonly home: Home,
    private readonly env: Environment,
    readonly manager: ServiceManager,
  ) {}

  /** Undefined on a machine with neither systemd nor launchd. */
  static find(env: Environment): Service | undefined {
    const home = locateHome(env);
    const isDefault = home.root === locateHome({ HOME: env.HOME }).root;
    const id = isDefault ? 'garyx' : `garyx-${hash('sha256', home.root).slice(0, 8)}`;
    if (findExecutable('launchctl', env.PATH)) {
      return new Service(home, env, launchd(id, env, logFiles(home.logs).service));
    }
    if (findExecutable('systemctl', env.PATH)) return new Service(home, env, systemd(id, env));
    return undefined;
  }

  static require(env: Environment): Service {
    const service = Service.find(env);
    if (service) return service;
    throw new GaryxError(
      'unavailable',
      'Neither systemctl nor launchctl is on PATH. Run `garyx gateway run` under the supervisor that this machine has.',
    );
  }

  get isInstalled(): boolean {
    return existsSync(this.manager.file);
  }

  /** Writes or rewrites the service, and gives the names of its variables and what may go wrong. */
  async install(extraNames: string[] = []) {
    const { home, manager } = this;
    const { spec, loaded, variables, leftOver } = planService(home, this.env, extraNames);
    await this.#refuseRival();
    mkdirSync(home.logs, { recursive: true, mode: 0o700 });
    saveVariables(home, variables);

    const wasInstalled = this.isInstalled;
    replaceFile(manager.file, manager.render(spec));
    try {
      await manager.register();
    } catch (error) {
      if (!wasInstalled) rmSync(manager.file);
      throw error;
    }
    const cautions = cautionsFor(home, loaded, serviceEnvironment(home, this.env));
    return { saved: Object.keys(variables), leftOver, cautions };
  }

  async uninstall(): Promise<void> {
    await this.stop();
    await this.manager.unregister();
  }

  /** Resolves with the gateway's address once it answers. */
  async start({ afresh = false } = {}): Promise<string> {
    this.#requireInstalled();
    // A running gateway lives on with its last good config, and a new one could not start.
    loadConfig(this.home, { ...this.env, ...savedVariables(this.home) });
    await this.#refuseRival();
    if (afresh) await this.manager.stop();
    await this.manager.start();
    return this.#untilUp();
  }

  async stop(): Promise<void> {
    this.#requireInstalled();
    await this.manager.stop();
  }

  async #untilUp(): Promise<string> {
    const startedAt = performance.now();
    let firstPid: number | undefined;
    while (performance.now() - startedAt < START_MS) {
      const gateway = await reachGateway(this.home);
      if (gateway) return gateway.url;
      const pid = await this.manager.pid();
      // launchd may take a moment to start it. Without a process after that, it has ended.
      if (firstPid ? pid !== firstPid : performance.now() - startedAt > SPAWN_MS && !pid) break;
      firstPid = pid;
      await sleep(POLL_MS);
    }
    throw new GaryxError(
      'unavailable',
      `The service was started, but the gateway did not come up. It will keep trying. Run \`garyx doctor\`, or read its output: ${this.manager.outputCommand}`,
    );
  }

  async #refuseRival(): Promise<void> {
    if (!runningGateway(this.home) || (await this.manager.pid())) return;
    const rival = await reachGateway(this.home);
    if (!rival) return;
    const message = `A gateway that is not the service is running at ${rival.url}. Stop it with Ctrl-C in its terminal, then try again.`;
    throw new GaryxError('conflict', message);
  }

  #requireInstalled(): void {
    if (this.isInstalled) return;
    throw new GaryxError(
      'not_found',
      `No service is installed for ${this.home.root}. \`garyx gateway install\` adds one. A gateway in a terminal stops with Ctrl-C.`,
    );
  }
}
