import type { McpServerConfig } from '../../config/schema.ts';

/** For whom a request is made. A grant is one; work for a thread between its runs has no run. */
export interface Requester {
  threadId: string;
  workspaceDir: string;
  runId?: string;
  /** Aborts when the run ends. */
  signal?: AbortSignal;
}

/** The key of the connection that belongs to no thread. */
export const COMMON = 'common';

/** Requesters with the same key share a connection. */
export function connectionKey(config: McpServerConfig | undefined, requester: Requester): string {
  if (config?.scope === 'shared') return COMMON;
  return (config?.scope === 'run' && requester.runId) || requester.threadId;
}
