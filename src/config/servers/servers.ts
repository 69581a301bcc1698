import { unescape as percentDecoded } from 'node:querystring';
import { parseEnv } from 'node:util';
import type * as z from 'zod';
import { messageOf } from '../../base/errors.ts';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import { conform, type Finding } from '../conform.ts';
import { readText } from '../file.ts';
import { type KeyPath, valueAt } from '../keys.ts';
import { absolutePath, locateProgram, type Surroundings } from '../paths.ts';
import { locateSandbox } from '../sandbox/sandbox.ts';
import { HttpServerConfig, type McpServerConfig, StdioServerConfig } from '../schema/servers.ts';
import { variableOf } from '../variables.ts';
import { idleExceptions, listRules } from './rules.ts';
import { impliedTransport, respellServer, SERVER_SECTIONS } from './spellings.ts';

/** With the CLIs' `mcp__<server>__` prefix, this leaves 17 of 64 characters for a tool's name. */
const MAX_NAME_LENGTH = 40;

/** All but ours are Claude Code's, which refuses them. */
const RESERVED_NAMES = [BUILT_IN_SERVER, 'workspace', 'computer-use', 'claude-in-chrome'];

/** What is left of an Authorization header whose variable is empty. It must not bar a login. */
const NO_TOKEN = /^(bearer|basic|token|api-?key)?$/i;

type Report = (kind: Finding['kind'], key: string | undefined, message: string) => void;

/** Every server entry of a file, in whichever section it is. */
export function serverEntries(root: JsonObject) {
  return SERVER_SECTIONS.flatMap((section) =>
    Object.entries(objectOr(valueAt(root, section)))
      .filter(([, written]) => written !== null)
      .map(([name, written]) => ({ name, written, path: [...section, name] })),
  );
}

/** The nearest name that is safe in a URL path and that the agent CLIs accept. */
export function legalServerName(name: string): string {
  const legal = name
    .replace(/[^\w-]+/g, '-')
    .replace(/_{2,}/g, '_')
    .slice(0, MAX_NAME_LENGTH)
    .replace(/^[_-]+|[_-]+$/g, '');
  return RESERVED_NAMES.includes(legal.toLowerCase()) ? `my-${legal}` : legal || 'server';
}

/** `server` is undefined if the entry cannot be used, and then `findings` say why. */
export function resolveServer(written: unknown, path: KeyPath, around: Surroundings) {
  const findings: Finding[] = [];
  const report: Report = (kind, key, message) =>
    findings.push({ kind, path: key ? [...path, key] : path, message });

  checkName(String(path.at(-1)), report);
  const entry = respellServer(objectOr(written), path, findings);
  // To ignore a limit that another client enforces would hand agents what the user withheld.
  if (entry.sandboxEnabled !== undefined && entry.sandboxEnabled !== false) {
    const message = 'Garyx cannot enforce this limit. Remove the key to use the server without it.';
    report('unsupported', 'sandboxEnabled', message);
  }
  delete entry.sandboxEnabled;

  let server: McpServerConfig | undefined;
  if (!isObject(written) || (entry.command === undefined) === (entry.url === undefined)) {
    const hint = Object.values(entry).some((inner) => valueAt(inner, ['command']))
      ? ' It seems to hold other servers: move them up one level.'
      : '';
    report('invalid', undefined, `needs either "command" or "url".${hint}`);
    // The other keys are still checked, since the missing one is often among them, misspelt.
    const { command: _, url: __, transport: ___, ...others } = entry;
    const AnyServer = StdioServerConfig.extend(HttpServerConfig.shape).partial();
    conform(AnyServer, others, path, { findings, scopeAt: () => around });
  } else {
    server = parseEntry(entry, path, around, findings);
    if (server?.transport === 'stdio') server = completeStdio(server, around, report);
    else if (server) server = completeHttp(server, around, report);
    if (server) findings.push(...idleExceptions(server.tools, path));
    if (server?.direct && restrictsTools(server)) {
      const message = 'calls to a direct server bypass its tool rules. Remove one or the other.';
      report('invalid', 'direct', message);
    }
  }

  // What a disabled server would need does not matter yet.
  const relevant = findings.filter(
    ({ kind }) => server?.enabled !== false || kind === 'invalid' || kind === 'unknown',
  );
  const isUsable = relevant.every(({ kind }) => kind === 'unknown');
  return { server: isUsable ? server : undefined, findings: relevant };
}

