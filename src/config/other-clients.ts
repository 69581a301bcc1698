// Reads the MCP servers that are set up for other programs. Their files are never written.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { MiB } from '../base/bytes.ts';
import { messageOf } from '../base/errors.ts';
import { isObject, type JsonObject, objectOr } from '../base/json.ts';
import { GaryxError } from '../protocol/errors.ts';
import { readText } from './file.ts';
import type { Environment } from './home.ts';
import { parseDocument } from './jsonc.ts';
import { mapStrings, valueAt } from './keys.ts';
import { serverEntries } from './servers.ts';

/** Claude Code keeps history in the same file as its servers. */
const MAX_FILE_BYTES = 128 * MiB;

export const CLIENTS = [
  'claude-code',
  'claude-desktop',
  'codex',
  'gemini',
  'cursor',
  'vscode',
] as const;
export type Client = (typeof CLIENTS)[number];

export interface Source {
  client?: Client;
  file: string;
  /** The folder that the servers were set up for, unless they are for every folder. */
  project?: string;
  /** Where in the file the servers' section is, if not at the top. */
  within?: string[];
}

export interface FoundServer {
  name: string;
  written: unknown;
  source: Source;
}

/** The user's files and those of the project in `folder`. A project's own come first. */
export function knownSources(env: Environment, folder: string): Source[] {
  const home = env.HOME || homedir();
  const appData =
    process.platform === 'darwin'
      ? join(home, 'Library', 'Application Support')
      : env.XDG_CONFIG_HOME || join(home, '.config');
  const claudeFile = join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
  const ofUser: Source[] = [
    { client: 'claude-code', file: claudeFile },
    { client: 'claude-desktop', file: join(appData, 'Claude', 'claude_desktop_config.json') },
    { client: 'codex', file: join(env.CODEX_HOME || join(home, '.codex'), 'config.toml') },
    { client: 'gemini', file: join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json') },
    { client: 'cursor', file: join(home, '.cursor', 'mcp.json') },
    { client: 'vscode', file: join(appData, 'Code', 'User', 'mcp.json') },
    { client: 'vscode', file: join(appData, 'Code', 'User', 'settings.json') },
  ];
  const inProject = (client: Client, file: string) => ({
    client,
    file: join(folder, file),
    project: folder,
  });
  const ofProject = [
    inProject('claude-code', '.mcp.json'),
    inProject('codex', '.codex/config.toml'),
    inProject('gemini', '.gemini/settings.json'),
    inProject('cursor', '.cursor/mcp.json'),
    inProject('vscode', '.vscode/mcp.json'),
  ].filter(({ file }) => !ofUser.some((source) => source.file === file));
  return [
    { client: 'claude-code', file: claudeFile, project: folder, within: ['projects', folder] },
    ...ofProject,
    ...ofUser,
  ];
}

/** A file that cannot be read is a problem to report, and costs no other file. */
export async function findServers(sources: Source[]) {
  const found: FoundServer[] = [];
  const problems = new Set<string>();
  const switchedOff = new Map<Source['client'], ((name: string) => boolean)[]>();
  for (const source of sources) {
    try {
      const root = objectOr(valueAt(await readSettings(source.file), source.within ?? []));
      const switches = switchedOff.get(source.client) ?? [];
      switchedOff.set(source.client, [...switches, await offSwitch(root, source)]);
      found.push(...serverEntries(root).map(({ name, written }) => ({ name, written, source })));
    } catch (error) {
      problems.add(messageOf(error));
    }
  }

  for (const server of found) {
    const { name, source } = server;
    if (source.client === 'gemini') server.written = mapStrings(server.written, braceAll);
    const isOff = switchedOff.get(source.client)?.some((turnsOff) => turnsOff(name));
    if (isOff && isObject(server.written)) server.written = { ...server.written, enabled: false };
  }
  return { found, problems: [...problems] };
}

async function readSettings(file: string): Promise<JsonObject> {
  const text = readText(file, MAX_FILE_BYTES)?.text ?? '';
  if (!/\.toml$/i.test(file)) return parseDocument(text, file, { allowRepeatedKeys: true }).value;
  const { parse, TomlError } = await import('smol-toml');
  try {
    return parse(text.replace(/\r(?!\n)/g, '\n'));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, secrets and all.
    const [problem] = error.message.split('\n');
    const place = `${file}, line ${error.line}, column ${error.column}`;
    throw new GaryxError('invalid_config', `${place}: ${problem}.`);
  }
}

/** Claude Code and Gemini CLI note which servers are off outside the servers' entries. */
async function offSwitch(root: JsonObject, { client, file }: Source) {
  const lists = (path: string[], name: string) => {
    const names = valueAt(root, path);
    return Array.isArray(names) ? names.includes(name) : undefined;
  };
  const states =
    client === 'gemini' ? await readSettings(join(file, '../mcp-server-enablement.json')) : {};
  return (name: string) =>
    lists(['disabledMcpServers'], name) === true ||
    lists(['disabledMcpjsonServers'], name) === true ||
    lists(['mcp', 'excluded'], name) === true ||
    lists(['mcp', 'allowed'], name) === false ||
    valueAt(states, [name.toLowerCase(), 'enabled']) === false;
}

/** Gemini CLI expands `$NAME` wherever it stands. */
function braceAll(text: string): string {
  return text.replace(/(?<!\$)\$([A-Z_][A-Z\d_]*)\b/g, '$${$1}');
}
