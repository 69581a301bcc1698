// The outbox knows a URL as an account of its own. It is named by a digest, since it may be a secret.
import { hash } from 'node:crypto';
import type { NotifyTarget } from '../../config/schema/gateway.ts';
import type { ChatAddress } from '../../protocol/runs.ts';

const URL_ACCOUNT = 'notify:';

export function addressOf({ url, account = '', chat = '' }: NotifyTarget): ChatAddress {
  if (!url) return { account, chat };
  return { account: URL_ACCOUNT + hash('sha256', url).slice(0, 12), chat: 'url' };
}

export function isUrl({ account }: ChatAddress): boolean {
  return account.startsWith(URL_ACCOUNT);
}
