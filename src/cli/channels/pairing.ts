import type { Command } from 'commander';
import type { Pairing } from '../../client/index.ts';
import { connect } from '../shared/context.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printData, table } from '../shared/output.ts';

export function addPairingCommands(channels: Command): void {
  channels
    .command('pair [code]')
    .description('let in the sender who was given a code; without one, list requests and pairings')
    .option('--owner', 'let them list and bind every thread')
    .option(...JSON_OPTION)
    .action(async (code: string | undefined, flags: JsonFlag & { owner?: boolean }) => {
      if (code === undefined) return list(flags);
      const paired = await connect().channels.pair({ code, owner: flags.owner });
      const role = paired.owner ? ', as an owner' : '';
      printData(flags, paired, () => `Paired ${describe(paired)} with ${paired.account}${role}.`);
    });

  channels
    .command('unpair <account> <sender>')
    .description("refuse a request, or take a paired sender's access away")
    .option(...JSON_OPTION)
    .action(async (account: string, sender: string, flags: JsonFlag) => {
      const pairing = await connect().channels.unpair(account, sender);
      printData(flags, pairing, () => `Unpaired ${describe(pairing)} from ${account}.`);
    });
}

async function list(flags: JsonFlag): Promise<void> {
  const { pairings } = await connect().channels.pairings({ status: 'any' });
  if (pairings.length === 0 && !flags.json) {
    note('Nobody is paired or waiting. A direct message to the bot gives its sender a code.');
    return;
  }
  printData(flags, { pairings }, () =>
    table([['ACCOUNT', 'SENDER', 'NAME', 'CODE', 'STATUS'], ...pairings.map(row)]),
  );
}

function row({ account, sender, sender_name, code, owner, expires_at }: Pairing): string[] {
  if (!expires_at) return [account, sender, sender_name, '', owner ? 'paired, owner' : 'paired'];
  return [account, sender, sender_name, code, `waiting until ${localTime(expires_at)}`];
}

function describe({ sender, sender_name }: Pairing): string {
  return `${sender_name} (${sender})`;
}
