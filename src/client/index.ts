import type { Followup, FollowupList, FollowupQuery } from '../protocol/followups.ts';
import type { Run } from '../protocol/runs.ts';
import type { ConfigStatus, GatewayStatus } from '../protocol/status.ts';
import type { ToolCallList, ToolCallQuery } from '../protocol/tool-calls.ts';
import { McpServers } from './mcp-servers.ts';
import { Threads } from './threads.ts';
import { route, Transport } from './transport.ts';

export type { Problem } from '../protocol/common.ts';
export type { LiveEvent, TextDelta, ThreadEvent } from '../protocol/events.ts';
export type { Followup } from '../protocol/followups.ts';
export type { McpServerDetails, McpServerStatus } from '../protocol/mcp-servers.ts';
export type { Attachment, Run, SendMessage, Upload, Usage } from '../protocol/runs.ts';
export type { ConfigStatus, GatewayStatus } from '../protocol/status.ts';
export type { CreateThread, Thread, UpdateThread } from '../protocol/threads.ts';
export type { ToolCall } from '../protocol/tool-calls.ts';
export { GaryxClientError } from './error.ts';

/** Node's fetch gives up on a reply after 300 s, and proxies sooner, so long waits go in slices. */
const WAIT_SLICE_SECONDS = 50;

/** The gateway's HTTP API, for Node and browsers. Bodies, queries and replies are the wire's own. */
export class GaryxClient {
  readonly #transport: Transport;
  readonly threads: Threads;
  readonly mcpServers: McpServers;

  constructor({ url, token }: { url: string; token: string }) {
    this.#transport = new Transport(url, token);
    this.threads = new Threads(this.#transport);
    this.mcpServers = new McpServers(this.#transport);
  }

  status(): Promise<GatewayStatus> {
    return this.#transport.json('GET', '/status');
  }

  reloadConfig(): Promise<ConfigStatus> {
    return this.#transport.json('POST', '/config/reload');
  }

  readonly runs = {
    /** With `wait`, resolves when the run ends or after that many seconds. `Infinity` will do. */
    get: async (
      id: string,
      options: { wait?: number; signal?: AbortSignal } = {},
    ): Promise<Run> => {
      for (let left = options.wait ?? 0; ; left -= WAIT_SLICE_SECONDS) {
        const query = { wait: Math.min(left, WAIT_SLICE_SECONDS) };
        const request = { query, signal: options.signal };
        const run = await this.#transport.json<Run>('GET', route`/runs/${id}`, request);
        if (run.ended_at !== null || left <= WAIT_SLICE_SECONDS) return run;
      }
    },
  };

  readonly toolCalls = {
    list: (query?: Partial<ToolCallQuery>): Promise<ToolCallList> =>
      this.#transport.json('GET', '/tool-calls', { query }),
  };

  readonly followups = {
    list: (query?: Partial<FollowupQuery>): Promise<FollowupList> =>
      this.#transport.json('GET', '/followups', { query }),
    cancel: (id: string): Promise<Followup> =>
      this.#transport.json('DELETE', route`/followups/${id}`),
  };

  /** Each page of any list: `client.pages((cursor) => client.threads.list({ cursor }))`. */
  async *pages<Page extends { next_cursor: string | null }>(
    list: (cursor: string | undefined) => Promise<Page>,
  ): AsyncGenerator<Page, void> {
    let cursor: string | undefined;
    do {
      const page = await list(cursor);
      yield page;
      cursor = page.next_cursor ?? undefined;
    } while (cursor !== undefined);
  }
}
