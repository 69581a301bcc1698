// The `channels` section. A bad account costs only itself.
import * as z from 'zod';
import { isObject, type JsonObject, objectOr } from '../base/json.ts';
import type { ChannelAccount } from '../protocol/channels.ts';
import { PLATFORM_NAMES, type Platform, perPlatform } from '../protocol/platforms.ts';
import { conform, type Finding, sentence } from './conform.ts';
import { didYouMean, type KeyPath } from './keys.ts';
import { absolutePath, type Surroundings } from './paths.ts';
import { ACCOUNT_CONFIGS, type AccountConfig } from './schema/channels.ts';

const ACCOUNT_ID = /^[\w-]{1,40}$/;

/** The section down to the accounts, which are then read one by one. */
const Section = z.object({ accounts: z.record(z.string(), z.unknown()).default({}) }).optional();
const Outline = z.object(perPlatform(() => Section));

/** An entry of the file, by its name: `<platform>:<id>`. */
export type Account = { name: string; platform: Platform } & (
  | { state: 'enabled'; settings: AccountConfig }
  | { state: 'disabled' }
  | { state: 'broken'; reason: string }
);

export function accountEntries(root: JsonObject) {
  return PLATFORM_NAMES.flatMap((platform) => {
    const { accounts } = objectOr(objectOr(root.channels)[platform]);
    return Object.entries(objectOr(accounts)).map(([id, written]) => ({
      name: `${platform}:${id}`,
      platform,
      id,
      written,
      path: ['channels', platform, 'accounts', id],
    }));
  });
}

type Entry = ReturnType<typeof accountEntries>[number];

export function resolveAccounts(
  root: JsonObject,
  agentIds: string[],
  around: Surroundings,
  warnings: Finding[],
) {
  const outline: Finding[] = [];
  conform(Outline, root.channels ?? {}, ['channels'], { findings: outline, scopeAt: () => around });
  warnings.push(...outline);

  const accounts = new Map<string, Account>();
  const channels: Partial<Record<Platform, { accounts: Record<string, AccountConfig> }>> = {};
  for (const entry of accountEntries(root)) {
    const { name, platform, id, path } = entry;
    const { settings, findings } = resolveAccount(entry, around);
    if (settings?.enabled) findings.push(...clashes(settings, path, agentIds, accounts));
    const faults = findings.filter(({ kind }) => kind !== 'unknown');

    if (settings?.enabled === false || objectOr(entry.written).enabled === false) {
      accounts.set(name, { name, platform, state: 'disabled' });
      warnings.push(...findings.filter(({ kind }) => kind !== 'unset'));
    } else {
      const reason = faults.map(sentence).join(' ');
      const usable = settings && faults.length === 0;
      accounts.set(name, {
        name,
        platform,
        ...(usable ? { state: 'enabled', settings } : { state: 'broken', reason }),
      });
      warnings.push(...findings);
    }
    if (settings && faults.length === 0) {
      channels[platform] = { accounts: { ...channels[platform]?.accounts, [id]: settings } };
    }
  }
  return { accounts, channels };
}

export function resolveAccount({ platform, id, written, path }: Entry, around: Surroundings) {
  const findings: Finding[] = [];
  if (!ACCOUNT_ID.test(id)) {
    const message = "an account's id must be up to 40 letters, digits, _ and -.";
    findings.push({ kind: 'invalid', path, message });
  }
  const settings: AccountConfig | undefined = conform(
    ACCOUNT_CONFIGS[platform],
    respell(written),
    path,
    { findings, scopeAt: () => around },
  );
  if (settings?.workspace_dir) {
    settings.workspace_dir = absolutePath(settings.workspace_dir, around);
  }
  return { settings, findings };
}

function clashes(
  { agent_id, member_agents = [], config }: AccountConfig,
  path: KeyPath,
  agentIds: string[],
  earlier: ReadonlyMap<string, Account>,
): Finding[] {
  const findings: Finding[] = [];
  const named = { agent_id: agent_id ? [agent_id] : [], member_agents };
  for (const [key, ids] of Object.entries(named)) {
    for (const id of ids.filter((one) => !agentIds.includes(one))) {
      const message = `there is no agent "${id}".${didYouMean(id, agentIds)}`;
      findings.push({ kind: 'invalid', path: [...path, key], message });
    }
  }
  for (const other of earlier.values()) {
    if (other.state !== 'enabled' || other.settings.config.token !== config.token) continue;
    const message = `${other.name} has the same token. Each account needs a bot of its own.`;
    findings.push({ kind: 'invalid', path: [...path, 'config', 'token'], message });
  }
  return findings;
}

/** The original Garyx's older files have the token beside the other keys. */
function respell(written: unknown): unknown {
  if (!isObject(written) || !('token' in written)) return written;
  const { token, ...rest } = written;
  return { ...rest, config: { token, ...objectOr(written.config) } };
}

/** Where in the file the account is. */
export function keyOf({ name }: Account): string {
  return `channels.${name.replace(':', '.accounts.')}`;
}

/** What the config alone tells of an account. */
export function stateInConfig(account: Account): Omit<ChannelAccount, 'unsent' | 'listed_senders'> {
  const blank = { name: account.name, last_error: null, bot: null };
  if (account.state === 'broken') return { ...blank, state: 'failed', last_error: account.reason };
  return { ...blank, state: account.state === 'enabled' ? 'connecting' : 'disabled' };
}

export function listedSenders(account: Account | undefined): ChannelAccount['listed_senders'] {
  if (account?.state !== 'enabled') return [];
  const { owners, allow_from } = account.settings;
  const senders = [...new Set([...owners, ...allow_from])];
  return senders.map((sender) => ({ sender, owner: owners.includes(sender) }));
}
