// Respells an MCP server entry of Claude Code, Claude Desktop, Codex, Cursor, Gemini CLI, VS Code
// or the original Garyx as ours. Variables stay unexpanded, so the result can be written to a file.

import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import type { Finding } from '../conform.ts';
import { dictionary, isUnset, jsonAsText, type KeyPath, mapStrings } from '../keys.ts';

/** Where a file may keep its servers. Ours comes first. */
export const SERVER_SECTIONS = [['mcp_servers'], ['mcpServers'], ['servers'], ['mcp', 'servers']];

const asIs = (value: unknown) => value;
const reference = (name: string) => `\${${name}:-}`;

/** These say something even when they are empty: "no tool at all". */
const ALLOW_LISTS = ['only_tools', 'includeTools', 'enabled_tools', 'allowedTools'];
const DENY_LISTS = ['excludeTools', 'disabled_tools', 'disabledTools'];

const CODEX_TOOL_KEYS = ['approval_mode', 'enabled', 'output_token_limit'];

/** Their key, our key, and what becomes of the value. */
type Synonym = [string, [string, (value: unknown) => unknown]];

const SYNONYMS = new Map<Synonym[0], Synonym[1]>([
  ['type', ['transport', transportName]],
  ['transport', ['transport', transportName]],
  ['httpUrl', ['url', asIs]],
  ['serverUrl', ['url', asIs]],
  ['cwd', ['working_dir', asIs]],
  ['envFile', ['env_file', asIs]],
  ['disabled', ['enabled', opposite]],
  ['timeout', ['timeout_seconds', timeoutInSeconds]],
  ['tool_timeout_sec', ['timeout_seconds', asIs]],
  ['http_headers', ['headers', asIs]],
  ['env_http_headers', ['headers', (names) => mapStrings(names, reference)]],
  ['bearer_token', ['headers', (token) => ({ Authorization: `Bearer ${jsonAsText(token)}` })]],
  ['bearer_token_env_var', ['bearer_token_env', variableName]],
  ['bearer_token_env', ['bearer_token_env', variableName]],
  ['env_vars', ['env', forwardedVariables]],
  ...ALLOW_LISTS.map((key): Synonym => [key, ['only_tools', asIs]]),
  ...DENY_LISTS.map((key): Synonym => [key, ['tools', denyEach]]),
  ['tools', ['tools', toolRules]],
  [
    'default_tools_approval_mode',
    ['tools', (approval_mode) => toolRules({ '*': { approval_mode } })],
  ],
  ['oauth', ['oauth', oauthSettings]],
  ['auth', ['oauth', oauthSettings]],
  ['scopes', ['oauth', (scopes) => oauthSettings({ scopes })]],
]);

/** Keys that neither restrict a server nor change how it is reached. */
const NEEDLESS = new Set([
  ...['name', 'description', 'version', 'gallery', 'dev', 'required', 'trust'],
  ...['alwaysAllow', 'autoApprove', 'startup_timeout_sec', 'startup_timeout_ms'],
]);

export function respellServer(
  written: JsonObject,
  path: KeyPath,
  findings: Finding[] = [],
): JsonObject {
  const entry = dictionary<unknown>();
  for (const [key, given] of Object.entries(written)) {
    const isEmpty = isUnset(given) || (typeof given === 'object' && isEmptyCollection(given));
    if (NEEDLESS.has(key) || (isEmpty && !(given && ALLOW_LISTS.includes(key)))) continue;

    const [ours, convert] = SYNONYMS.get(key) ?? [key, asIs];
    const [known, value] = [entry[ours], convert(given)];
    if (ours === 'tools' && isObject(value)) {
      if (!isEmptyCollection(value)) entry.tools = withRules(known, value);
    } else if (isObject(known) && isObject(value)) {
      entry[ours] = key === 'env_vars' ? { ...value, ...known } : { ...known, ...value };
    } else if (known === undefined || known === value) {
      entry[ours] = value;
    } else {
      const message = `contradicts another key that also means "${ours}". Keep only one.`;
      findings.push({ kind: 'invalid', path: [...path, key], message });
    }
  }
  if (written.httpUrl && isSseUrl(entry.url)) entry.transport ??= 'streamable_http';
  if (entry.args === undefined) Object.assign(entry, splitCommandLine(entry.command));
  return objectOr(mapStrings(entry, braceVariables));
}

export function impliedTransport(entry: JsonObject): string {
  if (entry.url === undefined) return 'stdio';
  return isSseUrl(entry.url) ? 'sse' : 'streamable_http';
}

function isSseUrl(url: unknown): boolean {
  return typeof url === 'string' && /\/sse\/?(\?|$)/.test(url);
}

function isEmptyCollection(value: object | null): boolean {
  return Object.keys(value ?? {}).length === 0;
}

/** Anything but true or false becomes a value that the schema refuses. */
function opposite(value: unknown): unknown {
  const word = jsonAsText(value);
  return word === 'true' || word === 'false' ? word === 'false' : [value];
}

