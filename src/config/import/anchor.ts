// Another client starts a server in the folder that it has open. We start one in whichever workspace
// a thread has, so an entry that was written for one folder must have that folder written into it.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { type JsonObject, objectOr } from '../../base/json.ts';
import { expandTilde } from '../home.ts';
import { mapStrings } from '../keys.ts';
import { asLiteral, WORKSPACE } from '../variables.ts';
import type { Source } from './client.ts';

/** `${name}`, `${env:name}` or `${name:-default}`, and `$name` as a shell script has it. */
const variable = (names: string) =>
  new RegExp(`(?<!\\$)\\$(?:\\{(?:env:)?(?:${names})(?::-[^{}]*)?\\}|(?:${names})\\b)`, 'g');

const PROJECT = variable('workspaceFolder|workspaceRoot|workspacePath|CLAUDE_PROJECT_DIR|PWD|cwd');
const PROJECT_NAME = variable('workspaceFolderBasename');
/** The gateway would take these from its own start, or not know them. */
const CURRENT_FOLDER = /(?<!\$)\$\{(?:env:)?(?:PWD|cwd|workspacePath)\}/g;
const PLUGIN_ROOT = variable('CLAUDE_PLUGIN_ROOT|PLUGIN_ROOT|extensionPath');
const PLUGIN_DATA = variable('CLAUDE_PLUGIN_DATA');
/** Claude Code asks for these when a plugin is enabled. */
const PLUGIN_OPTION = /\$\{user_config\.([\w.-]+)\}/g;

/** The entry with its paths meaning what they meant there, and what to tell the user. */
export function anchorPaths(given: JsonObject, source: Source, env: Environment) {
  const { file, plugin, nearest } = source;
  const notes: string[] = [];
  let entry = given;
  const replace = (pattern: RegExp | string, text: string) => {
    const change = (written: string) => written.replaceAll(pattern, () => text);
    entry = { ...objectOr(mapStrings(entry, change)) };
  };
  const resolveFrom = (folder: string) => {
    for (const key of ['env_file', 'working_dir']) {
      if (isRelative(entry[key])) entry[key] = resolve(asLiteral(folder), entry[key]);
    }
  };

  const pluginRoot = plugin?.root ?? nearest ?? source.project;
  if (pluginRoot && (mentions(entry, PLUGIN_ROOT) || (plugin && usesFilesIn(entry, pluginRoot)))) {
    if (usesFilesIn(entry, pluginRoot)) entry.working_dir ??= '.';
    replace(PLUGIN_ROOT, asLiteral(pluginRoot));
    resolveFrom(pluginRoot);
    notes.push(`It runs from ${pluginRoot}. If an update moves the plugin, import it again.`);
  }
  if (plugin?.data) replace(PLUGIN_DATA, asLiteral(plugin.data));
  entry = { ...objectOr(mapStrings(entry, (text) => text.replace(PLUGIN_OPTION, '$${input:$1}'))) };

  const project = source.project ?? (nearest && usesFilesIn(given, nearest) ? nearest : undefined);
  if (project) {
    replace(`\${workspaceFolder:${basename(project)}}`, WORKSPACE);
    replace(PROJECT, asLiteral(project));
    replace(PROJECT_NAME, asLiteral(basename(project)));
    resolveFrom(project);
    if (entry.command === undefined) {
      notes.push(
        `It was set up for ${project}, but every thread can use it, with its own workspace as the root.`,
      );
    } else {
      entry.working_dir ??= asLiteral(project);
      entry.root_dir ??= asLiteral(project);
      notes.push(`It stays tied to ${project}, but every thread can use it.`);
    }
  } else {
    replace(CURRENT_FOLDER, WORKSPACE);
    // In garyx.json, a relative path would start in the gateway's own folder.
    if (isRelative(entry.env_file)) entry.env_file = resolve(dirname(file), entry.env_file);
    if (isRelative(entry.working_dir)) entry.working_dir = `${WORKSPACE}/${entry.working_dir}`;
    if (isRelative(entry.command) && entry.command.includes('/')) entry.working_dir ??= WORKSPACE;
    if (mentions(entry, PROJECT)) notes.push("Its paths follow each thread's workspace.");
  }

  const from = typeof entry.working_dir === 'string' ? entry.working_dir : undefined;
  if (entry.scope !== 'shared' && [entry.args].flat().some((arg) => isFolder(arg, from, env))) {
    notes.push(
      `If it asks for roots, as server-filesystem does, it gets ${project ?? "the thread's workspace"} in place of the folders in its arguments. "scope": "shared" keeps it to them.`,
    );
  }
  return { entry, notes };
}

function usesFilesIn(entry: JsonObject, folder: string): boolean {
  const isFile = (word: unknown) =>
    isRelative(word) && /\w[./]|[./]\w/.test(word) && existsSync(resolve(folder, word));
  const words = [entry.command, entry.args, Object.values(objectOr(entry.env))].flat();
  return (
    [entry.env_file, entry.working_dir].some(isRelative) ||
    mentions(entry.env_file, PROJECT) ||
    words.some((word) =>
      isFile(typeof word === 'string' ? word.replace(/^-[\w-]+=/, '').replace(PROJECT, '.') : word),
    )
  );
}

function mentions(value: unknown, pattern: RegExp): boolean {
  return JSON.stringify(value ?? '').search(pattern) !== -1;
}

function isRelative(path: unknown): path is string {
  return typeof path === 'string' && !isAbsolute(path) && !/^[~$]/.test(path);
}

function isFolder(word: unknown, from: string | undefined, env: Environment): boolean {
  if (typeof word !== 'string' || !/^[/~.]/.test(word) || (isRelative(word) && !from)) return false;
  const path = resolve(from ?? '', expandTilde(word, env));
  return existsSync(path) && statSync(path).isDirectory();
}
