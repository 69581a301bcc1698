import type { LiveConfig } from '../config/live.ts';
import type { GatewayStatus } from '../protocol/status.ts';
import type { Agents } from './agents.ts';
import type { Store } from './store.ts';
import type { Upstreams } from './upstreams.ts';

export const API_CHANNEL = 'api';

export type StatusReader = () => Promise<GatewayStatus>;

interface Dependencies {
  version: string;
  store: Store;
  config: LiveConfig;
  agents: Agents;
  upstreams: Upstreams;
}

export function statusReader({ version, store, config, agents, upstreams }: Dependencies) {
  const startedAt = performance.now();
  return async (): Promise<GatewayStatus> =>
    config.redactor.json({
      version,
      uptime_seconds: Math.floor((performance.now() - startedAt) / 1000),
      threads: await store.threads.count(),
      default_agent: agents.defaultId(),
      providers: agents.status(),
      channels: [{ name: API_CHANNEL, state: 'ready', last_error: null }],
      mcp_servers: upstreams.status(),
      config: config.status,
    });
}
