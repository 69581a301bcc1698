// Loaded at the first request for the description, so that no start pays for its libraries.
import swagger from '@fastify/swagger';
import { jsonSchemaTransform, jsonSchemaTransformObject } from '@fastify/type-provider-zod';
import Fastify, { type RouteOptions } from 'fastify';
import { ErrorReply } from '../protocol/common.ts';
import { schemaController } from './json.ts';

/** The plug-in describes the routes that are added after it, so they go to an app that never listens. */
export async function describeApi(routes: readonly RouteOptions[], version: string) {
  const app = Fastify({ exposeHeadRoutes: false, schemaController: schemaController(String) });
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Garyx', version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  for (const { method, url, handler, schema: { response, ...schema } = {} } of routes) {
    const replies = response ? { response: { ...response, default: ErrorReply } } : {};
    app.route({ method, url, handler, schema: { ...schema, ...replies } });
  }
  await app.ready();
  return app.swagger();
}
