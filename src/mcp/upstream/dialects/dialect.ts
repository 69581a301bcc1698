import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type JsonObject, objectOr } from '../../../base/json.ts';
import type { Caller, Description } from '../../service.ts';
import { META, type Notification } from '../../wire.ts';
import { ServerInfo } from '../catalogue/details.ts';
import type { Peer, RequestOptions } from '../peer.ts';

/** How to speak to a server of one era. */
export interface Dialect {
  /** The handshake. It fails if the server is not of this era. */
  open(): Promise<Description>;
  /** Resolves once the server is ready for its first call. */
  settle(): Promise<void>;
  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject>;
  /** Makes these the resources whose updates we hear of. */
  subscribe(uris: ReadonlySet<string>): Promise<void>;
  cancel(requestId: number, reason: string): void;
  /** The cheapest request that proves the server alive. */
  ping(timeoutMs: number): Promise<unknown>;
  /** Answers a request of the server. */
  answer(request: Notification, cause: Caller | undefined): Promise<unknown>;
}

export interface DialectOptions {
  peer: Peer;
  /** Null when threads share the connection, so that nothing on it may belong to one of them. */
  workspaceDir: string | null;
  clientInfo: { name: string; version: string };
  timeoutMs: number;
}

/** What a server itself has put in `_meta`, without what only its era asks for. */
export function ownMeta(meta: unknown): JsonObject | undefined {
  const { [META.serverInfo]: _info, [META.subscription]: _id, ...own } = objectOr(meta);
  return Object.keys(own).length > 0 ? own : undefined;
}

export function workspaceRoot(workspaceDir: string) {
  return { uri: pathToFileURL(workspaceDir).href, name: basename(workspaceDir) };
}

/** Keeps the capabilities that the broker can carry. Any list can change, if only by a reload. */
export function readDescription(handshake: JsonObject, serverInfo: unknown): Description {
  const offered = objectOr(handshake.capabilities);
  const { name, version } = objectOr(serverInfo);
  const listChanged = true;
  const subscribe = objectOr(offered.resources).subscribe === true;
  return {
    serverInfo: ServerInfo.parse({
      ...objectOr(serverInfo),
      name: String(name ?? 'unknown'),
      version: String(version ?? 'unknown'),
    }),
    capabilities: {
      tools: { listChanged },
      prompts: offered.prompts ? { listChanged } : undefined,
      resources: offered.resources ? { listChanged, subscribe } : undefined,
      completions: offered.completions ? {} : undefined,
      logging: offered.logging ? {} : undefined,
    },
    instructions: typeof handshake.instructions === 'string' ? handshake.instructions : undefined,
  };
}
