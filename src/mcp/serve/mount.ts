import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  createMcpHandler,
  isInitializeRequest,
  type McpHttpHandler,
} from '@modelcontextprotocol/server';
import { messageOf } from '../../base/errors.ts';
import { isObject, objectOr } from '../../base/json.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import { parseMessage } from '../envelope.ts';
import type { Service } from '../service.ts';
import { CODE, type Notification, RpcError } from '../wire.ts';
import { LegacySession } from './legacy-session.ts';
import { ModernClient } from './modern-client.ts';
import { HttpReply, sendJson } from './reply.ts';
import { createSdkServer, serveWithSdk } from './sdk-server.ts';
import { answerToolCall, recognizeToolCall } from './short-path.ts';

const SESSION_HEADER = 'mcp-session-id';
/** Past this, the oldest session with nothing open makes way. */
const MAX_SESSIONS = 256;

/** One service at one URL, for clients of both eras, for the length of a run. */
export class Mount {
  readonly #modern: ModernClient;
  readonly #sessions = new Map<string, LegacySession>();
  /** For legacy requests that name no session, such as those made by hand. */
  readonly #sessionless: LegacySession;
  readonly #sdk: McpHttpHandler;

  constructor(
    private readonly service: Service,
    private readonly redactor: Redactor,
  ) {
    this.#modern = new ModernClient(service);
    this.#sessionless = new LegacySession(service);
    this.#sdk = createMcpHandler(async ({ era, requestInfo }) => {
      const header = (name: string) => requestInfo?.headers.get(name) ?? '';
      const session = this.#sessions.get(header(SESSION_HEADER)) ?? this.#sessionless;
      return createSdkServer(await service.describe(), era === 'modern' ? this.#modern : session, {
        modernMethod: era === 'modern' ? header('mcp-method') : null,
        explain: this.explain,
      });
    });
  }

  async serve(request: IncomingMessage, text: string, response: ServerResponse): Promise<void> {
    const body = parseMessage(text);
    const sessionId = request.headers[SESSION_HEADER]?.toString();
    const session = sessionId === undefined ? this.#sessionless : this.#sessions.get(sessionId);
    if (!session && objectOr(body).method !== 'initialize') {
      return refuse(response, 404, CODE.refused, 'The MCP session has ended. Initialize again.');
    }

    if (request.method !== 'POST') return this.#serveSession(request, sessionId, response);
    if (body === undefined) return refuse(response, 400, CODE.parseError, 'The body is not JSON.');

    const call = recognizeToolCall(request.headers, body);
    if (call && session) {
      const client = call.era === 'modern' ? this.#modern : session;
      return answerToolCall(call, client, new HttpReply(response), this);
    }

    if (isInitializeRequest(body)) this.#openSession(body.params.capabilities, response);
    for (const message of [body].flat().filter(isObject)) session?.receive(message);
    this.#subscribeWhileListening(body, response);
    await serveWithSdk(this.#sdk, request, body, response);
  }

  close(): void {
    for (const client of [this.#modern, this.#sessionless, ...this.#sessions.values()]) {
      client.close();
    }
    void this.#sdk.close();
  }

  get serverInfo() {
    return this.service.serverInfo;
  }

  /** What a client is told of a failure. */
  readonly explain = (error: unknown): RpcError => {
    if (!(error instanceof RpcError)) {
      return new RpcError(CODE.internal, this.redactor.text(messageOf(error)));
    }
    const isRetired = error.code === CODE.legacyResourceNotFound;
    return isRetired ? new RpcError(CODE.invalidParams, error.message, error.data) : error;
  };

  #openSession(capabilities: unknown, response: ServerResponse): void {
    if (this.#sessions.size >= MAX_SESSIONS) {
      const [idle] = [...this.#sessions].find(([, session]) => !session.busy) ?? [];
      const [oldest = ''] = this.#sessions.keys();
      this.#endSession(idle ?? oldest);
    }
    const id = randomUUID();
    this.#sessions.set(id, new LegacySession(this.service, objectOr(capabilities)));
    response.setHeader(SESSION_HEADER, id);
  }

  #endSession(id: string): void {
    this.#sessions.get(id)?.close();
    this.#sessions.delete(id);
  }

  #serveSession({ method }: IncomingMessage, id: string | undefined, response: ServerResponse) {
    if (id !== undefined && method === 'GET') {
      this.#sessions.get(id)?.listen(new HttpReply(response));
    } else if (id !== undefined && method === 'DELETE') {
      this.#endSession(id);
      response.end();
    } else {
      response.setHeader('allow', 'POST');
      refuse(response, 405, CODE.refused, 'Without a session, only POST is allowed.');
    }
  }

  /** The SDK serves a modern client's stream, but the service has to know what it is for. */
  #subscribeWhileListening(body: unknown, response: ServerResponse): void {
    const { method, params } = objectOr(body);
    const uris = objectOr(objectOr(params).notifications).resourceSubscriptions;
    if (method !== 'subscriptions/listen' || !Array.isArray(uris)) return;

    const closed = new Promise((resolve) => response.once('close', resolve));
    for (const uri of uris) {
      this.service.subscribe(String(uri)).then(
        (unsubscribe) => closed.then(unsubscribe),
        // This era has no way to refuse one subscription: it just stays silent.
        () => {},
      );
    }
  }

  /** Passes on a notification of the service that belongs to no request. */
  announce(notification: Notification): void {
    for (const session of this.#sessions.values()) session.announce(notification);

    const { notify } = this.#sdk;
    const { method, params } = notification;
    if (method === 'notifications/tools/list_changed') notify.toolsChanged();
    if (method === 'notifications/prompts/list_changed') notify.promptsChanged();
    if (method === 'notifications/resources/list_changed') notify.resourcesChanged();
    if (method === 'notifications/resources/updated') notify.resourceUpdated(String(params?.uri));
  }
}

function refuse(response: ServerResponse, status: number, code: number, message: string): void {
  sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code, message } });
}
