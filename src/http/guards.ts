// Loopback is not trusted: any web page can send requests there, or rebind its own name to it.
import type { IncomingHttpHeaders } from 'node:http';
import { GaryxError } from '../protocol/errors.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
const HOST_HEADER = /^(\[[0-9a-f:.]+\]|[^\s:/@[\]]+)(?::\d+)?$/;

/** Why a request may not be served at all, if its Host or Origin is foreign. */
export function checkSource(
  headers: IncomingHttpHeaders,
  ownName: string,
  allowedHosts: readonly string[],
): GaryxError | undefined {
  const host = headers.host?.toLowerCase() ?? '';
  const isListed = (authority: string) =>
    allowedHosts.some((entry) => [authority, nameOf(authority)].includes(entry.toLowerCase()));

  const name = nameOf(host);
  if (!LOOPBACK_NAMES.includes(name) && name !== ownName && !isListed(host)) {
    return refusal(`The host "${host}"`);
  }

  // Another port is another program, so even a page on this machine is foreign.
  const { origin } = headers;
  if (origin === undefined) return undefined;
  const originHost = /^https?:\/\/(.+)$/.exec(origin.toLowerCase())?.[1];
  if (originHost && (originHost === host || isListed(originHost))) return undefined;
  return refusal(`The origin "${origin}"`);
}

function nameOf(authority: string): string {
  return HOST_HEADER.exec(authority)?.[1] ?? '';
}

function refusal(subject: string): GaryxError {
  return new GaryxError(
    'forbidden',
    `${subject} is not allowed. If it is yours, add its name to gateway.allowed_hosts.`,
  );
}
