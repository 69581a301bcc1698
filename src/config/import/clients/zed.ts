import { join } from 'node:path';
import { isObject, objectOr } from '../../../base/json.ts';
import { systemOf } from '../../../system/system.ts';
import { jsonAsText } from '../../keys.ts';
import { type Client, inProject, type Settings, valuesAt } from '../client.ts';
import { type Rule, verdictOf } from '../rules.ts';

/** Zed counts seconds, and once counted milliseconds. Nobody waits this many seconds. */
const SURELY_MILLISECONDS = 10_000;

export const zed: Client = {
  sources(places) {
    const folder = systemOf(places.env).dotConfig(places.home, places.env);
    return [
      inProject(places, '.zed/settings.json'),
      { file: join(folder, 'zed', 'settings.json') },
    ];
  },

  entries: ({ context_servers }) => objectOr(context_servers),

  respell({ source: _, settings: __, remote, command, ...rest }) {
    // Older versions keep the program in an object of its own.
    const { path, ...program } = isObject(command) ? command : { path: command };
    const { timeout, ...entry } = { command: path, ...program, ...rest } as Record<string, unknown>;
    const inSeconds = typeof timeout === 'number' && timeout < SURELY_MILLISECONDS;
    return {
      ...entry,
      [inSeconds ? 'timeout_seconds' : 'timeout']: timeout,
      ...(remote === true && { remote }),
    };
  },

  limits({ name, written }, all) {
    const profile = jsonAsText(valuesAt(all, 'agent', 'default_profile')[0] ?? 'write');
    const profiles = new Set(
      valuesAt(all, 'agent', 'profiles').flatMap((one) => Object.keys(objectOr(one))),
    );
    const notes = [...profiles]
      .filter(
        (id) =>
          id !== profile &&
          valuesAt(all, 'agent', 'profiles', id, 'context_servers', name).length > 0,
      )
      .map(
        (id) =>
          `Zed's profile "${id}" has its own choice of these tools, which is not carried over.`,
      );
    const { command, url } = objectOr(written);
    if (!command && !url) {
      notes.push('A Zed extension starts it, so its command is not in the file.');
    }
    return {
      off: valuesAt(all, 'context_servers', name, 'enabled')[0] === false,
      lists: [profileRules(name, profile, all), permissionRules(name, all)],
      notes,
    };
  },
};

function profileRules(server: string, id: string, all: Settings[]): Rule[] {
  const profile = ['agent', 'profiles', id];
  const [enablesAll = id === 'write'] = valuesAt(all, ...profile, 'enable_all_context_servers');
  const switches = valuesAt(all.toReversed(), ...profile, 'context_servers', server, 'tools');
  return [{ '*': enablesAll }, ...switches]
    .flatMap((tools) => Object.entries(objectOr(tools)))
    .map(([tool, on]) => ({ tool, verdict: on === true ? 'allow' : 'deny' }));
}

function permissionRules(server: string, all: Settings[]): Rule[] {
  const [alwaysAllows] = valuesAt(all, 'agent', 'always_allow_tool_actions');
  const [usual = alwaysAllows === false ? 'confirm' : 'allow'] = valuesAt(
    all,
    'agent',
    'tool_permissions',
    'default',
  );
  const prefix = `mcp:${server}:`;
  const own = valuesAt(all.toReversed(), 'agent', 'tool_permissions', 'tools')
    .flatMap((tools) => Object.entries(objectOr(tools)))
    .filter(([key]) => key.startsWith(prefix))
    .flatMap(([key, settings]): Rule[] => {
      // Zed's patterns do not apply to MCP tools.
      const { default: word, default_mode: older } = objectOr(settings);
      return (word ?? older)
        ? [{ tool: key.slice(prefix.length), verdict: verdictOf(word ?? older) }]
        : [];
    });
  return [{ tool: '*', verdict: verdictOf(usual) }, ...own];
}
