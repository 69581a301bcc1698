import type { IncomingMessage } from 'node:http';
import type { Grant, Grants } from '../core/tools/grants.ts';
import { GaryxError } from '../protocol/errors.ts';
import { ALL_SERVERS } from '../protocol/mcp-connections.ts';
import { BUILT_IN_SERVER } from '../protocol/mcp-servers.ts';

const PATH = /^\/mcp\/([^/?]+)\/([^/?]+)(?:\/([^/?]+))?\/?(?:\?|$)/;
const BEARER = /^Bearer +(\S+)$/i;

/** Who is calling, and which server. The grant alone decides; the rest may only agree with it. */
export function authorize(
  grants: Grants,
  { url = '', headers }: IncomingMessage,
): { grant: Grant; server: string } {
  const token = BEARER.exec(headers.authorization ?? '')?.[1];
  const grant = token === undefined ? undefined : grants.find(token);
  if (!grant) throw noGrant();

  const path = PATH.exec(url);
  if (!path) throw new GaryxError('not_found', 'MCP is served at /mcp/<thread>/<run>[/<server>].');
  const [, threadId = '', runId = '', server] = path;
  if (decode(threadId) !== grant.threadId || decode(runId) !== grant.runId) {
    throw new GaryxError('forbidden', 'This grant belongs to another run.');
  }

  const check = (header: string, expected: string) => {
    const value = headers[header];
    if (value === undefined || decode(String(value)) === expected) return;
    throw new GaryxError('forbidden', `The ${header} header contradicts the path.`);
  };
  check('x-run-id', grant.runId);
  check('x-thread-id', grant.threadId);
  check('x-session-key', grant.threadId);

  const name = server === undefined ? BUILT_IN_SERVER : decode(server);
  // The gateway's own tools are about a thread, and a client that is apart from any has none.
  const isGiven = server === undefined ? !grant.client?.isApart : grant.servers.includes(name);
  if (isGiven || name === ALL_SERVERS) return { grant, server: name };
  throw new GaryxError('forbidden', `This run was not given an MCP server named "${name}".`);
}

export function noGrant(): GaryxError {
  return new GaryxError(
    'unauthorized',
    "This endpoint needs its run's grant as a bearer token. A grant ends with its run.",
  );
}

function decode(text: string): string {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}
