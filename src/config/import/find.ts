// Reads the MCP servers that are set up for other programs. Their files are never written.
import { existsSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { MiB } from '../../base/bytes.ts';
import type { Environment } from '../../base/environment.ts';
import { messageOf } from '../../base/errors.ts';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { readText } from '../file.ts';
import { userHome } from '../home.ts';
import { parseDocument } from '../jsonc/parse.ts';
import { valueAt } from '../keys.ts';
import { serverEntries } from '../servers/servers.ts';
import { SERVER_SECTIONS } from '../servers/spellings.ts';
import {
  type Client,
  type FoundServer,
  forRules,
  type Places,
  type Settings,
  type Source,
} from './client.ts';
import { claudeDesktop, cursor, vscode } from './clients/apps.ts';
import { claudeCode, pluginAt } from './clients/claude-code.ts';
import { codex } from './clients/codex.ts';
import { gemini } from './clients/gemini.ts';
import { opencode } from './clients/opencode.ts';
import { zed } from './clients/zed.ts';

/** Claude Code keeps history in the same file as its servers. */
const MAX_FILE_BYTES = 128 * MiB;

const CLIENTS = {
  'claude-code': claudeCode,
  'claude-desktop': claudeDesktop,
  codex,
  gemini,
  cursor,
  vscode,
  opencode,
  zed,
};
export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

const PLUGIN_FILE = /^(\.?mcp|gemini-extension|\.\w+-plugin\/plugin)\.json$/;
const SECTIONS = [...SERVER_SECTIONS.map((path) => path.join('.')), 'mcp', 'context_servers'];

/** For a file that could be anyone's. It may hold the rules of either client that writes `mcpServers`. */
const anyClient: Client = {
  sources: () => [],
  limits(server, all) {
    const both = [claudeCode, gemini].map((client) => client.limits(server, all));
    return {
      off: both.some(({ off }) => off),
      lists: both.flatMap(({ lists = [] }) => lists),
      notes: both.flatMap(({ notes = [] }) => notes),
    };
  },
};

/**
 * The servers in `files`, or else in the usual files of the user and of the project in `folder`.
 * A project's own come first. A file that cannot be read is a problem to report, and costs no other.
 */
export async function findServers(
  env: Environment,
  folder: string,
  { files = [], clients = CLIENT_NAMES }: { files?: string[]; clients?: ClientName[] } = {},
) {
  const reader = new Reader(env);
  const found: FoundServer[] = [];
  for (const file of files) found.push(...(await reader.serversIn(file, folder)));
  if (files.length === 0) {
    for (const name of CLIENT_NAMES.filter((one) => clients.includes(one))) {
      const client = CLIENTS[name];
      found.push(...(await reader.serversOf(client, await reader.sourcesOf(client, folder))));
    }
    found.sort((one, other) => Number(!one.source.project) - Number(!other.source.project));
  }
  return { found, problems: [...reader.problems.values()] };
}

class Reader {
  /** By file. */
  readonly problems = new Map<string, string>();
  readonly #read = new Map<string, Readonly<JsonObject>>();

  constructor(private readonly env: Environment) {}

  async sourcesOf(client: Client, project: string): Promise<Source[]> {
    const sources = await client.sources(this.#places(project));
    // In the home folder, the user's own files stand where a project's would.
    const isUsers = (file: string) => sources.some((one) => one.file === file && !one.project);
    return sources.filter(({ file, project, within }) => !project || within || !isUsers(file));
  }

  async serversOf(client: Client, sources: Source[]): Promise<FoundServer[]> {
    const all: Settings[] = [];
    for (const source of sources) {
      const root = objectOr(valueAt(await this.#rootOf(source.file), source.within ?? []));
      all.push({ ...source, root });
    }
    const entries = all.flatMap(({ root, ...source }) =>
      entriesOf(client, root, source).map(([name, written]) => ({ name, written, source })),
    );
    const unread = sources.find(({ file, plugin }) => !plugin && this.problems.has(file));

    return (client.mergesEntries ? merge(entries) : entries)
      .filter(({ source }) => !source.rulesOnly)
      .map((server) => {
        const limits = client.limits(server, all);
        if (unread) {
          limits.off = true;
          limits.notes = [`${unread.file} may restrict it, and cannot be read.`];
        }
        const { written } = server;
        const respelt = isObject(written) ? client.respell?.(written, all) : undefined;
        return { ...server, written: respelt ?? written, limits };
      });
  }

  async serversIn(file: string, folder: string): Promise<FoundServer[]> {
    if (!existsSync(file)) throw new GaryxError('not_found', `There is no file ${file}.`);
    const { client, sources } = await this.#identify(file, folder);
    const others = (source: Source) =>
      source.file === file ? { ...source, rulesOnly: false } : forRules(source);
    const found = await this.serversOf(client, sources.map(others));
    if (found.length === 0 && !this.problems.has(file)) {
      const places = `${SECTIONS.join(', ')}, and for entries with a command or a url at the top`;
      this.problems.set(file, `${file} has no MCP servers. Garyx looked in ${places}.`);
    }
    return found;
  }

  /** Whose file this is, by its place or else by its shape, and which other files bear on it. */
  async #identify(file: string, folder: string) {
    // A project's file lies in its root, or in a hidden folder there.
    const parent = dirname(file);
    const root =
      basename(parent).startsWith('.') && basename(file) !== '.mcp.json' ? dirname(parent) : parent;
    const plugin = PLUGIN_FILE.test(relative(root, file))
      ? await pluginAt(this.#places(root), root)
      : undefined;
    for (const project of plugin ? [folder] : [folder, parent, root]) {
      for (const client of Object.values(CLIENTS)) {
        const sources = await this.sourcesOf(client, project);
        if (sources.some((source) => source.file === file)) return { client, sources };
      }
    }

    const client = plugin ? claudeCode : clientByShape(file, await this.#rootOf(file));
    const own: Source = plugin ? { file, plugin } : { file, nearest: root };
    const ofUser = (await this.sourcesOf(client, folder)).filter(({ project }) => !project);
    return { client, sources: [own, ...ofUser] };
  }

  #places(project: string): Places {
    return { env: this.env, home: userHome(this.env), project, read: (file) => this.#rootOf(file) };
  }

  async #rootOf(file: string): Promise<Readonly<JsonObject>> {
    const root =
      this.#read.get(file) ??
      (await readSettings(file).catch((error) => {
        this.problems.set(file, messageOf(error));
        return {};
      }));
    this.#read.set(file, root);
    return root;
  }
}

function clientByShape(file: string, root: Readonly<JsonObject>): Client {
  if (/\.toml$/i.test(file)) return codex;
  if (root.context_servers) return zed;
  const entries = Object.values(opencode.entries?.(root) ?? {}).map(objectOr);
  const isOpenCodes = ({ type, command }: Readonly<JsonObject>) =>
    type === 'remote' || Array.isArray(command);
  return entries.some(isOpenCodes) ? opencode : anyClient;
}

function entriesOf(
  client: Client,
  root: Readonly<JsonObject>,
  source: Source,
): [string, unknown][] {
  if (client.entries) return Object.entries(client.entries(root));
  const inSections = serverEntries(root);
  const mayBeBare = source.nearest !== undefined || /mcp[^/]*\.json$/.test(source.file);
  if (inSections.length > 0 || !mayBeBare) {
    return inSections.map(({ name, written }) => [name, written]);
  }

  // A plugin's file often has no section. Nor has a package.json, whose objects also hold URLs.
  const entries = Object.entries(root).filter(([key]) => !key.startsWith('$'));
  const isBare =
    entries.every(([, one]) => isObject(one)) && entries.some(([, one]) => isServer(one));
  return isBare ? entries : [];
}

function isServer(written: unknown): boolean {
  const { command, url, httpUrl, serverUrl, type } = objectOr(written);
  return Boolean(command ?? url ?? httpUrl ?? serverUrl) && type !== 'command';
}

/** Lays each entry that only adjusts a server over the next one of its name. */
function merge<Entry extends { name: string; written: unknown; source: Source }>(entries: Entry[]) {
  const overlay = (base: unknown, top: unknown): unknown => {
    if (!isObject(base) || !isObject(top)) return top;
    const own = Object.entries(top).map(([key, value]) => [key, overlay(base[key], value)]);
    return { ...base, ...Object.fromEntries(own) };
  };
  const merged: Entry[] = [];
  for (const entry of entries) {
    const index = merged.findIndex(
      ({ name, written }) => name === entry.name && !isServer(written),
    );
    const top = merged[index];
    if (top) merged[index] = { ...top, written: overlay(entry.written, top.written) };
    if (!top || (top.source.rulesOnly && !entry.source.rulesOnly)) merged.push(entry);
  }
  return merged;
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
