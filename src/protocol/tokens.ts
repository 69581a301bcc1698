import * as z from 'zod';
import { NextCursor, Time } from './common.ts';

export const Token = z
  .object({
    token_id: z.string(),
    kind: z.enum(['member', 'session']).describe("A team member's, or a signed-in browser's."),
    name: z.string().nullable().describe("The member's. Null for a session of the admin."),
    created_at: Time,
    expires_at: Time.nullable(),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const TokenList = z.object({ tokens: z.array(Token), next_cursor: NextCursor });
export type TokenList = z.infer<typeof TokenList>;

export const CreateToken = z.strictObject({
  name: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,63}$/u, 'must be up to 64 letters, digits and . _ @ -')
    .describe('The `sender` of all that is done with the token.'),
});
export type CreateToken = z.infer<typeof CreateToken>;

export const NewToken = z
  .object({ ...Token.shape, token: z.string().describe('The secret, which is shown this once.') })
  .meta({ id: 'NewToken' });
export type NewToken = z.infer<typeof NewToken>;

export const SignInLink = z.object({
  url: z.string().describe('Signs one browser in to the console.'),
  expires_at: Time,
});
export type SignInLink = z.infer<typeof SignInLink>;
