/**
 * Stands for the server when a sandbox reaches a host, which is then the tool. No real server can
 * have this name.
 */
export const NETWORK = '@network';

/** A tool as people and rules name it. A CLI's own tool has no server. */
export function qualifiedName({ server, tool }: { server: string | null; tool: string }): string {
  if (server === NETWORK) return `${server} ${tool}`;
  return server ? `${server}.${tool}` : tool;
}

/** What a person decides when asked about a host, in place of a call's arguments. */
export function hostQuestion({ server, tool }: { server: string | null; tool: string }) {
  if (server !== NETWORK) return undefined;
  return {
    action: `connect to ${tool}`,
    stakes: `${tool} is not among the hosts of its sandbox. If you allow it, the agent can send there whatever it can read.`,
    allow: 'Allow for this run',
  };
}
