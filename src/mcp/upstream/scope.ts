import type { McpServerConfig } from '../../config/schema/servers.ts';

/** The one for whom a request is made: a run's grant, or a thread between its runs. */
export interface Requester {
  threadId: string;
  workspaceDir: string;
  runId?: string;
  /** Aborts when the run ends. */
  signal?: AbortSignal;
  client?: { isApart: boolean };
}

/** The key of the connection that belongs to no thread. */
export const COMMON = 'common';

/** Requesters with the same key share a connection. */
export function connectionKey(config: McpServerConfig | undefined, requester: Requester): string {
  if (config?.scope === 'shared') return COMMON;
  // Two windows of an editor share a thread for their record, and nothing else.
  const isOwn = config?.scope === 'run' || requester.client?.isApart;
  return (isOwn && requester.runId) || requester.threadId;
}
