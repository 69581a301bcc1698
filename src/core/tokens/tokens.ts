// Who may use the API. Besides the admin token there are members' tokens, the sessions of
// signed-in browsers, and the single-use codes that open those. Only their hashes are stored.

import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { type Clock, DAY_MS } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import type { NewToken, SignInLink, Token } from '../../protocol/tokens.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { StoredToken } from '../journal/tables/tokens.ts';

const LIFETIMES_MS = { link: 15 * 60_000, session: 30 * DAY_MS, member: null };
const MAX_TOKENS = 10_000;

/** Whoever sent a request. */
export type Caller =
  { kind: 'admin'; token_id: null; name: null } | Pick<StoredToken, 'kind' | 'token_id' | 'name'>;

const ADMIN: Caller = { kind: 'admin', token_id: null, name: null };

interface Dependencies {
  adminToken: string;
  store: Store;
  journal: Journal;
  clock: Clock;
  gatewayUrl(): string;
}

export class Tokens {
  constructor(private readonly deps: Dependencies) {}

  async identify(secret: string): Promise<Caller | undefined> {
    const { adminToken, store, clock } = this.deps;
    const digest = hash('sha256', secret, 'buffer');
    if (timingSafeEqual(digest, hash('sha256', adminToken, 'buffer'))) return ADMIN;

    const token = await store.tokens.withHash(digest.toString('hex'));
    const hasExpired = token?.expires_at && Date.parse(token.expires_at) <= clock.now();
    return hasExpired ? undefined : token;
  }

  addMember(name: string): Promise<NewToken> {
    return this.deps.journal.commit(async (tx) => {
      if ((await tx.tokens.named(name)).length > 0) {
        const fix = `Choose another name, or first run \`garyx token revoke ${name}\`.`;
        throw new GaryxError('conflict', `There is already a token for ${name}. ${fix}`);
      }
      return mint(tx, 'member', name);
    });
  }

  /** The code is in the fragment, which a browser sends to no server and no log. */
  async signInLink(caller = ADMIN, origin = this.deps.gatewayUrl()): Promise<SignInLink> {
    return this.deps.journal.commit(async (tx) => {
      await requireUnspent(tx, caller);
      const { token, expires_at } = await mint(tx, 'link', caller.name);
      return { url: `${origin}/#code=${token}`, expires_at: expires_at ?? tx.now };
    });
  }

  /** Trades a link's code, which then stops working, for a session. */
  openSession(caller: Caller): Promise<NewToken> {
    return this.deps.journal.commit(async (tx) => {
      await requireUnspent(tx, caller);
      if (caller.kind === 'link') await tx.tokens.delete(caller.token_id);
      return mint(tx, 'session', caller.name);
    });
  }

  /** Revoking a member's token also ends that member's sessions and links. */
  revoke(tokenId: string): Promise<Token> {
    return this.deps.journal.commit(async (tx) => {
      const token = await tx.tokens.get(tokenId);
      if (!token || token.kind === 'link') {
        const message = `There is no token "${tokenId}". \`garyx token list\` shows the ones there are.`;
        throw new GaryxError('not_found', message);
      }
      const { kind, name } = token;
      const ending = kind === 'member' && name ? await tx.tokens.named(name) : [token];
      for (const { token_id } of ending) {
        await tx.tokens.delete(token_id);
        tx.signal('token_revoked', token_id);
      }
      return { ...token, kind };
    });
  }
}

/** A token may have been spent or revoked since its request was let in. */
async function requireUnspent(tx: Transaction, { token_id }: Caller): Promise<void> {
  if (token_id === null || (await tx.tokens.get(token_id))) return;
  throw new GaryxError('unauthorized', 'The token has been used or revoked. Ask for a new one.');
}

async function mint<Kind extends StoredToken['kind']>(
  tx: Transaction,
  kind: Kind,
  name: string | null,
) {
  await tx.tokens.deleteExpired(tx.now);
  if ((await tx.tokens.count()) >= MAX_TOKENS) {
    const message = `There are ${MAX_TOKENS} tokens, which is the limit. See \`garyx token revoke\`.`;
    throw new GaryxError('limit_reached', message);
  }

  const token = randomBytes(32).toString('base64url');
  const lifetime = LIFETIMES_MS[kind];
  const expires_at = lifetime === null ? null : isoTime(Date.parse(tx.now) + lifetime);
  const stored = { token_id: newId('token'), kind, name, created_at: tx.now, expires_at };
  await tx.tokens.insert(stored, hash('sha256', token));
  return { ...stored, token };
}
