import { text } from 'node:stream/consumers';
import { Argument, type Command } from 'commander';
import type { JsonObject } from '../../base/json.ts';
import type { ChannelAccount } from '../../client/index.ts';
import { runningGateway } from '../../config/access.ts';
import { accountEntries, stateInConfig } from '../../config/accounts.ts';
import { locateHome } from '../../config/home.ts';
import { removeValue, setValue } from '../../config/jsonc/edit.ts';
import { loadConfig } from '../../config/load.ts';
import { GaryxError } from '../../protocol/errors.ts';
import {
  PLATFORM_NAMES,
  PLATFORMS,
  type Platform,
  platformTitles,
} from '../../protocol/platforms.ts';
import { applyEdit } from '../shared/config-edit.ts';
import { connect } from '../shared/connect.ts';
import { runnable } from '../shared/invocation.ts';
import { folderForConfig } from '../shared/options.ts';
import { JSON_OPTION, type JsonFlag, note, printList } from '../shared/output.ts';
import { addAccount } from './accounts.ts';
import { addPairingCommands } from './pairing.ts';

interface AddFlags {
  token?: string;
  appToken?: string;
  apiBase?: string;
  agentId?: string;
  workspaceDir?: string;
  allowFrom?: string[];
  owner?: string[];
}

const collectIds = (ids: string, earlier: string[] = []) => [...earlier, ...ids.split(/\s*,\s*/)];

export function addChannelCommands(program: Command): void {
  const channels = program
    .command('channels')
    .description(`connect ${platformTitles('and')} bots, and let people in`);

  channels
    .command('add')
    .description("check a bot's token, and add it to garyx.json")
    .addArgument(new Argument('<platform>').choices(PLATFORM_NAMES))
    .argument('[id]', 'a name for the account', 'main')
    .option(
      '--token <token>',
      "the bot's token or '${VAR}'; otherwise asked for, or read from stdin",
    )
    .option('--app-token <token>', "Slack's app-level token, likewise")
    .option('--allow-from <user-id>', 'a user who may use it; repeatable', collectIds)
    .option('--owner <user-id>', 'one who may also list and bind every thread', collectIds)
    .option('--agent, --agent-id <agent>', 'the agent of its new threads')
    .option('--workspace, --workspace-dir <folder>', 'the folder of its new threads')
    .option('--api-base <url>', "the root of the platform's API")
    .action(add);

  channels
    .command('list')
    .description('list the accounts and their state')
    .option(...JSON_OPTION)
    .action(list);

  for (const [verb, enabled] of [
    ['enable', true],
    ['disable', false],
  ] as const) {
    channels
      .command(`${verb} <account> [id]`)
      .description(`${verb} an account, such as telegram:main`)
      .action(async (account: string, id?: string) => {
        const name = await edit(account, id, (file, path) =>
          setValue(file, [...path, 'enabled'], enabled),
        );
        note(`${name} is ${verb}d.`);
      });
  }

  channels
    .command('remove <account> [id]')
    .description('remove an account from garyx.json, and its pairings')
    .action(remove);

  addPairingCommands(channels);
}

async function add(platform: Platform, id: string, flags: AddFlags): Promise<void> {
  const ask = secretReader();
  const token = flags.token ?? (await ask('Bot token', '--token'));
  const needsAppToken = PLATFORMS[platform].credentials.app_token && flags.appToken === undefined;
  const appToken = needsAppToken ? await ask('App-level token', '--app-token') : flags.appToken;
  const workspaceDir = flags.workspaceDir && folderForConfig(flags.workspaceDir);
  const given = { ...flags, platform, id, token, appToken, workspaceDir, owners: flags.owner };
  note(`Added ${platform}:${id}, the bot ${await addAccount(given)}.`);
  if (!flags.allowFrom && !flags.owner) {
    note(runnable('Send it a direct message, then run `garyx channels pair <code> --owner`.'));
  }
}

/** Asks on a terminal, and otherwise takes the next word of stdin. Neither shows in `ps`. */
function secretReader() {
  let words: string[] | undefined;
  return async (what: string, option: string): Promise<string> => {
    let secret: string | symbol | undefined;
    if (process.stdin.isTTY) {
      const { password } = await import('@clack/prompts');
      secret = await password({ message: what, output: process.stderr });
    } else {
      words ??= (await text(process.stdin)).trim().split(/\s+/);
      secret = words.shift();
    }
    if (typeof secret === 'string' && secret) return secret;
    throw new GaryxError('invalid_request', `${what} is missing. Give ${option}, or use stdin.`);
  };
}

async function list(flags: JsonFlag): Promise<void> {
  const home = locateHome(process.env);
  if (runningGateway(home)) return print(flags, (await connect().channels.list()).accounts);

  note('The gateway is not running, so this is what garyx.json says.');
  const states = [...loadConfig(home, process.env).accounts.values()].map(stateInConfig);
  print(
    flags,
    states.map((one) => (one.state === 'connecting' ? { ...one, state: 'enabled' } : one)),
  );
}

type Listed = Partial<Omit<ChannelAccount, 'state'>> & { name: string; state: string };

function print(flags: JsonFlag, accounts: Listed[]): void {
  const rows = accounts.map(({ name, state, bot, unsent, last_error }) => [
    name,
    state,
    bot ?? '',
    String(unsent ?? ''),
    runnable(last_error ?? ''),
  ]);
  const ifEmpty = runnable('No accounts. Add one with `garyx channels add <platform>`.');
  const heading = ['ACCOUNT', 'STATE', 'BOT', 'UNSENT', 'LAST ERROR'];
  printList(flags, { accounts }, ifEmpty, [heading, ...rows]);
}

async function remove(account: string, id?: string): Promise<void> {
  const name = await edit(account, id, removeValue);
  note(`Removed ${name}.`);
  if (!runningGateway(locateHome(process.env))) {
    note(
      'The gateway is not running, so its pairings stay, and count for a new account of that name.',
    );
    return;
  }
  const { channels } = connect();
  for (const pairing of (await channels.pairings({ status: 'any' })).pairings) {
    if (pairing.account === name) await channels.unpair(name, pairing.sender);
  }
}

/** Changes the account that `telegram:main`, `telegram main` or a platform with just one names. */
async function edit(
  account: string,
  id: string | undefined,
  change: (file: string, path: string[]) => string,
): Promise<string> {
  let name = id ? `${account}:${id}` : account;
  await applyEdit((file, root) => {
    const entry = findEntry(root, name);
    name = entry.name;
    return change(file, entry.path);
  });
  return name;
}

function findEntry(root: JsonObject, given: string) {
  const entries = accountEntries(root);
  const [only, another] = entries.filter(({ name, platform }) => [name, platform].includes(given));
  if (only && !another) return only;
  const cause = only ? `${given} has several accounts.` : `There is no account "${given}".`;
  const names = entries.map(({ name }) => name).join(', ') || 'none';
  throw new GaryxError('not_found', `${cause} garyx.json has: ${names}.`);
}
