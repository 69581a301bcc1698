import { GaryxError } from '../../protocol/errors.ts';
import { PLATFORM_NAMES, PLATFORMS, type Platform, platformOf } from '../../protocol/platforms.ts';
import { addAccount } from '../channels/accounts.ts';
import { runnable } from '../shared/invocation.ts';
import { note } from '../shared/output.ts';
import type { Prompter } from '../shared/prompter.ts';
import type { OnboardFlags } from './flags.ts';

const ACCOUNT_ID = 'main';

/** Gives the name of the account that it added, if any. `existing` names those in the config. */
export async function addChannel(flags: OnboardFlags, ask: Prompter, existing: string[]) {
  const platform = flags.channel ?? (existing.length === 0 ? await choosePlatform(ask) : undefined);
  if (!platform) return null;
  const name = `${platform}:${ACCOUNT_ID}`;
  if (existing.includes(name)) {
    note(runnable(`Kept ${name} as it is. \`garyx channels add\` adds another account.`));
    return null;
  }

  const { token: botToken, app_token } = PLATFORMS[platform].credentials;
  // A mistyped token is asked for again, where a bad flag is an error.
  for (;;) {
    const token = flags.token ?? (await ask.secret(`${botToken.question} (Enter to skip)`));
    if (!token && flags.channel) {
      throw new GaryxError('invalid_request', `Give the ${platform} bot's token with --token.`);
    }
    if (!token) return null;
    const appToken = app_token && (flags.appToken ?? (await ask.secret(app_token.question)));
    try {
      const { apiBase, owner: owners } = flags;
      const account = { platform, id: ACCOUNT_ID, token, apiBase, owners };
      const bot = await addAccount({ ...account, appToken: appToken || undefined });
      note(`Added ${name}, which is ${bot}.`);
      if (!owners) note('Once the gateway runs, write to the bot. It answers with a way to pair.');
      return name;
    } catch (error) {
      if (flags.token || !(error instanceof GaryxError)) throw error;
      note(runnable(error.message));
    }
  }
}

async function choosePlatform(ask: Prompter): Promise<Platform | undefined> {
  const answer = await ask.choose('Talk to it in a chat app?', ['not now', ...PLATFORM_NAMES]);
  return platformOf(answer);
}
