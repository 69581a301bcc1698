// How the CLI finds the gateway of a GARYX_HOME, and proves that it may use it.
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, rmSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import * as z from 'zod';
import type { Environment } from '../base/environment.ts';
import { systemCodeOf } from '../base/errors.ts';
import { GaryxError } from '../protocol/errors.ts';
import { readText, replaceFile } from './file.ts';
import { type Home, locateHome } from './home.ts';
import { loadConfig } from './load.ts';
import type { Config } from './schema/config.ts';

const Address = z.object({ url: z.string(), token: z.string(), pid: z.int().positive() });

const ADDRESS_CHECK_MS = 500;
const GENERATED_TOKEN_LENGTH = 43;
const SHORTEST_OWN_TOKEN = 16;

interface Access {
  url: string;
  token: string;
}

/** `gateway.auth_token`, or else a token that is generated on first use and kept in a file. */
export function adminToken(home: Home, config: Config): string {
  if (config.gateway.auth_token) return config.gateway.auth_token;
  const saved = savedToken(home);
  if (saved) return saved;
  if (saved === '') rmSync(home.adminToken, { force: true });

  // A link is made whole or not at all, so two first uses at once agree on one token.
  const draft = `${home.adminToken}.${randomUUID()}`;
  replaceFile(draft, `${randomBytes(32).toString('base64url')}\n`);
  try {
    linkSync(draft, home.adminToken);
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return readText(home.adminToken)?.text.trim() || randomBytes(32).toString('base64url');
}

/** What is left of a token that was cut short could be guessed, so it is refused. */
export function savedToken(home: Home): string | undefined {
  const text = readText(home.adminToken)?.text;
  const token = text?.trim();
  // A whole line that is shorter than ours was written by the user.
  const shortest = text?.endsWith('\n') ? SHORTEST_OWN_TOKEN : GENERATED_TOKEN_LENGTH;
  if (!token || token.length >= shortest) return token;
  throw new GaryxError(
    'invalid_config',
    `The token in ${home.adminToken} has been cut short, and is not accepted. Delete the file, ` +
      'and the next start makes a new one. A token of your own belongs in gateway.auth_token.',
  );
}

/**
 * Records where this process listens, in a private file, until the result is called. If the record
 * is deleted it is written again, and `onDeleted` can do the same for what was beside it.
 */
export function publishAddress(
  home: Home,
  url: string,
  token: string,
  onDeleted?: () => void,
): () => void {
  const publish = () => replaceFile(home.address, JSON.stringify({ url, token, pid: process.pid }));
  publish();
  const timer = setInterval(() => {
    if (existsSync(home.address) || !existsSync(home.root)) return;
    try {
      onDeleted?.();
      publish();
    } catch {
      // The disk may have room at the next look.
    }
  }, ADDRESS_CHECK_MS).unref();
  return () => {
    clearInterval(timer);
    rmSync(home.address, { force: true });
  };
}

/** The gateway that is running, if one is. This needs neither garyx.json nor its variables. */
export function runningGateway(home: Home): Access | undefined {
  try {
    const { url, token, pid } = Address.parse(JSON.parse(readText(home.address)?.text ?? ''));
    return isAlive(pid) ? { url, token } : undefined;
  } catch {
    return undefined;
  }
}

/** The running gateway, or else where the config says that it would be. */
export function locateGateway(env: Environment): Access {
  const home = locateHome(env);
  const running = runningGateway(home);
  if (running) return running;

  const { config } = loadConfig(home, env);
  const { host, port } = config.gateway;
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  const url = `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
  return { url, token: adminToken(home, config) };
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    // A sandboxed agent may not signal the gateway, and can still call it.
    return systemCodeOf(error) === 'EPERM';
  }
}
