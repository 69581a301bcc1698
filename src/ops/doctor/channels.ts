import type { Environment } from '../../base/environment.ts';
import { messageOf } from '../../base/errors.ts';
import { checkCredentials } from '../../channels/index.ts';
import { type Account, keyOf } from '../../config/accounts.ts';
import type { GatewayStatus } from '../../protocol/status.ts';
import { about, type Check } from './check.ts';

const TIMEOUT_MS = 20_000;

/** `live` is what a running gateway says, which alone can know of a rival poller. */
export async function checkChannel(
  account: Account,
  env: Environment,
  live: GatewayStatus['channels'] = [],
): Promise<Check> {
  const verdict = about(`channel ${account.name}`);
  const fix = `Check the network, and ${keyOf(account)} in the config.`;
  if (account.state === 'disabled') return verdict.skipped('Disabled.');

  const { state, last_error } = live.find(({ name }) => name === account.name) ?? {};
  if (state === 'ready') return verdict.ok('Connected');
  if (last_error) return verdict.failed(last_error, fix);
  if (account.state === 'broken') return verdict.failed(account.reason, 'Correct the config.');
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const bot = await checkCredentials(account.platform, account.settings.config, env, signal);
    return verdict.ok(`Its token is good for ${bot}`);
  } catch (error) {
    return verdict.failed(messageOf(error), fix);
  }
}

/** It goes by the config alone, and so does not know of members who were paired. */
export function checkApprovers(account: Account): Check[] {
  if (account.state !== 'enabled') return [];
  const { approvers, member_agents, owners, allow_from } = account.settings;
  const hasMembers = allow_from.some((id) => !owners.includes(id));
  if (approvers !== 'members' || member_agents || !hasMembers) return [];
  return [
    about(`members of ${account.name}`).warning(
      'They can approve their own requests, and work in any folder with any agent.',
      `To leave that to the owners: garyx config set ${keyOf(account)}.approvers owners`,
    ),
  ];
}
