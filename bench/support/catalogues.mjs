// What nine real servers list. They get made-up keys and no network, and no tool of theirs is called.
import { execFileSync, spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { benchFile, scratchDir } from './processes.mjs';

const SERVERS = {
  files: ['mcp-server-filesystem', '.'],
  github: ['mcp-server-github'],
  memory: ['mcp-server-memory'],
  slack: ['mcp-server-slack'],
  notion: ['notion-mcp-server'],
  playwright: ['playwright-mcp'],
  chrome: ['chrome-devtools-mcp', '--no-usage-statistics'],
  kubernetes: ['mcp-server-kubernetes'],
  // Its one other feature fetches its tool's description.
  supabase: [
    'mcp-server-supabase',
    '--access-token=made-up',
    '--features=account,database,debugging,development,functions,branching,storage',
  ],
};
const HELLO = {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'bench', version: '1' },
};

export async function realCatalogues() {
  execFileSync(process.execPath, [benchFile('../scripts/bootstrap.mjs'), 'bench/catalogues']);
  const catalogues = {};
  for (const [name, program] of Object.entries(SERVERS)) catalogues[name] = await toolsOf(program);
  return catalogues;
}

async function toolsOf([program, ...args]) {
  const HOME = scratchDir();
  const env = {
    HOME,
    PATH: `${dirname(process.execPath)}:/usr/bin`,
    SLACK_BOT_TOKEN: 'made-up',
    SLACK_TEAM_ID: 'T0',
  };
  const offline = ['--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--die-with-parent'];
  const path = benchFile(`catalogues/node_modules/.bin/${program}`);
  const child = spawn('bwrap', [...offline, path, ...args], {
    env,
    cwd: HOME,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  try {
    send({ id: 1, method: 'initialize', params: HELLO });
    for await (const line of createInterface(child.stdout)) {
      const { id, result, error } = line.startsWith('{') ? JSON.parse(line) : {};
      if (error) throw new Error(`${program} said: ${error.message}`);
      if (id === 2) return result.tools;
      if (id !== 1) continue;
      send({ method: 'notifications/initialized' });
      send({ id: 2, method: 'tools/list' });
    }
    throw new Error(`${program} ended without listing its tools.`);
  } finally {
    child.kill();
  }
}
