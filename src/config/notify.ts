import { PLATFORMS, platformOf } from '../protocol/platforms.ts';
import type { Account } from './accounts.ts';
import type { Finding } from './conform.ts';
import { didYouMean } from './keys.ts';
import type { Config } from './schema/config.ts';
import type { NotifyTarget } from './schema/gateway.ts';

/** `gateway.notify` without the chats that could never be told, where alerts would only pile up. */
export function reachableTargets(
  { notify, database_url }: Config['gateway'],
  accounts: ReadonlyMap<string, Account>,
  warnings: Finding[],
): NotifyTarget[] {
  const obstacleTo = (account: string, chat: string) => {
    const platform = platformOf(account);
    const state = accounts.get(account)?.state;
    // In a team, another node may be the one that holds the account.
    if (!platform || (!state && !database_url)) {
      return `there is no account "${account}" in channels.${didYouMean(account, [...accounts.keys()])}`;
    }
    if (state === 'disabled' && !database_url) return `the account "${account}" is disabled.`;
    const { chatId, title } = PLATFORMS[platform];
    return chatId.test(chat) ? undefined : `chat must be a chat's id on ${title}, or <id>/<topic>.`;
  };

  return notify.filter(({ account, chat = '' }, index) => {
    const obstacle = account && obstacleTo(account, chat);
    if (!obstacle) return true;
    const message = `${obstacle} This chat is told nothing.`;
    warnings.push({ kind: 'unset', path: ['gateway', 'notify', index], message });
    return false;
  });
}
