// Checking and adding a chat account, which works with the gateway up or down.
import { checkCredentials } from '../../channels/index.ts';
import { accountEntries, resolveAccount } from '../../config/accounts.ts';
import { sentence } from '../../config/conform.ts';
import { locateHome } from '../../config/home.ts';
import { setValue } from '../../config/jsonc/edit.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Platform } from '../../protocol/platforms.ts';
import { applyEdit } from '../shared/config-edit.ts';

const CHECK_TIMEOUT_MS = 20_000;

interface NewAccount {
  platform: Platform;
  id: string;
  /** Each token may be a `${VAR}`, which is stored as it is. */
  token: string;
  appToken?: string;
  apiBase?: string;
  agentId?: string;
  workspaceDir?: string;
  allowFrom?: string[];
  owners?: string[];
}

/** Checks the tokens, then adds the account to garyx.json and gives the bot's name. */
export async function addAccount(account: NewAccount): Promise<string> {
  const { platform, id } = account;
  const name = `${platform}:${id}`;
  const path = ['channels', platform, 'accounts', id];
  const written = entryOf(account);
  const around = { env: process.env, folder: locateHome(process.env).root };
  const { settings, findings } = resolveAccount({ name, platform, id, path, written }, around);
  if (!settings || findings.length > 0) {
    const reasons = findings.map((finding) =>
      sentence(finding).replace(/Set it where the gateway starts.*/, 'Set it in this shell too.'),
    );
    throw new GaryxError('invalid_config', ['Nothing was changed:', ...reasons].join('\n  '));
  }

  const signal = AbortSignal.timeout(CHECK_TIMEOUT_MS);
  const bot = await checkCredentials(platform, settings.config, process.env, signal);
  await applyEdit((text, root) => {
    if (accountEntries(root).some((entry) => entry.name === name)) {
      const fix = `Give it another id, or first run \`garyx channels remove ${name}\`.`;
      throw new GaryxError('conflict', `There is already an account ${name}. ${fix}`);
    }
    return setValue(text, path, written);
  });
  return bot;
}

/** Without the keys that were not given. */
function entryOf(account: NewAccount): unknown {
  const entry = {
    agent_id: account.agentId,
    workspace_dir: account.workspaceDir,
    allow_from: account.allowFrom,
    owners: account.owners,
    approvers: 'owners',
    config: { token: account.token, app_token: account.appToken, api_base: account.apiBase },
  };
  return JSON.parse(JSON.stringify(entry));
}
