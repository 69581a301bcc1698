import * as z from 'zod';
import type { Caller } from '../../core/tokens/tokens.ts';
import { PageQuery } from '../../protocol/common.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { CreateToken, NewToken, SignInLink, Token, TokenList } from '../../protocol/tokens.ts';
import type { Routes } from '../api.ts';

export const tokenRoutes: Routes = (api, { tokens, store }) => {
  api.post(
    '/tokens',
    {
      schema: {
        summary: "Make a team member's token",
        body: CreateToken,
        response: { 201: NewToken },
      },
    },
    async ({ caller, body }, reply) => {
      requireAdmin(caller);
      return reply.code(201).send(await tokens.addMember(body.name));
    },
  );

  api.get(
    '/tokens',
    {
      schema: {
        summary: "List members' tokens and browsers' sessions",
        querystring: PageQuery,
        response: { 200: TokenList },
      },
    },
    ({ caller, query }) => {
      requireAdmin(caller);
      return store.tokens.list(query);
    },
  );

  api.delete(
    '/tokens/:token_id',
    {
      schema: {
        summary: 'Revoke a token, and close the streams that were opened with it',
        params: z.object({ token_id: z.string() }),
        response: { 200: Token },
      },
    },
    ({ caller, params }) => {
      requireAdmin(caller);
      return tokens.revoke(params.token_id);
    },
  );

  api.post(
    '/sign-in-links',
    { schema: { summary: 'Make a single-use link to the console', response: { 201: SignInLink } } },
    async ({ caller, headers }, reply) => {
      const origin = headers.origin ?? `http://${headers.host}`;
      return reply.code(201).send(await tokens.signInLink(caller, origin));
    },
  );

  api.post(
    '/sessions',
    {
      config: { takesSignInCode: true },
      schema: {
        summary: "Open a session. The bearer token may be a sign-in link's code",
        response: { 201: NewToken },
      },
    },
    async ({ caller }, reply) => reply.code(201).send(await tokens.openSession(caller)),
  );

  api.delete(
    '/sessions/current',
    { schema: { summary: 'Sign out', response: { 200: Token } } },
    ({ caller }) => {
      if (caller.kind === 'session') return tokens.revoke(caller.token_id);
      throw new GaryxError('invalid_request', "This token is no session's, so it cannot sign out.");
    },
  );
};

function requireAdmin({ kind }: Caller): void {
  if (kind === 'admin') return;
  throw new GaryxError(
    'forbidden',
    "Tokens are managed with the admin token, which `garyx gateway token` prints on the gateway's machine.",
  );
}
