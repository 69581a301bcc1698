// Which proxy, if any, an address is reached through. undici has a reader of these variables too,
// but it takes them from the process, knows no address ranges, and sends loopback to the proxy.
import { BlockList, isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { Environment } from '../base/environment.ts';
import { Unreachable } from './failure.ts';
import { exemptions, hasProxy, spellingOf } from './variables.ts';

/** On a proxy these would mean the proxy's own machine. */
const THIS_MACHINE = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1', '::'];

export interface ProxyServer {
  variable: string;
  /** It has no credentials, so it may be shown. */
  address: string;
  login?: { username: string; password: string };
}

export function proxyFor(url: URL, env: Environment): ProxyServer | undefined {
  const variable = variableFor(url.protocol, env);
  if (!variable) return undefined;
  const isExempt = [...THIS_MACHINE, ...exemptions(env)].some((entry) => covers(entry, url));
  if (isExempt) return undefined;
  const proxy = parse(variable, env);
  // Going round the proxy is not what the user asked for.
  if (!proxy) throw new Unreachable(malformed(variable));
  return proxy;
}

/** For a person to read. Null if no proxy is set. */
export function describeProxies(env: Environment): string | null {
  if (!hasProxy(env)) return null;
  const routes = ['https', 'http'].map((scheme) => {
    const variable = variableFor(`${scheme}:`, env);
    if (!variable) return `${scheme} goes direct`;
    const proxy = parse(variable, env);
    if (!proxy) return `${scheme} fails, as ${variable} is no proxy's address`;
    return `${scheme} goes through ${proxy.address} (${variable}${proxy.login ? ', with a login' : ''})`;
  });
  return `${routes.join('; ')}; no proxy for ${['loopback', ...exemptions(env)].join(', ')}`;
}

/** What is wrong with the variables that are in force, and the fix. */
export function proxyProblem(env: Environment): string | undefined {
  const variables = ['https:', 'http:'].flatMap((protocol) => variableFor(protocol, env) ?? []);
  return variables.filter((variable) => !parse(variable, env)).map(malformed)[0];
}

/** The variable that names the proxy for `http:` or `https:`. */
function variableFor(protocol: string, env: Environment): string | undefined {
  return spellingOf(protocol.replace(':', '_proxy'), env) ?? spellingOf('all_proxy', env);
}

function parse(variable: string, env: Environment): ProxyServer | undefined {
  const value = env[variable]?.trim() ?? '';
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  // With a bare "/", "?" or "#" in the password, a part of it would be taken for the host.
  const isWhole = url?.host && !`${url.pathname}${url.search}${url.hash}`.includes('@');
  if (!isWhole || !/^(https?|socks5h?):$/.test(url.protocol)) return undefined;
  const login = { username: percentDecode(url.username), password: percentDecode(url.password) };
  const address = `${url.protocol.replace('socks5h', 'socks5')}//${url.host}`;
  return { variable, address, ...(url.username && { login }) };
}

function malformed(variable: string): string {
  return (
    `${variable} is not an http, https or socks5 address. Write it as ` +
    'http://user:password@host:port, with any punctuation in the password percent-encoded'
  );
}

/** Whether an entry of `NO_PROXY` stands for this address. */
function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;

  const host = bare(url.hostname);
  const pattern = bare(name.toLowerCase()).replace(/^\*?\./, '');
  return isIP(host) ? isInRange(host, pattern) : `.${host}`.endsWith(`.${pattern}`);
}

function isInRange(address: string, range: string): boolean {
  const [start = '', bits] = range.split('/');
  const familyOf = (ip: string) => (isIP(ip) === 6 ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  try {
    if (bits) list.addSubnet(start, Number(bits), familyOf(start));
    else list.addAddress(start, familyOf(start));
  } catch {
    // The entry is a name, or nothing that we know.
    return false;
  }
  return list.check(address, familyOf(address));
}

/** Without the brackets of an IPv6 address, or the final dot of a name. */
export function bare(host: string): string {
  return host.replace(/[[\]]|\.$/g, '');
}
