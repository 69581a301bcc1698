import { legalServerName } from '../servers/servers.ts';

/** Parts of an address that do not tell one server from another. */
const FILLER = /^(mcp|server|servers|api|www|com|io|org|net|dev|ai|app|modelcontextprotocol)$/i;
const AFFIX = /^((mcp|server)[-_])+|([-_](mcp|server))+$/gi;

/**
 * Names for a server, shortest first. Its name is part of each of its tools' names, which have 64
 * characters in all, so one from a registry, such as `io.github.org/notes-mcp`, is cut to `notes`.
 */
export function namesFor(name: string): [string, ...string[]] {
  const whole = legalServerName(name);
  if (!/\/|^(com|io|org|net|dev|ai|app)\.[\w-]+\./i.test(name)) return [whole];
  const words = name
    .split(/[/.@]/)
    .map((word) => word.replace(AFFIX, ''))
    .filter((word) => /[a-z]{2}/i.test(word) && !FILLER.test(word));
  if (words.length === 0) return [whole];
  const last = (count: number) => legalServerName(words.slice(-count).join('-'));
  return [last(1), last(2), whole];
}
