import type { McpServerConfig } from '../../config/schema.ts';

/** For whom a request is made. A grant is one; work for a thread between its runs has no run. */
export interface Place {
  threadId: string;
  workspaceDir: string;
  runId?: string;
  /** Aborts when the run ends. */
  signal?: AbortSignal;
}

/** The key of the connection that belongs to no thread. */
export const COMMON = 'common';

/** Places with the same key share a connection. */
export function connectionKey(config: McpServerConfig | undefined, place: Place): string {
  if (config?.scope === 'shared') return COMMON;
  return (config?.scope === 'run' && place.runId) || place.threadId;
}
