import type { IncomingHttpHeaders, Server } from 'node:http';
import type { ZodTypeProvider } from '@fastify/type-provider-zod';
import websocket from '@fastify/websocket';
import Fastify, {
  type FastifyReply,
  type FastifyRequest,
  type FastifyServerFactory,
  type RouteOptions,
} from 'fastify';
import { stringifyJson } from '../base/raw-json.ts';
import { ERROR_STATUS, GaryxError } from '../protocol/errors.ts';
import { MAX_BODY_BYTES } from '../protocol/limits.ts';
import { Health } from '../protocol/status.ts';
import type { Api, Routes, Services } from './api.ts';
import { authenticate } from './auth.ts';
import { limitUnreadReplies, readBodies } from './bodies.ts';
import { consoleRoutes } from './console.ts';
import { problemOf, publicError } from './errors.ts';
import { schemaController } from './json.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { automationRoutes } from './routes/automations.ts';
import { changeRoutes } from './routes/changes.ts';
import { channelRoutes } from './routes/channels.ts';
import { eventRoutes } from './routes/events.ts';
import { fileRoutes } from './routes/files.ts';
import { followupRoutes } from './routes/followups.ts';
import { gatewayRoutes } from './routes/gateway.ts';
import { hookRoutes } from './routes/hooks.ts';
import { mcpConnectionRoutes } from './routes/mcp-connections.ts';
import { mcpServerRoutes } from './routes/mcp-servers.ts';
import { metricsRoutes } from './routes/metrics.ts';
import { nodeRoutes } from './routes/nodes.ts';
import { runRoutes } from './routes/runs.ts';
import { socketRoutes } from './routes/socket.ts';
import { threadRoutes } from './routes/threads.ts';
import { tokenRoutes } from './routes/tokens.ts';
import type { Streams } from './streams.ts';

const ROUTES: Routes[] = [
  gatewayRoutes,
  threadRoutes,
  runRoutes,
  eventRoutes,
  fileRoutes,
  changeRoutes,
  followupRoutes,
  approvalRoutes,
  automationRoutes,
  channelRoutes,
  mcpServerRoutes,
  mcpConnectionRoutes,
  tokenRoutes,
  nodeRoutes,
  metricsRoutes,
  socketRoutes,
];

interface AppOptions {
  services: Services;
  ready: Promise<void>;
  streams: Streams;
  version: string;
  serverFactory: FastifyServerFactory<Server>;
  checkSource(headers: IncomingHttpHeaders): GaryxError | undefined;
}

/** The API for people. Everything but `/health` and the console's files needs a credential. */
export async function buildApp(options: AppOptions): Promise<Api> {
  const { services, streams, version, serverFactory, checkSource } = options;
  const onError = (error: unknown, request: FastifyRequest, reply: FastifyReply) =>
    replyWithError(error, request, reply, services);
  const app = Fastify({
    serverFactory,
    frameworkErrors: onError,
    exposeHeadRoutes: false,
    return503OnClosing: false,
    schemaController: schemaController((reply) =>
      stringifyJson(services.config.redactor.record(reply)),
    ),
  }).withTypeProvider<ZodTypeProvider>();

  app.setErrorHandler(onError);
  app.setNotFoundHandler(({ method, url }) => {
    throw new GaryxError('not_found', `There is no route ${method} ${url}. See /api/openapi.json.`);
  });
  readBodies(app, services.allowance);
  limitUnreadReplies(app);
  serveDescription(app, version);
  await app.register(websocket, {
    options: { maxPayload: MAX_BODY_BYTES },
    // The default cuts the connection, which resets a client before it reads the close code.
    errorHandler: (_error, socket) => socket.close(),
  });

  app.addHook('onRequest', async (request) => {
    const { headers, routeOptions } = request;
    const refusal = checkSource(
      routeOptions.config.takesAnyHost ? { ...headers, host: 'localhost' } : headers,
    );
    if (refusal) throw refusal;
    await options.ready;
    await authenticate(request, services.tokens);
  });

  consoleRoutes(app);
  app.get(
    '/health',
    {
      exposeHeadRoute: true,
      schema: { summary: 'Check that the gateway is up', security: [], response: { 200: Health } },
    },
    () => ({ status: 'ok' }) as const,
  );
  await app.register(async (hooks: Api) => hookRoutes(hooks, services, streams));
  await app.register(
    async (api: Api) => {
      for (const addRoutes of ROUTES) addRoutes(api, services, streams);
    },
    { prefix: '/api' },
  );
  await app.ready();
  return app;
}

function serveDescription(app: Api, version: string): void {
  const routes: RouteOptions[] = [];
  app.addHook('onRoute', (route) => void routes.push({ ...route }));
  let description: Promise<object> | undefined;
  app.get('/api/openapi.json', { schema: { summary: 'Get this description' } }, () => {
    description ??= import('./openapi.ts').then(({ describeApi }) => describeApi(routes, version));
    return description;
  });
}

function replyWithError(
  cause: unknown,
  request: FastifyRequest,
  reply: FastifyReply,
  { config, log }: Services,
): void {
  const error = publicError(cause, log);
  // A refused upgrade's connection is closed. Closing any other on a client that is still sending
  // would reset it before it reads the reason.
  if ('upgrade' in request.raw && request.raw.upgrade) reply.header('connection', 'close');
  else reply.removeHeader('connection');
  void reply
    .code(ERROR_STATUS[error.code])
    .send(config.redactor.record({ error: problemOf(error) }));
}