function restrictsTools({ only_tools, tools }: McpServerConfig): boolean {
  return only_tools !== undefined || listRules(tools).some(({ rule }) => rule !== 'allow');
}

function checkName(name: string, report: Report): void {
  const legal = legalServerName(name);
  if (legal === name) return;
  const problem = RESERVED_NAMES.includes(name.toLowerCase())
    ? 'this name is reserved'
    : `a name is up to ${MAX_NAME_LENGTH} letters and digits, with "-" or a single "_" between`;
  report('invalid', undefined, `${problem}. Rename it, for example to "${legal}".`);
}

function parseEntry(entry: JsonObject, path: KeyPath, { env }: Surroundings, findings: Finding[]) {
  const isStdio = entry.command !== undefined;
  const scopeAt = (at: KeyPath) => {
    const key = at[path.length];
    return {
      env,
      hasWorkspace: isStdio && entry.scope !== 'shared' && key !== 'env_file' && key !== 'tools',
      deferred: key === 'args' ? Object.keys(objectOr(entry.env)) : [],
    };
  };
  const complete = { transport: impliedTransport(entry), ...entry };
  return conform(isStdio ? StdioServerConfig : HttpServerConfig, complete, path, {
    findings,
    scopeAt,
  });
}

function completeStdio(
  server: z.output<typeof StdioServerConfig>,
  around: Surroundings,
  report: Report,
): McpServerConfig {
  const located = { ...server };
  if (server.working_dir) located.working_dir = absolutePath(server.working_dir, around);
  if (server.root_dir) located.root_dir = absolutePath(server.root_dir, around);
  if (server.sandbox) located.sandbox = locateSandbox(server.sandbox, around);
  if (server.sandbox && server.direct) {
    const problem = "a direct server is started by the agent's CLI, and shares its sandbox if any";
    report('invalid', 'sandbox', `${problem}. Remove "direct" or "sandbox".`);
  }
  if (server.env_file) {
    located.env_file = absolutePath(server.env_file, around);
    try {
      const file = readText(located.env_file);
      if (!file) throw new Error(`there is no file ${located.env_file}.`);
      const variables = parseEnv(file.text) as Record<string, string>;
      located.env = { ...variables, ...server.env };
    } catch (error) {
      report('unset', 'env_file', messageOf(error));
    }
  }
  const folder = located.working_dir ?? around.folder;
  return { ...located, ...locateProgram(located, { ...around, folder }) };
}

function completeHttp(
  written: z.output<typeof HttpServerConfig>,
  { env }: Surroundings,
  report: Report,
): McpServerConfig {
  const headers = Object.entries(written.headers).filter(
    ([key, value]) => !(/^authorization$/i.test(key) && NO_TOKEN.test(value)),
  );
  const server = { ...written, headers: Object.fromEntries(headers) };
  const name = server.bearer_token_env;
  const token = name && variableOf(env, name)?.trim();
  if (name && !token) {
    // Any other spelling may be the token itself, pasted in the wrong place.
    const variable = /^[A-Z_]+(\d{1,4}[A-Z_]*)?$/.test(name) ? name : 'the variable that it names';
    report('unset', 'bearer_token_env', `${variable} is not set. Set it where the gateway starts.`);
  } else if (token && /[^ -~]/.test(token)) {
    report('unset', 'bearer_token_env', `${name} must hold one line of ASCII.`);
  }

  // fetch refuses a URL with credentials, and quotes it as it does so.
  const url = new URL(server.url);
  if (!url.username && !url.password) return server;
  const pair = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  url.username = '';
  url.password = '';
  const hasOwn = token || Object.keys(server.headers).some((key) => /^authorization$/i.test(key));
  const basic = { Authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
  return {
    ...server,
    url: url.href,
    headers: hasOwn ? server.headers : { ...server.headers, ...basic },
  };
}
