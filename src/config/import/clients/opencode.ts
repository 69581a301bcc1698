// Version 1 keeps servers in `mcp` and rules in `tools` and `permission`. Version 2 keeps them in
// `mcp.servers` and `permissions`.
import { basename, join } from 'node:path';
import { isObject, type JsonObject, objectOr } from '../../../base/json.ts';
import { jsonAsText, mapStrings } from '../../keys.ts';
import { type Client, configFolder, inProject, valuesAt } from '../client.ts';
import { cleanedNameNotes, type Rule, restricts, rulesAfter, verdictOf } from '../rules.ts';

const FILES = ['opencode.jsonc', 'opencode.json'];

export const opencode: Client = {
  sources(places) {
    const folder = join(configFolder(places), 'opencode');
    const { OPENCODE_CONFIG } = places.env;
    return [
      ...[...FILES.map((file) => `.opencode/${file}`), ...FILES].map((file) =>
        inProject(places, file),
      ),
      ...(OPENCODE_CONFIG ? [{ file: OPENCODE_CONFIG }] : []),
      ...[...FILES, 'config.json'].map((file) => ({ file: join(folder, file) })),
    ];
  },
  mergesEntries: true,

  entries({ mcp }) {
    const { servers, timeout: _, ...direct } = objectOr(mcp);
    return { ...direct, ...objectOr(servers) };
  },

  respell({ type, command, environment, timeout, oauth, codemode: _, ...rest }) {
    const [program, ...args] = [command].flat();
    const { callbackPort, ...settings } = objectOr(oauth);
    const redirect = `http://127.0.0.1:${jsonAsText(callbackPort ?? 19_876)}/mcp/oauth/callback`;
    const isFixed = (callbackPort || settings.clientId) && !settings.redirectUri;
    const entry = {
      // A remote server may speak either transport, which its URL tells better.
      ...(type !== 'remote' && { type }),
      command: program,
      ...(Array.isArray(command) && program !== undefined && { args }),
      env: environment,
      timeout: isObject(timeout) ? timeout.execution : timeout,
      oauth: isFixed ? { ...settings, redirectUri: redirect } : settings,
      ...rest,
    };
    return objectOr(mapStrings(entry, respellVariables));
  },

  limits({ name }, all) {
    const prefix = `${name.replace(/[^\w-]/g, '_')}_`;
    const overridingLast = all.toReversed();
    const agents = [
      ...valuesAt(overridingLast, 'agent'),
      ...valuesAt(overridingLast, 'agents'),
    ].flatMap((section) => Object.entries(objectOr(section)));
    const [usual = 'build'] = valuesAt(all, 'default_agent');
    const scopes = [
      ...overridingLast.map(({ root }) => root),
      ...agents.filter(([id]) => id === usual).map(([, agent]) => objectOr(agent)),
    ];
    const rules = scopes.flatMap((scope) => rulesIn(scope, prefix));
    const others = agents
      .filter(([id, agent]) => id !== usual && restricts(rulesIn(objectOr(agent), prefix)))
      .map(
        ([id]) =>
          `OpenCode's agent "${id}" has rules of its own for it, which are not carried over.`,
      );
    return {
      off: valuesAt(all, 'mcp', name, 'enabled')[0] === false,
      lists: [rules],
      notes: [...others, ...cleanedNameNotes(rules)],
    };
  },
};

/** We read no value from a file, and copy no secret from one, so a variable stands in. */
function respellVariables(text: string): string {
  return text
    .replace(/(?<!\$)\{env:(\w+)\}/g, '$${$1}')
    .replace(/(?<!\$)\{file:([^}]+)\}/g, (_, file) => `\${input:file-${basename(file)}}`);
}

function rulesIn({ tools, permission, permissions }: Readonly<JsonObject>, prefix: string): Rule[] {
  const rules = (action: unknown, resource: unknown, effect: unknown) =>
    rulesAfter(prefix, jsonAsText(action), verdictOf(effect)).map((rule) =>
      resource === '*' ? rule : { ...rule, conditional: true },
    );
  const byResource = (value: unknown) =>
    Object.entries(typeof value === 'string' ? { '*': value } : objectOr(value));
  return [
    ...Object.entries(objectOr(tools)).flatMap(([action, on]) =>
      rules(action, '*', on === true ? 'allow' : 'deny'),
    ),
    ...byResource(permission).flatMap(([action, value]) =>
      byResource(value).flatMap(([resource, effect]) => rules(action, resource, effect)),
    ),
    ...[permissions]
      .flat()
      .filter(isObject)
      .flatMap(({ action, resource = '*', effect }) => rules(action, resource, effect)),
  ];
}
