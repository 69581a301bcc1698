import type { Command } from 'commander';
import type { GaryxClient, Token } from '../client/index.ts';
import { listAll } from '../protocol/pages.ts';
import { connect } from './shared/connect.ts';
import { pickById } from './shared/ids.ts';
import {
  JSON_OPTION,
  type JsonFlag,
  localTime,
  note,
  printData,
  printList,
} from './shared/output.ts';

export function addTokenCommands(program: Command): void {
  const token = program.command('token').description("manage team members' API tokens");

  token
    .command('create <name>')
    .description('make a token. The audit shows its name as the sender')
    .option(...JSON_OPTION)
    .action(async (name: string, flags: JsonFlag) => {
      printData(flags, await connect().tokens.create({ name }), (created) => created.token);
      note(`It is shown this once. ${name} sets it as GARYX_TOKEN, with GARYX_URL.`);
    });

  token
    .command('list')
    .description("list members' tokens and signed-in browsers")
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      const tokens = await allTokens(connect());
      printList(flags, { tokens }, 'No tokens.', [
        ['TOKEN', 'KIND', 'NAME', 'CREATED'],
        ...tokens.map((one) => [one.token_id, one.kind, nameOf(one), localTime(one.created_at)]),
      ]);
    });

  token
    .command('revoke <name-or-id>')
    .description("revoke a member's token with its sessions, or one session")
    .option(...JSON_OPTION)
    .action(async (given: string, flags: JsonFlag) => {
      const client = connect();
      const tokens = await allTokens(client);
      const member = tokens.find(({ kind, name }) => kind === 'member' && name === given);
      const ids = tokens.map((one) => one.token_id);
      const revoked = await client.tokens.revoke(member?.token_id ?? pickById('token', ids, given));
      printData(flags, revoked, () => `Revoked ${revoked.token_id} (${nameOf(revoked)})`);
    });
}

function allTokens(client: GaryxClient): Promise<Token[]> {
  return listAll(
    (query) => client.tokens.list(query),
    (page) => page.tokens,
  );
}

function nameOf({ name }: Token): string {
  return name ?? 'the admin';
}
