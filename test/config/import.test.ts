import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { scratchHome, UNICODE_ENCODINGS } from './scratch.ts';

const APP_DATA = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
const url = 'https://mcp.example.com/mcp';

const CODEX = `model = "any"
[mcp_servers.docs]
url = "${url}"
bearer_token_env_var = "DOCS_TOKEN"
tool_timeout_sec = 20
[mcp_servers.garyx]
url = "http://127.0.0.1:4000/mcp"
[mcp_servers.limited]
command = "limited"
disabled_tools = ["delete"]
supports_parallel_tool_calls = true
`;

function machine() {
  const scratch = scratchHome('// mine\n{ "mcp_servers": { "taken": { "command": "ours" } } }\n');
  const project = join(scratch.folder, 'project');
  const files = Object.entries({
    '.claude.json': {
      mcpServers: {
        keyed: { type: 'stdio', command: 'a', args: ['--token', 'canary-1234'], env: {} },
        taken: { command: 'theirs' },
        paused: { command: 'paused' },
      },
      projects: {
        [project]: { mcpServers: { here: { type: 'http', url } }, disabledMcpServers: ['paused'] },
        '/elsewhere': { mcpServers: { there: { command: 'there' } } },
      },
    },
    [`${APP_DATA}/Claude/claude_desktop_config.json`]: UNICODE_ENCODINGS['UTF-16LE'](
      '\ufeff{ "mcpServers": { "My Notes": { "command": "notes" }, "bad": { "args": ["x"] } } }',
    ),
    '.codex/config.toml': CODEX,
    '.gemini/settings.json': {
      mcp: { excluded: ['barred'] },
      mcpServers: {
        gem: { command: 'gem', env: { KEY: 'v1-$GEM_KEY' }, timeout: 5000, trust: true },
        barred: { command: 'barred' },
        Off: { command: 'off' },
      },
    },
    '.gemini/mcp-server-enablement.json': { off: { enabled: false } },
    '.cursor/mcp.json': {
      mcpServers: {
        same: { url },
        loop: { command: 'mcp-remote', args: ['http://localhost:31337/mcp'] },
      },
    },
    'project/.vscode/mcp.json': `{ // VS Code
      "servers": { "own": { "command": "node", "args": ["server.js"], "envFile": "\${workspaceFolder}/.env" }, } }`,
    'project/server.js': '',
    'project/.env': '',
  }).map(([file, content]) => scratch.write(file, content));
  return {
    ...scratch,
    project,
    theirFiles: () => files.map((file) => readFileSync(file)),
    import: (...args) => runCli(scratch.env, ['mcp', 'import', ...args], { cwd: project }),
    servers: () => JSON.parse(scratch.read().replace('// mine', '')).mcp_servers,
  };
}

test("it takes six clients' servers, once, and changes none of their files", async () => {
  const mine = machine();
  const before = mine.theirFiles();
  const { code, stdout } = await mine.import('--yes');
  expect(code).toBe(0);
  expect(mine.servers()).toEqual({
    taken: { command: 'ours' },
    here: { url },
    own: {
      command: 'node',
      args: ['server.js'],
      env_file: join(mine.project, '.env'),
      working_dir: mine.project,
      root_dir: mine.project,
    },
    keyed: { command: 'a', args: ['--token', 'canary-1234'] },
    paused: { command: 'paused', enabled: false },
    'My-Notes': { command: 'notes' },
    docs: { url, bearer_token_env: 'DOCS_TOKEN', timeout_seconds: 20 },
    limited: { command: 'limited', tools: { delete: 'deny' } },
    gem: { command: 'gem', env: { KEY: 'v1-${GEM_KEY}' }, timeout_seconds: 5 },
    barred: { command: 'barred', enabled: false },
    Off: { command: 'off', enabled: false },
  });
  for (const said of [
    'a --token [redacted]',
    'A server with other settings has this name.',
    'Renamed from "My Notes".',
    'It needs either "command" or "url".',
    'DOCS_TOKEN is not set',
    'It points back at Garyx.',
    'Left out: supports_parallel_tool_calls',
    'You have it as "here".',
  ]) {
    expect(stdout).toContain(said);
  }
  expect(mine.theirFiles()).toEqual(before);
  expect((await mine.import('--yes')).stderr).toBe('Nothing to add.\n');
});

test('it writes nothing on a dry run, or with nobody to ask', async () => {
  const mine = machine();
  const [dry, unasked] = await Promise.all([
    mine.import('--dry-run', '--json', '--from', 'gemini', '--only', 'gem'),
    mine.import(),
  ]);
  expect(JSON.parse(dry.stdout).servers).toMatchObject([{ action: 'add', name: 'gem' }]);
  expect(unasked).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect(Object.keys(mine.servers())).toEqual(['taken']);
});

test('a file that cannot be read costs no other, and is not quoted', async () => {
  const { write, garyx, load } = scratchHome();
  const files = [
    write('a.TOML', 'a = 1\ntoken = canary'),
    write('b.json', { servers: { b: { url } } }),
  ];
  const { code, stderr } = await garyx('mcp', 'import', '--yes', ...files);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^(?!.*canary).*a\.TOML, line 2, column 9/s);
  expect(Object.keys(load().current.mcp_servers)).toEqual(['b']);
});

test('with nothing to find, it makes no file', async () => {
  const { garyx, home } = scratchHome();
  expect(await garyx('mcp', 'import')).toMatchObject({ code: 0, stderr: 'Found no servers.\n' });
  expect(existsSync(home.root)).toBe(false);
});
