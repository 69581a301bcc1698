// Who may use an account: those in its config, and those whose pairing code an admin approved.
import type { AccountConfig } from '../../../config/schema/channels.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Tables } from '../../journal/store.ts';
import type { Standing } from '../../runs/runs.ts';
import type { Inbound } from '../channel.ts';
import type { AccountContext } from '../context.ts';

export function isForBot({ isDirect, isAddressed }: Inbound, settings: AccountConfig): boolean {
  return isDirect || isAddressed || !settings.require_mention;
}

export async function roleOf(
  tables: Tables,
  account: string,
  { owners, allow_from }: AccountConfig,
  sender: string,
): Promise<'owner' | 'member' | undefined> {
  const pairing = await tables.pairings.get(account, sender);
  const paired = pairing?.status === 'paired' ? pairing : undefined;
  if (owners.includes(sender) || paired?.owner) return 'owner';
  return allow_from.includes(sender) || paired ? 'member' : undefined;
}

/** Undefined for a stranger. Members have bounds once the account says who approves, or what they use. */
export async function standingOf(
  { store, agents, account, settings }: AccountContext,
  sender: string,
): Promise<Standing | undefined> {
  const role = await roleOf(store, account, settings(), sender);
  if (role !== 'member') return role && { role, mayApprove: true };

  const { approvers, member_agents, agent_id, workspace_dir: home } = settings();
  if (approvers === 'members' && !member_agents) return { role, mayApprove: true };
  const mayApprove = Array.isArray(approvers)
    ? approvers.includes(sender)
    : approvers === 'members';
  const ids = member_agents ?? [agent_id ?? agents.defaultId()];
  const folders = home ? [home] : ids.flatMap((id) => agents.find(id)?.workspace_dir ?? []);
  return { role, mayApprove, bounds: { agents: ids, home, folders } };
}

/** Those whom a member's request is taken to: the listed approvers, or else the owners. */
export async function approversOf(tx: Transaction, account: string, settings: AccountConfig) {
  const { approvers, owners } = settings;
  const listed: string[] = [];
  for (const id of Array.isArray(approvers) ? approvers : []) {
    if (await roleOf(tx, account, settings, id)) listed.push(id);
  }
  if (listed.length > 0) return listed;
  const paired = (await tx.pairings.list(tx.now)).filter(
    (one) => one.account === account && one.status === 'paired' && one.owner,
  );
  return [...new Set([...owners, ...paired.map(({ sender }) => sender)])];
}
