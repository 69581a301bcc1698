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
