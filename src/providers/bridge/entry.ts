import { builtFile } from '../../package.ts';

interface HttpEntry {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
}

/** A stdio server that relays to this one, for an agent that cannot reach it by itself. */
export function bridged({ type, url, headers }: HttpEntry) {
  const env = { GARYX_BRIDGE_TARGET: JSON.stringify({ type, url, headers }) };
  return { command: process.execPath, args: [builtFile('bridge.js')], env };
}
