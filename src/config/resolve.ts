// Turns the file's JSON into the config in use. A fault costs as little as is safe. An unknown key
// is ignored, a bad server or account is left out, and a search key that is not set turns search
// off. Any other fault refuses the file.

import { isObject, type JsonObject, objectOr } from '../base/json.ts';
import { resolveAccounts } from './accounts.ts';
import { resolveAgents, strayFallbacks, strayServers, strayToolRules } from './agents.ts';
import { conform, type Finding, sentence } from './conform.ts';
import { dictionary, didYouMean, formatKey, isUnset, valueAt } from './keys.ts';
import { reachableTargets } from './notify.ts';
import type { Surroundings } from './paths.ts';
import { locateSandbox } from './sandbox/sandbox.ts';
import { PROBE_AGENT } from './schema/agents.ts';
import { Config } from './schema/config.ts';
import type { McpServerConfig } from './schema/servers.ts';
import { Secrets } from './secrets/secrets.ts';
import { resolveServer, serverEntries } from './servers/servers.ts';
import { respellServer, SERVER_SECTIONS } from './servers/spellings.ts';
import { resolveShortcuts } from './shortcuts.ts';
import { expand } from './variables.ts';

const SEARCH_KEY = ['gateway', 'search', 'api_key'];
const SEARCH_KEY_VARIABLE = 'GEMINI_API_KEY';

/** The config is undefined exactly when there are errors. */
export function resolveConfig(root: JsonObject, around: Surroundings) {
  const findings: Finding[] = [];
  const base = conform(Config, ownKeys(root, findings), [], { findings, scopeAt: () => around });
  const agents = resolveAgents(objectOr(root.agents), around, findings);
  checkAuthToken(root, around, findings);
  checkDefaultAgent(root, Object.keys(agents), around, findings);

  const lacksSearchKey = ({ kind, path }: Finding) =>
    kind === 'unset' && formatKey(path) === formatKey(SEARCH_KEY);
  const isMinor = (finding: Finding) => finding.kind === 'unknown' || lacksSearchKey(finding);
  const errors = findings.filter((finding) => !isMinor(finding));
  const warnings = findings.filter(isMinor);

  const { servers, brokenServers } = resolveServers(root, around, warnings);
  const serverNames = [...Object.keys(servers), ...brokenServers.keys()];
  const agentIds = [...Object.keys(agents), PROBE_AGENT];
  warnings.push(
    ...strayServers(agents, serverNames),
    ...strayToolRules(agents, servers, serverNames),
    ...strayFallbacks(agents, agentIds),
  );
  const commands = resolveShortcuts(root.commands, around, warnings);
  const { accounts, channels } = resolveAccounts(root, agentIds, around, warnings);

  const secrets = findSecrets(root, servers, around);
  const report = { errors, warnings, brokenServers, accounts, secrets };
  if (!base || errors.length > 0) return { ...report, config: undefined };

  base.gateway.notify = reachableTargets(base.gateway, accounts, warnings);
  const { search, sandbox } = base.gateway;
  if (sandbox) base.gateway.sandbox = locateSandbox(sandbox, around);
  for (const agent of Object.values(agents)) {
    const own = locateSandbox(agent.sandbox ?? sandbox, around);
    if (own) agent.sandbox = own;
  }
  if (findings.some(lacksSearchKey)) delete search.api_key;
  else if (!search.api_key && around.env[SEARCH_KEY_VARIABLE]?.trim()) {
    search.api_key = around.env[SEARCH_KEY_VARIABLE].trim();
    secrets.addVariable(SEARCH_KEY_VARIABLE);
  }
  const config: Config = { ...base, agents, mcp_servers: servers, channels, commands };
  return { ...report, config };
}

/** The top level without the entries that are resolved one by one, or that only editors read. */
function ownKeys(root: JsonObject, findings: Finding[]): JsonObject {
  const rest = { ...root };
  for (const key of ['$schema', 'inputs', 'commands', 'channels']) delete rest[key];
  for (const section of [['agents'], ...SERVER_SECTIONS]) {
    const [key = '', inner] = section;
    const entries = valueAt(root, section);
    if (!isObject(entries) && !isUnset(entries)) {
      const message = 'must be an object in { }, with a name for each entry.';
      findings.push({ kind: 'invalid', path: section, message });
    }
    // An `mcp` that holds more than its servers stays, and is reported as unknown.
    const holdsNothingElse = entries && Object.keys(objectOr(root[key])).length === 1;
    if (!inner || holdsNothingElse) delete rest[key];
  }
  return rest;
}

/** An empty variable must not quietly swap the user's token for a generated one. */
function checkAuthToken(root: JsonObject, around: Surroundings, findings: Finding[]): void {
  const path = ['gateway', 'auth_token'];
  const written = valueAt(root, path);
  if (typeof written !== 'string') return;
  const { text, used } = expand(written, around);
  if (text === '' && used.length > 0) {
    findings.push({ kind: 'unset', path, message: `${used[0]} is empty. Set it to the token.` });
  }
}

function checkDefaultAgent(
  root: JsonObject,
  usable: string[],
  around: Surroundings,
  findings: Finding[],
): void {
  if (typeof root.default_agent !== 'string') return;
  const { text: id, problems } = expand(root.default_agent, around);
  const ids = [...usable, PROBE_AGENT];
  const isReported = findings.some(({ kind, path }) => kind !== 'unknown' && path[1] === id);
  if (id === '' || ids.includes(id) || problems.length > 0 || isReported) return;
  const message = `must be one of ${ids.join(', ')}.${didYouMean(id, ids)}`;
  findings.push({ kind: 'invalid', path: ['default_agent'], message });
}

function resolveServers(root: JsonObject, around: Surroundings, warnings: Finding[]) {
  const servers = dictionary<McpServerConfig>();
  const brokenServers = new Map<string, string>();
  for (const { name, written, path } of serverEntries(root)) {
    if (name in servers || brokenServers.has(name)) {
      const message = 'ignored, since another section has a server of this name.';
      warnings.push({ kind: 'unknown', path, message });
      continue;
    }
    const { server, findings } = resolveServer(written, path, around);
    if (server) servers[name] = server;
    else brokenServers.set(name, findings.map(sentence).join(' '));

    const consequence = ({ kind }: Finding) => (kind === 'unknown' ? '' : ' The server is off.');
    warnings.push(...findings.map((one) => ({ ...one, message: one.message + consequence(one) })));
  }
  return { servers, brokenServers };
}

function findSecrets(root: JsonObject, servers: Config['mcp_servers'], { env }: Surroundings) {
  const secrets = new Secrets(env);
  secrets.scan(root.gateway, ['gateway']);
  secrets.scan(root.channels, ['channels']);
  // As written, a broken entry counts too. As resolved, an entry includes its env_file.
  for (const { name, written } of serverEntries(root)) {
    secrets.scan(respellServer(objectOr(written), []), ['mcp_servers', name]);
  }
  for (const [name, server] of Object.entries(servers)) secrets.scan(server, ['mcp_servers', name]);
  return secrets;
}
