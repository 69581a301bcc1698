import type {
  AnswerApproval,
  Approval,
  ApprovalList,
  ApprovalQuery,
  Decision,
} from '../protocol/approvals.ts';
import type { Restored, RunChanges, UndoRun } from '../protocol/changes.ts';
import type { CommandList } from '../protocol/commands.ts';
import type { PageQuery } from '../protocol/common.ts';
import type { Followup, FollowupList, FollowupQuery } from '../protocol/followups.ts';
import { parseRecord } from '../protocol/json/records.ts';
import type { News } from '../protocol/news.ts';
import type { TeamNode, UpdateNode } from '../protocol/nodes.ts';
import { pagesOf } from '../protocol/pages.ts';
import type { Run, RunOverview, RunOverviewQuery } from '../protocol/runs.ts';
import type { SearchQuery, SearchResults } from '../protocol/search.ts';
import type { ConfigStatus, GatewayStatus } from '../protocol/status.ts';
import type { CreateToken, NewToken, SignInLink, Token, TokenList } from '../protocol/tokens.ts';
import type { ToolCallList, ToolCallQuery } from '../protocol/tool-calls.ts';
import type { UsageQuery, UsageReport } from '../protocol/usage.ts';
import { Automations } from './automations.ts';
import { Channels } from './channels.ts';
import { readStream, type StreamOptions } from './follow.ts';
import { McpServers } from './mcp-servers.ts';
import { Threads } from './threads.ts';
import { type Fetch, route, Transport } from './transport.ts';

export type { AnswerApproval, Approval, Decision, Question } from '../protocol/approvals.ts';
export type {
  Activity,
  Automation,
  CreateAutomation,
  Schedule,
  UpdateAutomation,
} from '../protocol/automations.ts';
export type { ChangedTool } from '../protocol/changed-tools.ts';
export type { ChangedFile, Changes, Restored, RunChanges } from '../protocol/changes.ts';
export type {
  Binding,
  ChannelAccount,
  Delivery,
  Pairing,
  SendToChat,
} from '../protocol/channels.ts';
export type { Command, CommandReply } from '../protocol/commands.ts';
export type { Problem } from '../protocol/common.ts';
export type { LiveEvent, TextDelta, ThreadEvent } from '../protocol/events.ts';
export type { Followup } from '../protocol/followups.ts';
export type { McpServerDetails, McpServerStatus } from '../protocol/mcp-servers.ts';
export type { TeamNode } from '../protocol/nodes.ts';
export type { Offer } from '../protocol/offers.ts';
export type {
  Attachment,
  ListedRun,
  ReplyFile,
  Run,
  SendMessage,
  Upload,
  Usage,
} from '../protocol/runs.ts';
export type { SearchMatch } from '../protocol/search.ts';
export type { ConfigStatus, GatewayStatus } from '../protocol/status.ts';
export type { CreateThread, Thread, UpdateThread } from '../protocol/threads.ts';
export type { Token } from '../protocol/tokens.ts';
export type { ToolCall } from '../protocol/tool-calls.ts';
export type { UsageReport } from '../protocol/usage.ts';
export { GaryxClientError } from './error.ts';

/** Node's fetch gives up on a reply after 300 s, and proxies sooner, so long waits go in slices. */
const WAIT_SLICE_SECONDS = 50;

interface ClientOptions {
  url: string;
  token: string;
  /**
   * Gives a call's `arguments` as an object whose `text` is their JSON as it was written. Set it to
   * show them to a person, since parsing rounds a number of more than 15 digits.
   */
  exactArguments?: boolean;
  /** Takes the place of the global one. */
  fetch?: Fetch;
}

/** The gateway's HTTP API, for Node and browsers. Bodies, queries and replies are the wire's own. */
export class GaryxClient {
  readonly #transport: Transport;
  readonly threads: Threads;
  readonly automations: Automations;
  readonly mcpServers: McpServers;
  readonly channels: Channels;

