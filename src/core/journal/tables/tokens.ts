import type { PageQuery } from '../../../protocol/common.ts';
import type { Token, TokenList } from '../../../protocol/tokens.ts';

export interface StoredToken extends Omit<Token, 'kind'> {
  kind: Token['kind'] | 'link';
}

export interface TokenTable {
  insert(token: StoredToken, hash: string): Promise<void>;
  get(tokenId: string): Promise<StoredToken | undefined>;
  withHash(hash: string): Promise<StoredToken | undefined>;
  named(name: string): Promise<StoredToken[]>;
  /** Oldest first, without links. */
  list(query: PageQuery): Promise<TokenList>;
  count(): Promise<number>;
  delete(tokenId: string): Promise<void>;
  deleteExpired(now: string): Promise<void>;
}
