import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { CLIENT_NAMES } from '../../config/import/find.ts';
import { removeValue } from '../../config/jsonc/edit.ts';
import { didYouMean, isUnset } from '../../config/keys.ts';
import { serverEntries } from '../../config/servers/servers.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { addServers, applyEdit } from '../shared/config-edit.ts';
import { collect, folderForConfig } from '../shared/options.ts';
import { JSON_OPTION, note } from '../shared/output.ts';
import { importServers } from './import.ts';

interface AddFlags {
  url?: string;
  transport?: string;
  header?: string[];
  bearerTokenEnv?: string;
  env?: string[];
  workingDir?: string;
  scope?: string;
  timeout?: string;
  direct?: boolean;
}

export function addMcpConfigCommands(mcp: Command): void {
  mcp
    .command('add')
    .description('add an MCP server to garyx.json')
    .usage(
      '<name> [options] -- <command> [args...]\n   or: garyx mcp add <name> [options] --url <url>',
    )
    .argument('<name>')
    .argument('[command...]', 'the program to start, after --')
    .option('--url <url>', 'the endpoint of an HTTP server')
    .option('--transport <name>', 'streamable_http or sse, if the URL does not tell')
    .option('-H, --header <"Name: value">', 'a header for an HTTP server; repeatable', collect)
    .option('--bearer-token-env <NAME>', 'the variable that holds its bearer token')
    .option('-e, --env <NAME[=value]>', "a variable; NAME alone passes on the gateway's", collect)
    .option('--working-dir <folder>', "where the program starts, if not in the thread's workspace")
    .option('--scope <scope>', 'who shares one connection: thread, run or shared')
    .option('--timeout <seconds>', 'the time-out of one call')
    .option('--direct', "hand the entry to the agent's CLI, giving up policy, audit and secrecy")
    .showHelpAfterError("Put -- before the server's command, or add --help to see the usage.")
    .action(add);

  mcp
    .command('remove')
    .description('remove an MCP server from garyx.json')
    .argument('<name>')
    .action(remove);

  mcp
    .command('import')
    .description('add the servers that are set up for other MCP clients')
    .argument('[file...]', 'JSON or TOML files to read, in place of the usual ones')
    .addOption(new Option('--from <client...>', 'only the files of these').choices(CLIENT_NAMES))
    .option('--only <name...>', 'only these servers')
    .option('-y, --yes', 'add them without asking')
    .option('--dry-run', 'only show what would be added')
    .option(...JSON_OPTION)
    .action(importServers);
}

async function add(name: string, words: string[], flags: AddFlags): Promise<void> {
  const isBareUrl = words.length === 1 && /^https?:\/\//.test(words[0] ?? '') && !flags.url;
  const url = isBareUrl ? words[0] : flags.url;
  const [command, ...args] = isBareUrl ? [] : words.map(anchored);
  if (!command === !url) {
    const forms = `\`garyx mcp add ${name} -- <command>\` or \`garyx mcp add ${name} --url <url>\``;
    throw new GaryxError('invalid_request', `Give either a command or a URL: ${forms}.`);
  }
  const misplaced = url ? flags.env || flags.workingDir : flags.header || flags.bearerTokenEnv;
  if (misplaced) {
    const rule =
      '--env and --working-dir go with a command; --header and --bearer-token-env with a URL.';
    throw new GaryxError('invalid_request', rule);
  }

  const entry = {
    transport: flags.transport,
    command,
    args: args.length > 0 ? args : undefined,
    env: flags.env && Object.fromEntries(flags.env.map(parseVariable)),
    working_dir: flags.workingDir && folderForConfig(flags.workingDir),
    url,
    headers: flags.header && Object.fromEntries(flags.header.map(parseHeader)),
    bearer_token_env: flags.bearerTokenEnv,
    scope: flags.scope,
    timeout_seconds: Number(flags.timeout) || flags.timeout,
    direct: flags.direct,
  };
  const given = Object.entries(entry).filter(([, value]) => !isUnset(value));
  await addServers([[name, Object.fromEntries(given)]]);
  note(`Added ${name}.`);
  for (const word of args.filter(isAmbiguous)) {
    note(
      `The server starts in a thread's workspace. If "${word}" means the one here, write ./${word}.`,
    );
  }
}

async function remove(name: string): Promise<void> {
  await applyEdit((text, root) => {
    const entries = serverEntries(root);
    const matches = entries.filter((entry) => entry.name === name);
    if (matches.length === 0) {
      const hint = didYouMean(
        name,
        entries.map((entry) => entry.name),
      );
      throw new GaryxError('not_found', `There is no server "${name}".${hint}`);
    }
    return matches.reduce((edited, { path }) => removeValue(edited, path), text);
  });
  note(`Removed ${name}.`);
}

/**
 * The server will start in a thread's workspace, so a path to something here is made absolute.
 * "." stays, and means that workspace.
 */
function anchored(word: string): string {
  const isPath = /^[^/~]/.test(word) && /[./]/.test(word) && !/^\.\/?$/.test(word);
  return isPath && existsSync(word) ? resolve(word) : word;
}

/** A plain word may be a subcommand that shares its name with a folder here, so it is only noted. */
function isAmbiguous(word: string): boolean {
  return /^[^./]+$/.test(word) && existsSync(word);
}

function parseVariable(given: string): [string, string] {
  const [name = '', ...value] = given.split('=');
  return [name, value.length > 0 ? value.join('=') : `\${${name}}`];
}

function parseHeader(given: string): [string, string] {
  const [, name, value] = /^([^:=]+)[:=](.*)$/s.exec(given) ?? [];
  if (name && value) return [name.trim(), value.trim()];
  throw new GaryxError('invalid_request', 'Write a header as "Name: value".');
}
