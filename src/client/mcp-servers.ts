import type {
  AcceptedTools,
  AcceptTools,
  ChangedToolList,
  ChangedToolQuery,
} from '../protocol/changed-tools.ts';
import type {
  BeginLogin,
  BegunLogin,
  FinishLogin,
  McpServerDetails,
  McpServerList,
} from '../protocol/mcp-servers.ts';
import { route, type Transport } from './transport.ts';

export class McpServers {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Starts nothing, so a server that was never used has no tool count. */
  list(): Promise<McpServerList> {
    return this.#transport.json('GET', '/mcp-servers');
  }

  /** Connects to the server. If that fails, the reply says why. */
  check(name: string): Promise<McpServerDetails> {
    return this.#transport.json('POST', route`/mcp-servers/${name}/check`);
  }

  changedTools(query: Partial<ChangedToolQuery> = {}): Promise<ChangedToolList> {
    return this.#transport.json('GET', '/changed-tools', { query });
  }

  /** All or none: if one of them has changed again since, it is a `conflict`. */
  accept(name: string, body: AcceptTools): Promise<AcceptedTools> {
    return this.#transport.json('POST', route`/mcp-servers/${name}/accept`, { body });
  }

  beginLogin(name: string, body: BeginLogin): Promise<BegunLogin> {
    return this.#transport.json('POST', route`/mcp-servers/${name}/login`, { body });
  }

  finishLogin(name: string, body: FinishLogin): Promise<McpServerDetails> {
    return this.#transport.json('POST', route`/mcp-servers/${name}/login/finish`, { body });
  }

  logout(name: string): Promise<McpServerDetails> {
    return this.#transport.json('DELETE', route`/mcp-servers/${name}/login`);
  }
}
