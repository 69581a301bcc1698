// The console's built files. They hold no data, so they need no token.
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { FastifyReply } from 'fastify';
import { systemCodeOf } from '../base/errors.ts';
import { builtFile } from '../package.ts';
import { GaryxError } from '../protocol/errors.ts';
import type { Api } from './api.ts';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses to parse any string as HTML or script.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const SECURITY_HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'x-frame-options': 'DENY',
};

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const ASSET_NAME = /^[\w-]+\.(js|css|svg)$/;

export function consoleRoutes(app: Api): void {
  const open = { exposeHeadRoute: true, schema: { hide: true, security: [] } };

  app.get('/', open, (_request, reply) => sendFile(reply, 'index.html', 'no-cache'));

  // An asset's name holds a hash of its content, so it never changes.
  app.get<{ Params: { name: string } }>('/assets/:name', open, ({ params: { name } }, reply) => {
    if (!ASSET_NAME.test(name)) throw missing(name);
    return sendFile(reply, `assets/${name}`, 'max-age=31536000, immutable');
  });
}

async function sendFile(reply: FastifyReply, path: string, caching: string) {
  const content = await readFile(builtFile(`console/${path}`)).catch((error: unknown) => {
    throw systemCodeOf(error) === 'ENOENT' ? missing(path) : error;
  });
  const headers = { 'content-type': MEDIA_TYPES[extname(path)], 'cache-control': caching };
  return reply.headers({ ...SECURITY_HEADERS, ...headers }).send(content);
}

function missing(path: string): GaryxError {
  const message = `The console has no file "${path}". Reload the page, or run \`npm run build\`.`;
  return new GaryxError('not_found', message);
}
