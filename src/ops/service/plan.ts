// What the service needs from the shell that installs it.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, resolve } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { expandTilde, type Home } from '../../config/home.ts';
import { loadConfig } from '../../config/load.ts';
import { NETWORK_VARIABLES } from '../../net/variables.ts';
import { builtFile } from '../../package.ts';
import { findExecutable } from '../../process/executable.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { setUpOf } from '../logins/logins.ts';
import type { ServiceSpec } from './manager.ts';
import { PATH_VARIABLES, savedVariables } from './variables.ts';

/** Beyond the grace period: time to end the children and close the database. */
const STOP_MARGIN_SECONDS = 30;

/** Node reads these as it starts, which is too early for the private file. */
const IN_UNIT = ['LANG', 'TZ', 'NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA'];

/** The service manager sets these itself, or the unit does. */
const GIVEN =
  /^(HOME|USER|LOGNAME|SHELL|TMPDIR|XDG_RUNTIME_DIR|PATH|GARYX_(HOME|TEST_PLATFORM)|DBUS_SESSION_BUS_ADDRESS)$/;

/** `extraNames` are variables to save besides those that are known to be needed. */
export function planService(home: Home, env: Environment, extraNames: string[]) {
  const unset = extraNames.find((name) => !Object.hasOwn(env, name));
  if (unset !== undefined) {
    const message = `--env takes the name of a variable that this shell exports, and "${unset.split('=')[0]}" is not one.`;
    throw new GaryxError('invalid_request', message);
  }
  const all = { ...savedVariables(home), ...env };
  const { loaded, namesRead } = loadNotingVariables(home, all);
  const { config } = loaded;
  const setUps = Object.values(config.agents).map((agent) => setUpOf(agent, all));
  const isOfLogin = (name: string) => setUps.some((belongs) => belongs(name));
  const needed = Object.keys(env).filter(
    (name) =>
      (namesRead.has(name) || isOfLogin(name) || NETWORK_VARIABLES.includes(name)) &&
      !GIVEN.test(name),
  );

  const PATH = lastingPath(env.PATH ?? '');
  const spec: ServiceSpec = {
    command: [lastingNode(PATH), program(), 'gateway', 'run', '--service'],
    env: { GARYX_HOME: home.root, PATH, ...pick(all, IN_UNIT) },
    stopSeconds: Math.ceil(config.gateway.shutdown_grace_seconds) + STOP_MARGIN_SECONDS,
  };
  const unwritable = [...spec.command, ...Object.values(spec.env)].find((text) =>
    /\p{Cc}/u.test(text),
  );
  if (unwritable) {
    const message = `A service file cannot hold the control character in ${JSON.stringify(unwritable)}. Rename that folder.`;
    throw new GaryxError('invalid_request', message);
  }
  return {
    spec,
    loaded,
    variables: pick(env, [...needed, ...extraNames]),
    /** Saved earlier, and so still deciding how a CLI logs in, though this shell has dropped them. */
    leftOver: Object.keys(all).filter((name) => isOfLogin(name) && !env[name]),
  };
}

/** The variables that the service has, as nearly as a shell can know them. */
export function serviceEnvironment(home: Home, shell: Environment): Environment {
  const given = Object.entries(shell).filter(([name]) => GIVEN.test(name));
  return { ...Object.fromEntries(given), ...savedVariables(home) };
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
  return { loaded: loadConfig(home, watched), namesRead };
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
  const entries = names.flatMap((name) => {
    const value = env[name];
    if (!value) return [];
    // A service does not start in this shell's folder.
    return [[name, PATH_VARIABLES.includes(name) ? resolve(expandTilde(value, env)) : value]];
  });
  return Object.fromEntries(entries);
}
