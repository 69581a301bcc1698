// A door is a sandbox's one way out: to its thread's tools and history, its model, and a proxy.
import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';
import type { LiveConfig } from '../../config/live.ts';
import { type Door, type DoorRequest, doorUrl } from '../../core/agents/sandbox.ts';
import { Network } from '../../net/network.ts';
import { Entrance } from './entrance.ts';
import { addressOf, Gate, type GateDependencies, type ThreadDependencies } from './gate.ts';
import { History, type HistoryDependencies } from './history.ts';
import { PLACEHOLDER } from './logins/login.ts';
import { type LoginDependencies, Logins } from './logins/logins.ts';
import { MODEL_PATH, ModelRoute } from './model.ts';
import { HostProxy } from './proxy.ts';

export interface DoorDependencies extends GateDependencies, LoginDependencies {
  config: LiveConfig;
  /** Only in the gateway's own process can a door lead to a thread. */
  gateway?: ThreadDependencies & HistoryDependencies & { serveMcp: RequestListener };
}

export class Doors {
  readonly #connections = new Set<Socket>();
  readonly #logins: Logins;

  constructor(private readonly deps: DoorDependencies) {
    this.#logins = new Logins(deps);
  }

  /** Rejects with a `RunFailure` if the CLI has no login that works in a sandbox. */
  async open({ cli, ...request }: DoorRequest): Promise<Door> {
    const { config, gateway, log, gatewayUrl } = this.deps;
    const { threadId } = request;
    const thread = threadId && gateway ? { ...gateway, id: threadId } : undefined;
    const url = doorUrl(gatewayUrl());
    const login = cli && (await this.#logins.lend(cli, url + MODEL_PATH));
    const outside = login?.outside ?? cli?.env ?? config.env;
    const network = new Network(outside);
    const modelHosts = login?.reaches?.map(addressOf) ?? [];
    const gate = new Gate({ ...request, thread, outside, modelHosts }, this.deps);
    const entrance = new Entrance({
      proxy: new HostProxy(gate, network, outside),
      model: login?.service && new ModelRoute(login.service, login.key, network),
      thread: thread && { ...thread, history: new History(thread.id, thread) },
      everyones: this.#connections,
      log,
    });

    return {
      url,
      forwards: gate.loopbackAddresses(),
      env: {
        ...login?.env,
        ...proxyVariables(url),
        ...(threadId && { GARYX_URL: url, GARYX_TOKEN: PLACEHOLDER }),
      },
      withheld: login?.withheld ?? [],
      files: login?.files ?? {},
      serve: (listener, forward) => entrance.serve(listener, forward),
      isCurrent: () => login?.isCurrent() ?? true,
      close() {
        entrance.close();
        network.close();
      },
    };
  }
}

/** Loopback is the sandbox's own, so the servers that a program starts there are reached directly. */
function proxyVariables(url: string): Record<string, string> {
  const lower = {
    http_proxy: url,
    https_proxy: url,
    all_proxy: url,
    no_proxy: 'localhost,127.0.0.1,::1',
  };
  const upper = Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...lower, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: '1' };
}
