// The entries of a sandbox's `hosts`. What a program asks for is read by the same code, so both
// sides of every comparison have one spelling.
import { HOST_SETS } from './host-sets.ts';

export interface HostEntry {
  /** A name, `*.name`, `*`, or an address. An IPv6 address has its brackets. */
  host: string;
  /** Without one, the entry stands for the web's two ports. */
  port?: number;
}

export const WEB_PORTS = [80, 443];

const HOST_AND_PORT = /^(\*$|\*(?=:)|\*\.)?(\[[\da-f:.]+\]|[\p{L}\p{N}._-]*)(?::(\d{1,5}))?$/iu;
const NAME = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63})*$/;
const ADDRESS = /^(\[.*\]|[\d.]+)$/;

/** Undefined unless `text` is a host, perhaps with a star before it and a port after it. */
export function parseHost(text: string): HostEntry | undefined {
  const [, star = '', written = '', digits] = HOST_AND_PORT.exec(text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port === 0 || (port ?? 0) > 65_535) return undefined;
  if (star === '*') return { host: star, port };

  // This gives lower case, Punycode, and the usual form of an address such as 0x7f.1.
  const host = URL.parse(`http://${written}`)?.hostname.replace(/\.$/, '') ?? '';
  const isValid = ADDRESS.test(host) ? !star : NAME.test(host);
  return isValid ? { host: star + host, port } : undefined;
}

/** The entries of a valid list, with each set spelt out. */
export function hostEntries(list: readonly string[]): HostEntry[] {
  return list
    .flatMap((entry) => HOST_SETS.get(entry) ?? entry)
    .flatMap((entry) => parseHost(entry) ?? []);
}

export function problemWithHost(entry: string): string | undefined {
  if (HOST_SETS.has(entry)) return undefined;
  if (entry.startsWith('@')) return `must be one of the sets ${[...HOST_SETS.keys()].join(', ')}`;
  const parsed = parseHost(entry);
  if (!parsed) {
    return 'must be a host such as example.com, *.example.com or 127.0.0.1:5432, with no scheme or path';
  }
  const needsPort = ADDRESS.test(parsed.host) || parsed.host === 'localhost';
  return needsPort && !parsed.port ? `must have its port, as in ${parsed.host}:443` : undefined;
}