  constructor({ url, token, exactArguments = false, fetch }: ClientOptions) {
    this.#transport = new Transport(url, token, exactArguments ? parseRecord : JSON.parse, fetch);
    this.threads = new Threads(this.#transport);
    this.automations = new Automations(this.#transport);
    this.mcpServers = new McpServers(this.#transport);
    this.channels = new Channels(this.#transport);
  }

  status(): Promise<GatewayStatus> {
    return this.#transport.json('GET', '/status');
  }

  reloadConfig(): Promise<ConfigStatus> {
    return this.#transport.json('POST', '/config/reload');
  }

  usage(query?: Partial<UsageQuery>): Promise<UsageReport> {
    return this.#transport.json('GET', '/usage', { query });
  }

  search(query: Pick<SearchQuery, 'q' | 'files'> & Partial<PageQuery>): Promise<SearchResults> {
    return this.#transport.json('GET', '/search', { query });
  }

  /** What changes in any thread, from now on. It throws when the connection ends or is aborted. */
  news(options: StreamOptions = {}): AsyncGenerator<News, never> {
    return readStream(this.#transport, '/news', options);
  }

  readonly nodes = {
    update: (id: string, body: UpdateNode): Promise<TeamNode> =>
      this.#transport.json('PATCH', route`/nodes/${id}`, { body }),
    remove: (id: string): Promise<TeamNode> => this.#transport.json('DELETE', route`/nodes/${id}`),
  };

  readonly tokens = {
    create: (body: CreateToken): Promise<NewToken> =>
      this.#transport.json('POST', '/tokens', { body }),
    list: (query?: Partial<PageQuery>): Promise<TokenList> =>
      this.#transport.json('GET', '/tokens', { query }),
    revoke: (id: string): Promise<Token> => this.#transport.json('DELETE', route`/tokens/${id}`),
  };

  readonly sessions = {
    link: (): Promise<SignInLink> => this.#transport.json('POST', '/sign-in-links'),
    /** The client's token may be a link's code, which this spends. */
    open: (): Promise<NewToken> => this.#transport.json('POST', '/sessions'),
    close: (): Promise<Token> => this.#transport.json('DELETE', '/sessions/current'),
  };

  readonly commands = {
    list: (): Promise<CommandList> => this.#transport.json('GET', '/commands'),
  };

  readonly approvals = {
    list: (query?: Partial<ApprovalQuery>): Promise<ApprovalList> =>
      this.#transport.json('GET', '/approvals', { query }),
    get: (id: string): Promise<Approval> => this.#transport.json('GET', route`/approvals/${id}`),
    answer: (id: string, answer: Decision | AnswerApproval): Promise<Approval> => {
      const body = typeof answer === 'string' ? { decision: answer } : answer;
      return this.#transport.json('POST', route`/approvals/${id}`, { body });
    },
    /** Takes an `allow_for_thread` back. Those in force have the status `allowed_for_thread`. */
    revoke: (id: string): Promise<Approval> =>
      this.#transport.json('POST', route`/approvals/${id}/revoke`),
  };

  readonly runs = {
    /** Those of every thread, newest first. */
    list: (query?: Partial<RunOverviewQuery>): Promise<RunOverview> =>
      this.#transport.json('GET', '/runs', { query }),
    /** What it changed in its workspace, or has changed so far. */
    changes: (id: string): Promise<RunChanges> =>
      this.#transport.json('GET', route`/runs/${id}/changes`),
    /** If later edits conflict, it rejects with the code `conflict`, and nothing is changed. */
    undo: (id: string, body: UndoRun = {}): Promise<Restored> =>
      this.#transport.json('POST', route`/runs/${id}/undo`, { body }),
    redo: (id: string): Promise<Restored> => this.#transport.json('POST', route`/runs/${id}/redo`),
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
  pages<Page extends { next_cursor: string | null }>(
    list: (cursor: string | undefined) => Promise<Page>,
  ): AsyncGenerator<Page, void> {
    return pagesOf(list);
  }
}
