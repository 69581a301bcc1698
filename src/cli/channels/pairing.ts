import type { Command } from 'commander';
import type { Pairing } from '../../client/index.ts';
import { locateHome } from '../../config/home.ts';
import { LiveConfig } from '../../config/live.ts';
import type { Unpairing } from '../../protocol/channels.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { connect } from '../shared/connect.ts';
import { ALERTS, addNotifyTarget } from '../shared/notify.ts';
import {
  hasTerminal,
  JSON_OPTION,
  type JsonFlag,
  localTime,
  note,
  printData,
  printList,
} from '../shared/output.ts';
import { terminalPrompter } from '../shared/prompter.ts';

interface Flags extends JsonFlag {
  owner?: boolean;
  notify?: boolean;
}

export function addPairingCommands(channels: Command): void {
  channels
    .command('pair [code]')
    .description('let in the sender who was given a code; without one, list requests and pairings')
    .option('--owner', 'let them list and bind every thread')
    .option('--notify', `with --owner, tell their chat of ${ALERTS}`)
    .option(...JSON_OPTION)
    .action(async (code: string | undefined, flags: Flags) => {
      if (code === undefined) return list(flags);
      if (flags.notify && !flags.owner) {
        const message = 'Alerts tell of every thread, so --notify needs --owner.';
        throw new GaryxError('invalid_request', message);
      }
      const paired = await connect().channels.pair({ code, owner: flags.owner });
      const role = paired.owner ? ', as an owner' : '';
      printData(flags, paired, () => `Paired ${describe(paired)} with ${paired.account}${role}.`);
      if (paired.owner) await offerAlerts(paired, flags);
    });

  channels
    .command('unpair <account> <sender>')
    .description("refuse a request, or take a paired sender's access away")
    .option(...JSON_OPTION)
    .action(async (account: string, sender: string, flags: JsonFlag) => {
      const pairing = await connect().channels.unpair(account, sender);
      printData(flags, pairing, () => describeUnpairing(pairing));
    });
}

function describeUnpairing(unpairing: Unpairing): string {
  const { account, still_listed_in, withdrawn } = unpairing;
  const done = `Unpaired ${describe(unpairing)} from ${account}.`;
  if (still_listed_in.length > 0) {
    return `${done} They still have access, by the account's ${still_listed_in.join(' and ')}. Take them out of garyx.json to end it.`;
  }
  const { runs, followups } = withdrawn;
  return runs + followups > 0
    ? `${done} Runs stopped: ${runs}. Follow-ups cancelled: ${followups}.`
    : done;
}

async function offerAlerts({ account, chat }: Pairing, flags: Flags): Promise<void> {
  const { current, accounts } = new LiveConfig(locateHome(process.env), process.env);
  if (current.gateway.notify.some((one) => one.account === account && one.chat === chat)) return;
  const canAsk = hasTerminal() && !flags.json;
  const agrees = async () => (await terminalPrompter()).confirm(`Tell that chat of ${ALERTS}?`);
  // Another machine's gateway does not read this garyx.json.
  if (accounts.has(account) && (flags.notify || (canAsk && (await agrees())))) {
    return addNotifyTarget({ account, chat });
  }
  const entry = JSON.stringify({ account, chat });
  note(`To have that chat told of ${ALERTS}, add ${entry} to the list gateway.notify.`);
}

async function list(flags: JsonFlag): Promise<void> {
  const { pairings } = await connect().channels.pairings({ status: 'any' });
  const ifEmpty =
    'Nobody is paired or waiting. A direct message to the bot gives its sender a code.';
  const heading = ['ACCOUNT', 'SENDER', 'NAME', 'CODE', 'STATUS'];
  printList(flags, { pairings }, ifEmpty, [heading, ...pairings.map(row)]);
}

function row({ account, sender, sender_name, code, owner, expires_at }: Pairing): string[] {
  if (!expires_at) return [account, sender, sender_name, '', owner ? 'paired, owner' : 'paired'];
  return [account, sender, sender_name, code, `waiting until ${localTime(expires_at)}`];
}

function describe({ sender, sender_name }: Pairing): string {
  return `${sender_name} (${sender})`;
}
