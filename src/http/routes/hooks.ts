import * as z from 'zod';
import { MiB } from '../../base/bytes.ts';
import { WebhookReceipt } from '../../protocol/automations.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Routes } from '../api.ts';
import { bearerOf } from '../auth.ts';
import { readBodies } from '../bodies.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** A tunnel can reach this route under its public name, which no other route accepts. */
    takesAnyHost?: boolean;
  }
}

const MAX_PAYLOAD_BYTES = MiB;
const Key = z.string().min(1).max(200).optional();
const HookHeaders = z.looseObject({
  'x-hub-signature-256': z.string().optional(),
  'x-github-event': z.string().optional(),
  'x-github-delivery': Key,
  'idempotency-key': Key,
});

export const hookRoutes: Routes = (api, { webhooks, allowance }) => {
  // A signature covers the bytes as they were sent.
  readBodies(api, allowance, (bytes) => bytes);

  api.post(
    '/hooks/:automation_id',
    {
      bodyLimit: MAX_PAYLOAD_BYTES,
      config: { takesAnyHost: true },
      schema: {
        summary: "Start an automation, with its webhook's secret as a bearer token or a signature",
        security: [],
        params: z.object({ automation_id: z.string() }),
        headers: HookHeaders,
        response: { 202: WebhookReceipt },
      },
      async onRequest(request) {
        if (bearerOf(request) || request.headers['x-hub-signature-256']) return;
        throw new GaryxError(
          'unauthorized',
          'Send the secret as "Authorization: Bearer <secret>", or sign with X-Hub-Signature-256.',
        );
      },
    },
    async (request, reply) => {
      const { params, headers, body } = request;
      const bytes = Buffer.isBuffer(body) ? body : Buffer.alloc(0);
      const receipt = await webhooks.receive(params.automation_id, {
        bearer: bearerOf(request),
        signature: headers['x-hub-signature-256'],
        bytes,
        text: withoutForm(bytes.toString()),
        key: headers['idempotency-key'] ?? headers['x-github-delivery'],
        event: headers['x-github-event'],
      });
      return reply.code(202).send(receipt);
    },
  );
};

/** By default GitHub wraps its JSON in a form. The declared type says little: `curl -d` claims it too. */
function withoutForm(body: string): string {
  return body.startsWith('payload=') ? (new URLSearchParams(body).get('payload') ?? '') : body;
}
