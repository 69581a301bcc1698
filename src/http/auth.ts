import type { FastifyRequest } from 'fastify';
import type { Caller, Tokens } from '../core/tokens/tokens.ts';
import { GaryxError } from '../protocol/errors.ts';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller;
  }
  interface FastifyContextConfig {
    /** A sign-in link's code opens no other route. */
    takesSignInCode?: boolean;
  }
}

export function bearerOf({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

/** A route is open only if its description says that it needs no token. */
export async function authenticate(request: FastifyRequest, tokens: Tokens): Promise<void> {
  const { schema, config } = request.routeOptions;
  if (schema?.security?.length === 0) return;

  const given = bearerOf(request);
  const caller = given ? await tokens.identify(given) : undefined;
  if (caller && (caller.kind !== 'link' || config.takesSignInCode)) {
    request.caller = caller;
    return;
  }
  throw new GaryxError(
    'unauthorized',
    given && config.takesSignInCode
      ? 'This sign-in link has been used or has expired. `garyx console` prints a new one.'
      : `The token is ${given ? 'wrong' : 'missing'}. Send "Authorization: Bearer <token>"; ` +
          '`garyx gateway token` prints the admin token.',
  );
}
