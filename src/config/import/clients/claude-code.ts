import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isObject, objectOr } from '../../../base/json.ts';
import { jsonAsText } from '../../keys.ts';
import { CLAUDE_MACHINE_FOLDER } from '../../logins/machine-settings.ts';
import {
  type Client,
  forRules,
  inProject,
  type Places,
  type Settings,
  type Source,
  stringsAt,
  valuesAt,
} from '../client.ts';
import { cleanedNameNotes, type Rule, rulesAfter, type Verdict } from '../rules.ts';

const MANIFEST = '.claude-plugin/plugin.json';

export const claudeCode: Client = {
  async sources(places) {
    const { env, home, project } = places;
    const file = join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
    const folder = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
    const settings = [
      { file: join(CLAUDE_MACHINE_FOLDER, 'managed-settings.json') },
      inProject(places, '.claude/settings.local.json'),
      inProject(places, '.claude/settings.json'),
      { file: join(folder, 'settings.json') },
    ];
    return [
      { file, project, within: ['projects', project] },
      inProject(places, '.mcp.json'),
      { file },
      ...(await installedPlugins(places, join(folder, 'plugins'))),
      ...settings.map(forRules),
    ];
  },

  limits({ name: ownName, source: { plugin } }, all) {
    const name = plugin ? `plugin:${plugin.id.split('@')[0]}:${ownName}` : ownName;
    // There too, the strictest match wins.
    const rules = [...rulesFor(name, 'ask', all), ...rulesFor(name, 'deny', all)];
    const { isBarred, isInDoubt } = judgeByServerLists(name, all);
    const disabled = [
      ...stringsAt(all, 'disabledMcpServers'),
      ...stringsAt(all, 'disabledMcpjsonServers'),
    ];
    const isPluginOff = plugin && valuesAt(all, 'enabledPlugins', plugin.id)[0] === false;

    const notes = cleanedNameNotes(rules);
    if (isInDoubt) {
      notes.push(
        'Claude Code allows or denies servers by command or URL. Check that it allows this one.',
      );
    }
    if (mayHookMcpCalls(all)) {
      notes.push('A PreToolUse hook may check its calls there. Garyx does not run that hook.');
    }
    const off = isBarred || disabled.includes(name) || isPluginOff;
    return { off, lists: rules.map((rule) => [rule]), notes };
  },
};

function rulesFor(name: string, verdict: Verdict, all: Settings[]): Rule[] {
  const server = `mcp__${name.replace(/[^\w-]/g, '_')}`;
  return stringsAt(all, 'permissions', verdict).flatMap((written) => {
    const [pattern = '', condition] = written.split('(');
    const rules = rulesAfter(`${server}__`, pattern === server ? '*' : pattern, verdict);
    return rules.map((rule) => ({ ...rule, conditional: condition !== undefined }));
  });
}

/** An entry of these lists that has no name goes by a command or a URL, which we do not compare. */
function judgeByServerLists(name: string, all: Settings[]) {
  const listsAt = (key: string) => valuesAt(all, key).filter(Array.isArray);
  const namesIn = (lists: unknown[][]) => lists.flat().map((item) => objectOr(item).serverName);
  const allowLists = listsAt('allowedMcpServers');
  const allowed = namesIn(allowLists);
  const denied = namesIn(listsAt('deniedMcpServers'));
  const mayBeAllowed =
    allowLists.length === 0 || allowed.includes(name) || allowed.includes(undefined);
  return {
    isBarred: denied.includes(name) || !mayBeAllowed,
    isInDoubt: [...allowed, ...denied].includes(undefined),
  };
}

function mayHookMcpCalls(all: Settings[]): boolean {
  return valuesAt(all, 'hooks', 'PreToolUse')
    .flat()
    .map((hook) => objectOr(hook).matcher)
    .some((matcher) => !matcher || /mcp|^\.?\*$/.test(jsonAsText(matcher)));
}

async function installedPlugins(places: Places, folder: string): Promise<Source[]> {
  const { plugins } = await places.read(join(folder, 'installed_plugins.json'));
  const sources: Source[] = [];
  for (const [id, installs] of Object.entries(objectOr(plugins))) {
    for (const { installPath: root, projectPath } of [installs].flat().filter(isObject)) {
      if (typeof root !== 'string' || (projectPath && projectPath !== places.project)) continue;
      const plugin = { id, root, data: join(folder, 'data', id.replace(/[^\w-]/g, '-')) };
      const project = projectPath ? places.project : undefined;
      // The manifest holds servers, or names the files that do.
      const { mcpServers } = await places.read(join(root, MANIFEST));
      const named = [mcpServers].flat().filter((file) => /^[^:]+\.json$/.test(jsonAsText(file)));
      const files = new Set(
        ['.mcp.json', MANIFEST, ...named].map((file) => resolve(root, String(file))),
      );
      sources.push(...[...files].map((file) => ({ file, project, plugin })));
    }
  }
  return sources;
}

/** The plugin whose folder this is, if it is one's. */
export async function pluginAt({ read }: Places, root: string): Promise<Source['plugin']> {
  const manifest = [MANIFEST, '.codex-plugin/plugin.json', 'gemini-extension.json']
    .map((file) => join(root, file))
    .find((file) => existsSync(file));
  if (!manifest) return undefined;
  return { id: jsonAsText((await read(manifest)).name ?? basename(root)), root };
}
