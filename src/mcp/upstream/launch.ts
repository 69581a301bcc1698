import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { mapValues } from '../../base/json.ts';
import type { McpServerConfig } from '../../config/schema/servers.ts';
import type { DirectServerEntry } from '../../core/agents/provider.ts';
import { inheritedNetwork } from '../../net/variables.ts';
import { findExecutable } from '../../process/executable.ts';
import type { SpawnOptions } from '../../process/supervisor.ts';

export type StdioConfig = Extract<McpServerConfig, { transport: 'stdio' }>;
export type HttpConfig = Exclude<McpServerConfig, StdioConfig>;

/** All that a stdio server inherits, besides the network's settings. Its own `env` names the rest. */
const INHERITED = 'HOME PATH USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR'.split(' ');
const WORKSPACE_VARIABLE = /\$\{workspaceFolder(Basename)?\}/g;
export const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar)$/;

export function mentionsWorkspace(config: McpServerConfig): boolean {
  return JSON.stringify(config).search(WORKSPACE_VARIABLE) !== -1;
}

export function spawnOptions(config: StdioConfig, dir: string, env: Environment): SpawnOptions {
  const own = inWorkspace(config, dir);
  const inherited = INHERITED.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  const network = inheritedNetwork(env, own.env);
  return { ...own, env: { ...Object.fromEntries(inherited), ...network, ...own.env } };
}

/** The folder that a server is given when it asks for roots. */
export function rootOf(config: McpServerConfig, dir: string): string {
  const own = config.transport === 'stdio' && config.root_dir;
  return own ? resolve(withWorkspace(own, dir)) : dir;
}

/** What is plainly wrong, found without starting anything. It names no thread's folder. */
export function obstacleTo(config: StdioConfig, dir: string, env: Environment): string | undefined {
  const options = spawnOptions(config, dir, env);
  if (!statOf(options.cwd)?.isDirectory()) {
    return `cannot start: its folder ${config.working_dir ?? '(the workspace)'} does not exist`;
  }
  return programOf(options) ? undefined : notFound(config);
}

/** The obstacle that holds in every workspace, and so is known before any run. */
export function missingProgram(config: StdioConfig, env: Environment): string | undefined {
  const isRelative = config.command.includes('/') && !isAbsolute(config.command);
  if (isRelative || mentionsWorkspace(config)) return undefined;
  return programOf(spawnOptions(config, '/', env)) ? undefined : notFound(config);
}

function notFound({ command }: StdioConfig): string {
  return `cannot start: its command "${command}" was not found, or is not executable`;
}

export function configuredHeaders(config: HttpConfig, env: Environment): Record<string, string> {
  const token = config.bearer_token_env && env[config.bearer_token_env];
  return token ? { ...config.headers, Authorization: `Bearer ${token}` } : config.headers;
}

export function directEntry(
  config: McpServerConfig,
  dir: string,
  env: Environment,
): DirectServerEntry {
  if (config.transport === 'stdio') {
    const { cwd, ...entry } = inWorkspace(config, dir);
    return { via: 'direct', type: 'stdio', ...entry, ...(config.working_dir && { cwd }) };
  }
  const type = config.transport === 'sse' ? 'sse' : 'http';
  return { via: 'direct', type, url: config.url, headers: configuredHeaders(config, env) };
}

/** Changes when a connection would have to be made afresh. */
export function fingerprint(config: McpServerConfig, env: Environment): string {
  const identity =
    config.transport === 'stdio'
      ? [config.command, config.args, config.env, config.working_dir].concat(config.root_dir ?? [])
      : [config.transport, config.url, configuredHeaders(config, env), config.oauth];
  const sandbox = config.transport === 'stdio' && config.sandbox ? [config.sandbox] : [];
  return hash('sha256', JSON.stringify([config.scope, identity, ...sandbox]));
}

/** Also changes when the program, or a script among its arguments, is edited or replaced. */
export function stampOf(config: McpServerConfig, dir: string, env: Environment): string {
  if (config.transport !== 'stdio') return fingerprint(config, env);
  const options = spawnOptions(config, dir, env);
  const scripts = options.args.filter((arg) => SCRIPT.test(arg));
  const files = [programOf(options), ...scripts.map((script) => resolve(options.cwd, script))];
  const times = files.map((file) => file && statOf(file)?.mtimeMs);
  return [fingerprint(config, env), ...times].join(' ');
}

export function inWorkspace({ command, args, env, working_dir }: StdioConfig, dir: string) {
  const expand = (text: string) => withWorkspace(text, dir);
  return {
    command: expand(command),
    args: args.map(expand),
    env: mapValues(env, expand),
    cwd: resolve(dir, expand(working_dir ?? '.')),
  };
}

function withWorkspace(text: string, dir: string): string {
  return text.replace(WORKSPACE_VARIABLE, (_all, nameOnly) => (nameOnly ? basename(dir) : dir));
}

export function programOf({ command, cwd, env }: SpawnOptions): string | undefined {
  return findExecutable(command.includes('/') ? resolve(cwd, command) : command, env.PATH);
}

function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
