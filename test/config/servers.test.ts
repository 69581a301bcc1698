import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { load, scratchHome } from './scratch.ts';

const url = 'https://mcp.example.com/mcp';
const env = { TOKEN: 'canary-token', GARYX_INPUT_API_KEY: 'canary-input' };

describe('a pasted entry works', () => {
  test.each([
    [{ mcpServers: { s: { command: 'a' } } }],
    [{ servers: { s: { type: 'stdio', command: 'a' } }, inputs: [] }],
    [{ mcp: { servers: { s: { command: 'a' } } } }],
  ])('in %j', (file) => {
    const { current, status } = load(file);
    expect(current.mcp_servers.s).toMatchObject({
      transport: 'stdio',
      command: 'a',
      enabled: true,
    });
    expect(status.warnings).toEqual([]);
  });

  test.each([
    [{ url }, { transport: 'streamable_http', url }],
    [{ type: 'http', url }, { transport: 'streamable_http' }],
    [
      { type: 'streamable-http', serverUrl: url },
      { transport: 'streamable_http', url },
    ],
    [{ type: 'sse', url }, { transport: 'sse' }],
    [{ url, excludeTools: ['delete'] }, { tools: { delete: 'deny' } }],
    [{ url, enabled_tools: [] }, { only_tools: [] }],
    [{ url: 'https://example.com/sse' }, { transport: 'sse' }],
    [
      { httpUrl: url, timeout: 30_000, trust: true },
      { url, timeout_seconds: 30 },
    ],
    [
      { url, timeout: 60, disabled: true, autoApprove: [] },
      { timeout_seconds: 60, enabled: false },
    ],
    [
      { url, headers: { A: 'Bearer ${env:TOKEN}', B: 'Bearer $TOKEN', C: '${input:api-key}' } },
      { headers: { A: 'Bearer canary-token', B: 'Bearer canary-token', C: 'canary-input' } },
    ],
    [
      { url, bearer_token_env_var: 'TOKEN', tool_timeout_sec: 5, startup_timeout_sec: 9 },
      { bearer_token_env: 'TOKEN', timeout_seconds: 5 },
    ],
    [{ url, bearer_token_env: '${TOKEN}' }, { bearer_token_env: 'TOKEN' }],
    [
      { url, http_headers: { A: 'a' }, env_http_headers: { B: 'TOKEN' } },
      { headers: { A: 'a', B: 'canary-token' } },
    ],
    [
      { url, auth: { CLIENT_ID: 'i', CLIENT_SECRET: 's', scopes: ['a', 'b'] } },
      { oauth: { client_id: 'i', client_secret: 's', scope: 'a b' } },
    ],
    [
      { url, oauth: { enabled: true, clientId: 'i' }, scopes: ['a'] },
      { oauth: { client_id: 'i', scope: 'a' } },
    ],
    [
      { url: 'https://me:p%40ss@mcp.example.com/mcp' },
      { url, headers: { Authorization: `Basic ${btoa('me:p@ss')}` } },
    ],
    [{ command: 'npx -y "my server"' }, { command: 'npx', args: ['-y', 'my server'] }],
    [
      { command: '/Applications/My App/server' },
      { command: '/Applications/My App/server', args: [] },
    ],
    [
      { command: 'a', env_vars: ['TOKEN', { name: 'B' }], env: { B: 'own' } },
      { env: { TOKEN: 'canary-token', B: 'own' } },
    ],
    [
      { command: 'a', env: { A: '$TOKEN', B: 'pa$$WORD', C: 'a$BC' } },
      { env: { A: 'canary-token', B: 'pa$$WORD', C: 'a$BC' } },
    ],
    [{ command: 'sh', args: ['-c', 'exec a $OWN'] }, { args: ['-c', 'exec a $OWN'] }],
    [
      { command: 'mcp-remote', args: ['Authorization:${AUTH}'], env: { AUTH: 'x' } },
      { args: ['Authorization:${AUTH}'] },
    ],
    [
      {
        command: '${workspaceFolder}/a',
        args: ['${CLAUDE_PROJECT_DIR:-.}${/}b'],
        cwd: '${workspaceFolder}',
      },
      {
        command: '${workspaceFolder}/a',
        args: ['${workspaceFolder}/b'],
        working_dir: '${workspaceFolder}',
      },
    ],
    [
      { command: 'a', disabled: true, env: { A: '${UNSET}' }, excludeTools: ['x'] },
      { enabled: false },
    ],
  ])('%j', (entry, expected) => {
    const { current, status } = load({ mcpServers: { s: entry } }, env);
    expect(status.warnings).toEqual([]);
    expect(current.mcp_servers.s).toMatchObject(expected);
  });

  test('with its paths and its file of variables', () => {
    const entry = {
      command: './run',
      args: ['${userHome}/a', '~/b'],
      cwd: 'tools',
      envFile: '~/.env',
      env: { B: 'own' },
    };
    const { folder, home, write, load } = scratchHome({ servers: { s: entry } });
    write('.env', '\ufeff# keys\r\nexport API_KEY="canary-file"\r\nB=file\r\n');
    const config = load();
    expect(config.current.mcp_servers.s).toMatchObject({
      command: join(home.root, 'tools/run'),
      args: [join(folder, 'a'), join(folder, 'b')],
      working_dir: join(home.root, 'tools'),
      env: { API_KEY: 'canary-file', B: 'own' },
    });
    expect(config.redactor.text('canary-file')).toBe('[redacted]');
  });
});

