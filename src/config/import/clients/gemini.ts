import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isObject, type JsonObject, objectOr } from '../../../base/json.ts';
import { jsonAsText, mapStrings } from '../../keys.ts';
import { GEMINI_MACHINE_FOLDER } from '../../logins/machine-settings.ts';
import {
  type Client,
  forRules,
  inProject,
  type Settings,
  type Source,
  stringsAt,
  valuesAt,
} from '../client.ts';
import { type Rule, rulesAfter, type Verdict, verdictOf } from '../rules.ts';

const ENABLEMENT = 'mcp-server-enablement.json';
const CONDITIONS = ['argsPattern', 'modes', 'interactive', 'toolAnnotations', 'subagent'];
/** A name without a server matches any server's tool, but these can only mean its own. */
const OWN_TOOL = /^run_shell_command$|^[A-Z]\w+Tool$|\(/;

export const gemini: Client = {
  sources(places) {
    const folder = join(places.env.GEMINI_CLI_HOME || places.home, '.gemini');
    const rules = [
      { file: join(GEMINI_MACHINE_FOLDER, 'settings.json') },
      { file: join(folder, ENABLEMENT) },
      ...policies({ file: join(GEMINI_MACHINE_FOLDER, 'policies') }),
      ...policies({ file: join(folder, 'policies') }),
      ...policies(inProject(places, '.gemini/policies')),
    ];
    return [
      inProject(places, '.gemini/settings.json'),
      { file: join(folder, 'settings.json') },
      ...rules.map(forRules),
    ];
  },

  // Gemini CLI expands `$NAME` wherever it stands.
  respell: (written) =>
    objectOr(
      mapStrings(written, (text) => text.replace(/(?<!\$)\$([A-Z_][A-Z\d_]*)\b/g, '$${$1}')),
    ),

  limits({ name }, all) {
    const named = (verdict: Verdict, ...path: string[]) =>
      stringsAt(all, ...path).flatMap((tool) => rulesFor(name, tool, verdict));
    const core: Rule[] = [{ tool: '*', verdict: 'deny' }, ...named('allow', 'tools', 'core')];
    const notes =
      valuesAt(all, 'tools', 'core').length > 0 && core.length === 1
        ? ['tools.core may keep its tools from Gemini CLI. That is not carried over.']
        : [];
    const folders = new Set(all.map(({ file }) => dirname(file)));
    const tiers = [...folders].map((folder) => all.filter(({ file }) => dirname(file) === folder));
    return {
      off: isSwitchedOff(name, all),
      lists: [
        [...named('deny', 'tools', 'exclude'), ...named('deny', 'excludeTools')],
        named('ask', 'tools', 'confirmationRequired'),
        core.length > 1 ? core : [],
        ...tiers.map((tier) => policyRules(name, tier)),
      ],
      notes,
    };
  },
};

function isSwitchedOff(server: string, all: Settings[]): boolean {
  const excluded = [...stringsAt(all, 'mcp', 'excluded'), ...stringsAt(all, 'excludeMCPServers')];
  const allowLists = [...valuesAt(all, 'mcp', 'allowed'), ...valuesAt(all, 'allowMCPServers')];
  const switches = all.filter(({ file }) => file.endsWith(ENABLEMENT));
  return (
    excluded.includes(server) ||
    allowLists.some((list) => Array.isArray(list) && !list.includes(server)) ||
    valuesAt(switches, server.toLowerCase(), 'enabled').includes(false)
  );
}

function policies(folder: Source): Source[] {
  const files = existsSync(`${folder.file}/`) ? readdirSync(folder.file) : [];
  return files
    .filter((file) => file.endsWith('.toml'))
    .map((file) => ({ ...folder, file: join(folder.file, file) }));
}

function rulesFor(server: string, tool: string, verdict: Verdict): Rule[] {
  if (OWN_TOOL.test(tool)) return [];
  // Older versions wrote `server__tool`. Newer ones have deprecated that, so it may only restrict.
  if (tool.startsWith(`${server}__`)) {
    return verdict === 'allow' ? [] : rulesAfter(`${server}__`, tool, verdict);
  }
  if (!tool.startsWith('mcp_')) return [{ tool, verdict }];
  return rulesAfter(`mcp_${server.replace(/^mcp_/, '')}_`, tool, verdict);
}

/** The rules of one folder of policies, with the highest priority last. */
function policyRules(server: string, tier: Settings[]): Rule[] {
  // Among rules of one priority, the strictest goes last.
  const rank = ({ priority, decision }: JsonObject) =>
    Number(jsonAsText(priority ?? 0)) + { allow: 0, ask: 0.25, deny: 0.5 }[verdictOf(decision)];
  return valuesAt(tier, 'rule')
    .flat()
    .filter(isObject)
    .filter(({ mcpName = '*' }) => mcpName === '*' || mcpName === server)
    .sort((one, other) => rank(one) - rank(other))
    .flatMap((policy) => rulesOfPolicy(server, policy));
}

function rulesOfPolicy(server: string, policy: JsonObject): Rule[] {
  const mayBeOfServer = (tool: string) =>
    policy.mcpName !== undefined || /^(\*$|mcp_)/.test(tool) || tool.startsWith(`${server}__`);
  const conditional = CONDITIONS.some((key) => key in policy);
  return [policy.toolName ?? '*']
    .flat()
    .map(jsonAsText)
    .filter(mayBeOfServer)
    .flatMap((tool) => rulesFor(server, tool, verdictOf(policy.decision)))
    .map((rule) => ({ ...rule, conditional }));
}
