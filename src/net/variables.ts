// The variables by which a machine says how to reach the network, and what a child is given of them.
import type { Environment } from '../base/environment.ts';

const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'];

/** Each names a file of certificates, which Garyx trusts besides Node's own. */
export const CERTIFICATE_FILES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
];

/** All that Garyx, or a program that it starts, needs for a proxy or a private certificate. */
export const NETWORK_VARIABLES = [
  ...PROXY_VARIABLES.flatMap((name) => [name, name.toUpperCase()]),
  ...CERTIFICATE_FILES,
  'SSL_CERT_DIR',
  'NODE_USE_ENV_PROXY',
  'NODE_USE_SYSTEM_CA',
  'UV_NATIVE_TLS',
];

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** The spelling of a proxy variable that is in force. As in curl, lower case comes first. */
export function spellingOf(name: string, env: Environment): string | undefined {
  return [name, name.toUpperCase()].find((spelling) => env[spelling]?.trim());
}

export function hasProxy(env: Environment): boolean {
  return PROXY_VARIABLES.some((name) => name !== 'no_proxy' && spellingOf(name, env));
}

/** The entries of `NO_PROXY`. */
export function exemptions(env: Environment): string[] {
  const list = env[spellingOf('no_proxy', env) ?? ''] ?? '';
  return list.split(/[\s,]+/).filter(Boolean);
}

/** `NO_PROXY` with these hosts added. Programs differ on which spelling they read, so both are set. */
export function bypassing(hosts: string[], env: Environment) {
  const entries = [...new Set([...exemptions(env), ...hosts])];
  // Most programs understand a star only when it stands alone.
  const list = entries.includes('*') ? '*' : entries.join(',');
  return { no_proxy: list, NO_PROXY: list };
}

/** What a child inherits of these. A name in its `own` variables replaces both spellings. */
export function inheritedNetwork(env: Environment, own: Environment): Record<string, string> {
  const replaced = new Set(Object.keys(own).map((name) => name.toUpperCase()));
  const given = { ...env, ...(hasProxy(env) && bypassing(LOOPBACK, env)) };
  const names = NETWORK_VARIABLES.filter((name) => !replaced.has(name.toUpperCase()));
  return Object.fromEntries(Object.entries(given).filter(([name]) => names.includes(name)));
}