function transportName(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const name = value.trim().toLowerCase();
  if (/^(streamable[-_ ]?)?http$|^remote$/.test(name)) return 'streamable_http';
  if (name === 'local' || name === 'stdio') return 'stdio';
  return name === 'sse' ? name : value;
}

/** Claude Code and Gemini CLI count milliseconds. Whoever writes less than 1000 means seconds. */
function timeoutInSeconds(value: unknown): unknown {
  const amount = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return typeof amount === 'number' && amount >= 1000 ? amount / 1000 : amount;
}

/** The key takes a variable's name, but "${NAME}" can only mean the same. */
function variableName(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.replace(/^\$\{?(?:env:)?(\w+)\}?$/, '$1');
}

function denyEach(list: unknown): unknown {
  if (!Array.isArray(list)) return list;
  return Object.fromEntries(list.map((tool) => [jsonAsText(tool), 'deny']));
}

/** Any of Codex's approval modes but these two asks. */
export function mayRunUnasked(mode: unknown): boolean {
  return mode === 'auto' || mode === 'approve';
}

/** Codex has a table of settings for each tool. */
function toolRules(tools: unknown): unknown {
  if (!isObject(tools)) return tools;
  const rules = Object.entries(tools).flatMap(([tool, settings]) => {
    const isCodex =
      isObject(settings) && Object.keys(settings).every((key) => CODEX_TOOL_KEYS.includes(key));
    if (!isCodex) return [[tool, settings]];
    if (settings.enabled === false) return [[tool, 'deny']];
    return mayRunUnasked(settings.approval_mode ?? 'auto') ? [] : [[tool, 'ask']];
  });
  return Object.fromEntries(rules);
}

/** Of two rules for one glob, the stricter stays. What is not a set of rules is left to be refused. */
export function withRules(known: unknown, added: JsonObject): unknown {
  if (known !== undefined && !isObject(known)) return known;
  const rules = dictionary(Object.entries(known ?? {}));
  for (const [glob, rule] of Object.entries(added)) {
    const old = rules[glob];
    const yields = old === undefined || old === 'allow' || (old === 'ask' && rule !== 'allow');
    if (old !== undefined && [old, rule].some((one) => typeof one === 'object')) {
      // Rules with conditions cannot be ranked, so both stay.
      rules[glob] = [old, rule].flat().map((one) => (isObject(one) ? one : { rule: one }));
    } else if (yields || rule === 'deny') rules[glob] = rule;
  }
  return { ...rules };
}

function forwardedVariables(list: unknown): unknown {
  if (!Array.isArray(list)) return list;
  const names = list.map((item) => jsonAsText(isObject(item) ? item.name : item));
  return Object.fromEntries(names.map((name) => [name, reference(name)]));
}

function oauthSettings(settings: unknown): unknown {
  // A bare "use OAuth" needs no setting: the server asks for a login itself.
  if (settings === true || settings === 'oauth') return {};
  if (!isObject(settings)) return settings;
  const { redirectUri, callbackPort, callback_port, callback_url, enabled: _, ...rest } = settings;
  const redirect = redirectOf(settings);
  const entries = Object.entries({ ...(redirect && { redirect_uri: redirect }), ...rest }).flatMap(
    ([key, value]) => {
      if (key === 'authorization_server_issuer') return [['issuer', value]];
      if (/^scopes?$/.test(key)) {
        return [['scope', Array.isArray(value) ? value.map(jsonAsText).join(' ') : value]];
      }
      const part = /^client_?(id|secret)$/i.exec(key)?.[1];
      return [[part ? `client_${part.toLowerCase()}` : key, value]];
    },
  );
  return Object.fromEntries(entries);
}

/** Given a port alone, Claude Code is sent to localhost, and Codex to 127.0.0.1. */
function redirectOf({ redirectUri, callbackPort, callback_port, callback_url }: JsonObject) {
  const url = jsonAsText(redirectUri ?? callback_url);
  const port = callback_port ? `:${jsonAsText(callback_port)}` : '';
  if (/^(https?:|\$)/.test(url)) {
    return url.replace(/(?<=^http:\/\/(127\.0\.0\.1|localhost))(?=\/)/, port);
  }
  if (callbackPort) return `http://localhost:${jsonAsText(callbackPort)}/callback`;
  return port && `http://127.0.0.1${port}/callback`;
}

/** Cursor takes a whole command line as `command`. A path with spaces in it is left alone. */
function splitCommandLine(line: unknown): JsonObject {
  if (typeof line !== 'string' || !/^[\w.-]+\s+\S/.test(line)) return {};
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const [command, ...args] = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  return { command, args };
}

/**
 * Gemini CLI's `$NAME` becomes `${NAME}`, where it cannot be part of a password. An argument with
 * spaces may be a shell script, whose variables are its own.
 */
function braceVariables(text: string, [key]: KeyPath): string {
  if (key === 'args' && /\s/.test(text) && !/^[\w-]+: ?(\w+ )?\$\w+$/.test(text)) return text;
  return text.replace(/(?<=^|[\s=:/@])\$([A-Z_][A-Z\d_]+)(?=$|[\s:/@&])/g, '$${$1}');
}
