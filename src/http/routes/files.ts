import * as z from 'zod';
import type { Routes } from '../api.ts';
import { ThreadPath } from './params.ts';

/** An agent wrote the file, and the console's origin holds a token, so no browser may run it. */
const INERT = {
  'content-type': 'application/octet-stream',
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox",
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

export const fileRoutes: Routes = (api, { threads, replyFiles }) => {
  api.get(
    '/threads/:thread_id/files/:file_id',
    {
      schema: {
        summary: "Download a message's attachment, or the file of a `file` event",
        params: ThreadPath.extend({ file_id: z.string() }),
      },
    },
    async ({ params }, reply) => {
      await threads.get(params.thread_id);
      const { name, content } = await replyFiles.read(params.thread_id, params.file_id);
      return reply.headers({ ...INERT, 'content-disposition': dispositionOf(name) }).send(content);
    },
  );
};

function dispositionOf(name: string): string {
  const ascii = name.replace(/[^\w.-]/g, '_');
  return `attachment; filename="${ascii}"; filename*=UTF-8''${encodeURIComponent(name)}`;
}
