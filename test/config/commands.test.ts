import { describe, expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { spawnTestGateway } from '../support/gateway.ts';
import { scratchHome } from './scratch.ts';

describe('garyx config', () => {
  test('editors at the same time all take effect, and each value keeps its type', async () => {
    const { garyx, read, load } = scratchHome('// mine\n{}\n');
    const edits = [
      ['gateway.port', '4000'],
      ['agents.claude.model', '4.10'],
      ['agents.claude.args', '["--verbose"]'],
      ['agents.claude.system_prompt', '-- be brief'],
      ['agents.claude.env.OPTIONS', '{"a": 1}'],
    ];
    const results = await Promise.all(edits.map((edit) => garyx('config', 'set', ...edit)));
    expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
    expect(read()).toMatch(/^\/\/ mine\n.*"port": 4000/s);
    expect(load().current.agents.claude).toMatchObject({
      model: '4.10',
      args: ['--verbose'],
      system_prompt: '-- be brief',
      env: { OPTIONS: '{"a": 1}' },
    });
  });

  test('unset reaches a pasted server, and get then prints the default', async () => {
    const { garyx } = scratchHome({ mcpServers: { s: { command: 'a', scope: 'run' } } });
    await garyx('config', 'unset', 'mcp_servers.s.scope');
    expect(await garyx('config', 'get', 'mcp_servers.s.scope')).toMatchObject({
      code: 0,
      stdout: 'thread\n',
    });
    expect(await garyx('config', 'get', 'agents.claude.model')).toMatchObject({
      code: 1,
      stdout: '',
    });
  });

  test('show hides every secret, however short, and nothing else', async () => {
    const file = {
      gateway: { auth_token: 'pin1' },
      agents: { claude: { env: { ANTHROPIC_API_KEY: 'canary-agent' } } },
      mcp_servers: {
        s: {
          command: 'a',
          args: ['postgres://me:pw2@db/shop'],
          env: { KEY: '${K}', MODE: 'production' },
        },
      },
    };
    const { garyx } = scratchHome(file, { K: 'canary-key', GEMINI_API_KEY: 'canary-search' });
    const { stdout } = await garyx('config', 'show');
    expect(stdout).not.toMatch(/canary|pin1/);
    expect(JSON.parse(stdout).mcp_servers.s).toMatchObject({
      args: ['postgres://me:[redacted]@db/shop'],
      env: { KEY: '[redacted]', MODE: 'production' },
    });
  });

  test.each([
    ['{ "extra": 1 }', 0, { valid: true, warnings: [expect.stringContaining('extra')] }],
    ['{ "mcp_servers": { "s": {} } }', 1, { valid: false, error: null }],
    ['{', 1, { valid: false, error: expect.stringContaining('line 1, column 2') }],
  ])('validate on %s exits with %i', async (file, code, report) => {
    const result = await scratchHome(file).garyx('config', 'validate', '--json');
    expect(result.code).toBe(code);
    expect(JSON.parse(result.stdout)).toMatchObject(report);
  });
});

describe('garyx mcp add and remove', () => {
  test('work with no gateway', async () => {
    const { garyx, read, write } = scratchHome();
    const script = write('server.js', '');
    await garyx(
      'mcp',
      'add',
      'local',
      '-e',
      'TOKEN',
      '-e',
      'A=b=c',
      '--',
      'node',
      'server.js',
      '--url',
      '.',
    );
    await garyx(
      'mcp',
      'add',
      'web',
      '--url',
      'https://example.com/mcp',
      '-H',
      'X-Team: a:b',
      '--timeout',
      '9',
    );
    expect(JSON.parse(read()).mcp_servers).toEqual({
      local: {
        command: 'node',
        args: [script, '--url', '.'],
        env: { TOKEN: '${TOKEN}', A: 'b=c' },
      },
      web: { url: 'https://example.com/mcp', headers: { 'X-Team': 'a:b' }, timeout_seconds: 9 },
    });
    await garyx('mcp', 'remove', 'local');
    expect(Object.keys(JSON.parse(read()).mcp_servers)).toEqual(['web']);
  });

  test.each([
    [['add', 'wiki', '--', 'b'], 'There is already a server "wiki"'],
    [['add', 'garyx', '--', 'b'], 'this name is reserved'],
    [['add', 'new'], 'Give either a command or a URL'],
    [['remove', 'wik'], 'Did you mean "wiki"?'],
  ])('%j changes nothing', async (args, message) => {
    const file = '{ "mcpServers": { "wiki": { "command": "a" } } }';
    const { garyx, read } = scratchHome(file);
    expect(await garyx('mcp', ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
    expect(read()).toBe(file);
  });
});

test('a running gateway takes an edit at once, and outlives a broken file', async () => {
  const gateway = await spawnTestGateway({
    config: '\ufeff{\r\n  "gateway": { "auth_token": "${ADMIN}" }, // from the service\r\n}\r\n',
    env: { ADMIN: 'canary-admin' },
  });
  const { ADMIN: _, ...shell } = gateway.env;
  const serverNames = async () =>
    (await gateway.client.status()).mcp_servers.map(({ name }) => name);

  const added = await runCli(shell, ['mcp', 'add', 'wiki', '--url', 'http://127.0.0.1:9//mcp']);
  expect(added).toMatchObject({ code: 0, stderr: 'Added wiki.\n' });
  expect(await serverNames()).toEqual(['wiki']);

  await expect(gateway.writeConfig('{\n  "gateway": {\n}')).rejects.toThrow('line 3, column 2');
  const status = await runCli(shell, ['status', '--json']);
  expect(JSON.parse(status.stdout).config.error).toContain('a closing "}" is missing');
  expect(await serverNames()).toEqual(['wiki']);
});
