import { builtFile } from '../package.ts';
import type { Home } from './home.ts';

export interface StdioEntry {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** How a client starts `garyx mcp serve`. It spells all out, since clients keep little of the environment. */
export function serveEntry(home: Home, flags: string[]): StdioEntry {
  const args = [builtFile('../bin.js'), 'mcp', 'serve', ...flags];
  return { command: process.execPath, args, env: { GARYX_HOME: home.root } };
}
