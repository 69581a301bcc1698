// A CLI makes one name of a server's and a tool's, and two tools may end up with the same:
//
//   Claude Code   mcp__<server>__<tool>   never, since no server's name has __ in it
//   Codex         mcp__<server>__<tool>   with - as _, and adds a hash itself where that makes two alike
//   Gemini CLI    mcp_<server>_<tool>     `tracker` with `admin_list`, and `tracker_admin` with `list`
//
// Gemini CLI also leaves out its prefix if the server's name begins with it, and of two tools with
// one name it keeps the last. Which of the two gives way follows from the servers' names alone, so
// a name never passes from one server's tool to another's with the order in which they start.

import type { ToolTable } from './tools.ts';

interface Rival {
  server: string;
  /** What its tool would have to be called to clash. */
  alias: string;
}

/** The servers to which a tool gives way, if they have a tool of the name that would clash. */
export function rivalsOf(server: string, alias: string, others: readonly string[]): Rival[] {
  const own = prefixOf(server);
  const spelling = own + alias;
  return others.flatMap((other) => {
    const prefix = prefixOf(other);
    const hasClaim = prefix === own ? other.length < server.length : prefix.length > own.length;
    return hasClaim && spelling.startsWith(prefix)
      ? [{ server: other, alias: spelling.slice(prefix.length) }]
      : [];
  });
}

/** Whether any tool of `server` could have to give way to one of `other`. */
export function mayGiveWay(server: string, other: string): boolean {
  const alias = prefixOf(other).slice(prefixOf(server).length);
  return rivalsOf(server, alias, [other]).length > 0;
}

/** `toolsOf` is undefined for a server whose tools are not known, which may then have any. */
export function mustGiveWay(
  rivals: Rival[],
  toolsOf: (server: string) => ToolTable | undefined,
): boolean {
  return rivals.some(({ server, alias }) => {
    const tools = toolsOf(server);
    return !tools || tools.find(alias)?.alias === alias;
  });
}

function prefixOf(server: string): string {
  const prefix = `${server}_`;
  return prefix.startsWith('mcp_') ? prefix : `mcp_${prefix}`;
}
