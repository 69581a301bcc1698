import type { LiveConfig } from '../config/live.ts';
import { describeProxies } from '../net/proxies.ts';
import { API_CHANNEL } from '../protocol/runs.ts';
import type { GatewayStatus } from '../protocol/status.ts';
import type { Agents } from './agents/agents.ts';
import type { Accounts } from './chat/accounts.ts';
import type { Cluster } from './journal/cluster.ts';
import type { Store } from './journal/store.ts';
import type { Pins } from './tools/pins.ts';
import type { Upstreams } from './tools/upstreams.ts';

export type StatusReader = () => Promise<GatewayStatus>;

interface Dependencies {
  version: string;
  store: Store;
  cluster: Cluster;
  config: LiveConfig;
  agents: Agents;
  accounts: Accounts;
  upstreams: Upstreams;
  pins: Pins;
}

export function statusReader(deps: Dependencies) {
  const { version, store, cluster, config, agents, accounts, upstreams, pins } = deps;
  const startedAt = performance.now();
  return async (): Promise<GatewayStatus> => ({
    version,
    uptime_seconds: Math.floor((performance.now() - startedAt) / 1000),
    threads: await store.threads.count(),
    default_agent: agents.defaultId(),
    providers: agents.status(),
    channels: [
      { name: API_CHANNEL, state: 'ready', last_error: null },
      ...(await accounts.list()).map(({ name, state, last_error }) => ({
        name,
        state,
        last_error,
      })),
    ],
    mcp_servers: upstreams.status(),
    changed_tools: await pins.count(),
    node_id: cluster.nodeId,
    nodes: cluster.nodeId ? await store.nodes.list() : [],
    proxy: describeProxies(config.env),
    config: config.status,
  });
}
