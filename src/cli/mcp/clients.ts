// What adds `garyx mcp serve` to each client. It is only printed: their files are the user's.
import { locateHome } from '../../config/home.ts';
import { type StdioEntry, serveEntry } from '../../config/serve-entry.ts';
import { shellQuote } from '../shared/invocation.ts';

/** Long enough for an approval. Codex and Gemini CLI would give a call up sooner. */
const TIMEOUT_SECONDS = 3600;

const json = (value: object) => JSON.stringify(value, null, 2);
const inMcpServers = (name: string, entry: object) => json({ mcpServers: { [name]: entry } });

const CLIENTS = {
  claude: {
    heading: 'Claude Code: run this command.',
    show: (name: string, entry: StdioEntry) =>
      ['claude', 'mcp', 'add-json', '--scope', 'user', name, JSON.stringify(entry)]
        .map(shellQuote)
        .join(' '),
  },
  codex: {
    heading: 'Codex: add this to ~/.codex/config.toml.',
    show: (name: string, { command, args, env }: StdioEntry) =>
      [
        `[mcp_servers.${name}]`,
        `command = ${JSON.stringify(command)}`,
        `args = ${JSON.stringify(args)}`,
        ...Object.entries(env).map(([key, value]) => `env.${key} = ${JSON.stringify(value)}`),
        `tool_timeout_sec = ${TIMEOUT_SECONDS}`,
      ].join('\n'),
  },
  gemini: {
    heading: 'Gemini CLI: add this to ~/.gemini/settings.json.',
    show: (name: string, entry: StdioEntry) =>
      inMcpServers(name, { ...entry, timeout: TIMEOUT_SECONDS * 1000 }),
  },
  cursor: { heading: 'Cursor: add this to ~/.cursor/mcp.json.', show: inMcpServers },
  vscode: {
    heading: 'VS Code: run "MCP: Open User Configuration", and add this.',
    show: (name: string, entry: StdioEntry) =>
      json({ servers: { [name]: { type: 'stdio', ...entry } } }),
  },
  'claude-desktop': {
    heading: 'Claude Desktop: choose Settings, Developer, Edit Config, and add this.',
    show: inMcpServers,
  },
};

export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

export function howToAdd(client: ClientName, name: string, flags: string[]): string {
  const { heading, show } = CLIENTS[client];
  const entry = serveEntry(locateHome(process.env), flags);
  const { GARYX_URL } = process.env;
  if (GARYX_URL) entry.env = { GARYX_URL, GARYX_TOKEN: '<your token>' };
  return `# ${heading}\n${show(name, entry)}`;
}
