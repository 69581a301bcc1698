// What the service needs from the shell that installs it.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute } from 'node:path';
import type { Environment, Home } from '../../config/home.ts';
import { loadConfig } from '../../config/load.ts';
import { builtFile } from '../../package.ts';
import { findExecutable } from '../../process/executable.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { ServiceSpec } from './manager.ts';
import { savedVariables } from './variables.ts';

/** Beyond the grace period: time to end the children and close the database. */
const STOP_MARGIN_SECONDS = 30;

/** Node reads these as it starts, which is too early for the private file. */
const IN_UNIT = ['LANG', 'TZ', 'NODE_EXTRA_CA_CERTS'];

/** The service manager sets these itself, or the unit does. */
const GIVEN = /^(HOME|USER|LOGNAME|SHELL|TMPDIR|XDG_RUNTIME_DIR|PATH|GARYX_HOME)$/;

/** How the agent CLIs find their accounts and the network. */
const FOR_AGENTS =
  /^((ANTHROPIC|OPENAI|AZURE_OPENAI)_\w+|CLAUDE_(CONFIG_DIR|CODE_OAUTH_TOKEN|CODE_USE_\w+)|CODEX_(HOME|API_KEY)|GEMINI_(API_KEY|CLI_HOME)|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_\w+|GEMINI_BASE_URL|GENAI_\w+)|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR))$/i;

/** `extraNames` are variables to save besides those that are known to be needed. */
export function planService(home: Home, env: Environment, extraNames: string[]) {
  const unset = extraNames.find((name) => !Object.hasOwn(env, name));
  if (unset !== undefined) {
    const message = `--env takes the name of a variable that this shell exports, and "${unset.split('=')[0]}" is not one.`;
    throw new GaryxError('invalid_request', message);
  }
  const { config, namesRead } = loadNotingVariables(home, { ...savedVariables(home), ...env });
  const needed = Object.keys(env).filter(
    (name) => (namesRead.has(name) || FOR_AGENTS.test(name)) && !GIVEN.test(name),
  );

  const PATH = lastingPath(env.PATH ?? '');
  const spec: ServiceSpec = {
    command: [lastingNode(PATH), program(), 'gateway', 'run', '--service'],
    env: { GARYX_HOME: home.root, PATH, ...pick(env, IN_UNIT) },
    stopSeconds: Math.ceil(config.gateway.shutdown_grace_seconds) + STOP_MARGIN_SECONDS,
  };
  const unwritable = [...spec.command, ...Object.values(spec.env)].find((text) =>
    /\p{Cc}/u.test(text),
  );
  if (unwritable) {
    const message = `A service file cannot hold the control character in ${JSON.stringify(unwritable)}. Rename that folder.`;
    throw new GaryxError('invalid_request', message);
  }
  return { spec, variables: pick(env, [...needed, ...extraNames]) };
}

/** Watching the loader finds every way in which a config can name a variable. */
function loadNotingVariables(home: Home, env: Environment) {
  const namesRead = new Set<string | symbol>();
  const watched = new Proxy(env, {
    get(target, name) {
      namesRead.add(name);
      return Reflect.get(target, name);
    },
  });
  return { config: loadConfig(home, watched).config, namesRead };
}

/** This shell's PATH, which finds the user's CLIs, without what holds only for this shell. */
function lastingPath(searchPath: string): string {
  const folders = searchPath
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    // fnm gives each shell a link of its own, which is gone after a reboot.
    .map((folder) =>
      folder.includes('fnm_multishells') && existsSync(folder) ? realpathSync(folder) : folder,
    );
  return [...new Set([...folders, dirname(process.execPath)])].join(delimiter);
}

/** A link on PATH outlives an upgrade of Node. The versioned path behind it does not. */
function lastingNode(searchPath: string): string {
  const onPath = findExecutable('node', searchPath);
  return onPath && realpathSync(onPath) === process.execPath ? onPath : process.execPath;
}

function program(): string {
  const path = builtFile('cli.js');
  if (!path.includes('/_npx/')) return path;
  const message = "This copy is in npx's cache, which npm may delete. Install Garyx first.";
  throw new GaryxError('invalid_request', message);
}

function pick(env: Environment, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}
