import { directChatOf } from '../../channels/index.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { runnable } from '../shared/invocation.ts';
import { ALERTS, addNotifyTarget } from '../shared/notify.ts';
import { note } from '../shared/output.ts';
import type { Prompter } from '../shared/prompter.ts';
import type { OnboardFlags } from './flags.ts';

const LOOK_UP_TIMEOUT_MS = 20_000;

/** Whether any place is told of anything afterwards. */
export async function offerAlerts(flags: OnboardFlags, ask: Prompter, config: LiveConfig) {
  if (!flags.notify && config.current.gateway.notify.length > 0) return true;
  const target = await chooseTarget(flags, ask, config);
  if (target) await addNotifyTarget(target);
  else note(runnable('Alerts: off. `garyx channels pair <code> --owner --notify` turns them on.'));
  return target !== undefined;
}

async function chooseTarget({ notify }: OnboardFlags, ask: Prompter, config: LiveConfig) {
  if (typeof notify === 'string') return { url: notify };
  const accounts = [...config.accounts.values()].filter((one) => one.state === 'enabled');
  const account = accounts.find(({ settings }) => settings.owners.length > 0);
  const owner = account?.settings.owners[0];

  if (account && owner) {
    const { name, platform, settings } = account;
    if (!notify && !(await ask.confirm(`Tell ${owner} on ${name} of ${ALERTS}?`))) return undefined;
    const signal = AbortSignal.timeout(LOOK_UP_TIMEOUT_MS);
    const chat = await directChatOf(owner, platform, settings.config, process.env, signal);
    return { account: name, chat };
  }
  if (notify) {
    const message =
      'No chat account has an owner to tell. Add --owner <id>, or give --notify a URL.';
    throw new GaryxError('invalid_request', message);
  }
  // Someone with a chat account is asked when they pair.
  if (accounts.length > 0) return undefined;
  const question = `A URL to tell of ${ALERTS} (Enter to skip)`;
  for (;;) {
    const url = await ask.secret(question);
    if (!url) return undefined;
    if (/^(https?:\/\/\S|\$\{)/.test(url)) return { url };
    note('It must start with http:// or https://.');
  }
}