describe('a bad entry costs that server alone, and the error names the fix', () => {
  test.each([
    ['garyx', { command: 'a' }, 'this name is reserved. Rename it, for example to "my-garyx"'],
    ['workspace', { command: 'a' }, 'this name is reserved'],
    ['My Server.v2', { command: 'a' }, 'for example to "My-Server-v2"'],
    ['a__b', { command: 'a' }, 'for example to "a_b"'],
    ['..', { command: 'a' }, 'for example to "server"'],
    ['s', 'npx a', 'needs either "command" or "url"'],
    ['s', { command: 'a', url }, 'needs either "command" or "url"'],
    ['s', { comand: 'a' }, 'Did you mean "command"?'],
    ['mcpServers', { inner: { command: 'a' } }, 'move them up one level'],
    ['s', { command: 'a', args: '-y b' }, 'args: must be a list'],
    ['s', { type: 'http', command: 'a' }, 'transport: must be stdio in this kind of entry'],
    ['s', { type: 'ws', url }, 'must be one of streamable_http, sse'],
    ['s', { url: 'mcp.example.com' }, 'must be a URL that starts with http'],
    ['s', { url, headers: { A: 'a\nb' } }, 'headers.A: must be one line'],
    ['s', { url, enabled: true, disabled: true }, 'also means "enabled"'],
    ['s', { url, disabled: 'yes' }, 'must be true or false'],
    ['s', { url, bearer_token_env: 'WIKI_TOKEN' }, 'WIKI_TOKEN is not set'],
    ['s', { url, bearer_token_env: 'ghp_canary1' }, 'the variable that it names is not set'],
    ['s', { command: 'a', env: { A: '${UNSET}' } }, 'env.A: UNSET is not set'],
    ['s', { command: 'a', env: { A: '${input:pat}' } }, 'GARYX_INPUT_PAT is not set'],
    ['s', { command: '${command:python.path}' }, 'only an editor knows'],
    ['s', { command: 'a', args: ['${workspaceFolder}'], scope: 'shared' }, 'that is not shared'],
    ['s', { command: 'a', envFile: '/no/such/.env' }, 'there is no file /no/such/.env'],
    ['s', { command: 'a', sandboxEnabled: true }, 'sandboxEnabled: Garyx cannot enforce'],
  ])('%s: %j', (name, entry, message) => {
    const config = load({ mcp_servers: { [name]: entry, good: { command: 'b' } } });
    expect(Object.keys(config.current.mcp_servers)).toEqual(['good']);
    expect(config.brokenServers.get(name)).toContain(message);
    expect(config.status.warnings.join()).toContain('The server is off.');
  });
});

test('a misspelt key gets "did you mean", and the server still works', () => {
  const { current, status } = load({ mcpServers: { s: { command: 'a', arg: ['b'] } } });
  expect(current.mcp_servers.s.command).toBe('a');
  expect(status.warnings).toEqual([
    'mcpServers.s.arg (line 5): unknown key, ignored. Did you mean "args"?',
  ]);
});

test('of two sections with one name, ours wins', () => {
  const file = {
    mcpServers: { s: { command: 'theirs' } },
    mcp_servers: { s: { command: 'ours' } },
  };
  const { current, status } = load(file);
  expect(current.mcp_servers.s.command).toBe('ours');
  expect(status.warnings).toEqual([expect.stringMatching(/^mcpServers\.s .*another section/)]);
});
