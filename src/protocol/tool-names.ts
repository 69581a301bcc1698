/** A tool as people and rules name it. A CLI's own tool has no server. */
export function qualifiedName({ server, tool }: { server: string | null; tool: string }): string {
  return server ? `${server}.${tool}` : tool;
}
