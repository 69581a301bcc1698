import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { load, scratchHome } from './scratch.ts';

describe('bad values', () => {
  test.each([
    [{ gateway: { port: 70_000 } }, 'gateway.port (line 3): must be at most 65535.'],
    [{ gateway: { port: 'high' } }, 'gateway.port (line 3): must be a number.'],
    [{ gateway: { port: 1.5 } }, 'must be a whole number.'],
    [{ gateway: { host: 'http://localhost:80' } }, 'must be a host name or address alone.'],
    [{ gateway: { allowed_hosts: ['https://garyx.test'] } }, 'one host name, not a URL'],
    [{ gateway: { allowed_hosts: ['*.garyx.test'] } }, 'one host name, not a URL or a pattern.'],
    [{ gateway: { auth_token: 'two words' } }, 'without spaces.'],
    [{ gateway: [] }, 'gateway (line 2): must be an object'],
    [{ agents: [] }, 'agents (line 2): must be an object'],
    [{ agents: { a: 'claude' } }, 'agents.a (line 3): must be an object'],
    [{ agents: { a: { provider_type: 'claude' } } }, 'Did you mean "claude_code"?'],
    [{ agents: { a: { provider_type: 'acp' } } }, 'agents.a.command (line 3): is missing.'],
    [{ agents: { a: { command: 'mine' } } }, 'agents.a.provider_type (line 3): must be one of'],
    [{ agents: { claude: { timeout_seconds: 1e9 } } }, 'must be at most 1209600.'],
    [{ agents: { probe: {} } }, 'this id is reserved'],
    [{ default_agent: 'cluade' }, 'Did you mean "claude"?'],
    [
      { default_agent: 'constructor' },
      'must be one of claude, codex, gemini, opencode, qwen, copilot, probe.',
    ],
  ])('%j is refused', (file, message) => {
    expect(() => load(file)).toThrow(message);
  });

  test('every error is reported at once', () => {
    const file = { gateway: { port: -1 }, agents: { claude: { args: 'x' } } };
    expect(() => load(file)).toThrow(/gateway\.port .*\n.*agents\.claude\.args /);
  });
});

test('each unknown key gets one warning, with the nearest key', () => {
  const { status } = load({
    $schema: './garyx.schema.json',
    gateway: { prot: 1, maxConcurrentRuns: 2 },
    channels: { telgram: { accounts: {} } },
    agents: { claude: { timeout: 5, colour: 'red' } },
  });
  expect(status.warnings).toEqual([
    'gateway.prot (line 4): unknown key, ignored. Did you mean "port"?',
    'gateway.maxConcurrentRuns (line 5): unknown key, ignored. Did you mean "max_concurrent_runs"?',
    'agents.claude.timeout (line 14): unknown key, ignored. Did you mean "timeout_seconds"?',
    'agents.claude.colour (line 15): unknown key, ignored.',
    'channels.telgram (line 8): unknown key, ignored. Did you mean "telegram"?',
  ]);
});

test('names from Object.prototype are names like any other', () => {
  const { current, status } = load(
    '{ "__proto__": { "default_agent": "x" }, "mcp_servers": { "constructor": { "command": "a" } } }',
  );
  expect(status.warnings).toEqual(['__proto__ (line 1): unknown key, ignored.']);
  expect(current.mcp_servers.constructor.command).toBe('a');
  expect(current.agents.toString).toBeUndefined();
});

describe('agents', () => {
  test('a built-in agent takes overrides, and a provider implies its command', () => {
    const { current } = load({
      default_agent: 'probe',
      agents: { reviewer: { provider_type: 'codex_app_server' }, gemini: { model: 'pro' } },
    });
    expect(Object.keys(current.agents)).toEqual([
      ...['claude', 'codex', 'gemini', 'reviewer'],
      ...['opencode', 'qwen', 'copilot'],
    ]);
    expect(current.agents.gemini).toMatchObject({ provider_type: 'gemini_cli', model: 'pro' });
    expect(current.agents.reviewer.command).toBe('codex');
  });

  test("an agent with a ready-made agent's id is just what the file says", () => {
    const { current } = load({
      agents: {
        qwen: { model: 'qwen-large' },
        copilot: { provider_type: 'acp', command: 'copilot', args: ['--acp'] },
        coder: { provider_type: 'qwen_code' },
      },
    });
    expect(current.agents).toMatchObject({
      qwen: { provider_type: 'claude_code', command: 'claude' },
      copilot: { provider_type: 'acp', args: ['--acp'] },
      coder: { command: 'qwen' },
      opencode: { provider_type: 'opencode', command: 'opencode' },
    });
  });

  test('paths start at HOME or at the folder of the file', () => {
    const agent = { command: './bin/agent', args: ['~/notes', 'a/b'], workspace_dir: '~/src' };
    const { folder, home, load } = scratchHome({ agents: { claude: agent } });
    expect(load().current.agents.claude).toMatchObject({
      command: join(home.root, 'bin/agent'),
      args: [join(folder, 'notes'), 'a/b'],
      workspace_dir: join(folder, 'src'),
    });
  });

  test('a server that an agent names and that does not exist gets a warning', () => {
    const file = {
      agents: { claude: { mcp_servers: ['wik'] } },
      mcp_servers: { wiki: { command: 'w' } },
    };
    expect(load(file).status.warnings).toEqual([expect.stringContaining('Did you mean "wiki"?')]);
  });
});

describe('variables', () => {
  test.each([
    ['${SET}', 'a "b" $& ${EMPTY}'],
    ['${env:SET:-x}', 'a "b" $& ${EMPTY}'],
    ['${UNSET:-x}/${EMPTY:-y}/${EMPTY}', 'x/y/'],
    ['${UNSET:-${ALSO_UNSET:-z}}', 'z'],
    ['${constructor:-c}', 'c'],
    ['$${SET} $SET $$ ${a b}', '${SET} $SET $$ ${a b}'],
  ])('%s expands', (model, expanded) => {
    const { current } = load(
      { agents: { claude: { model } } },
      { SET: 'a "b" $& ${EMPTY}', EMPTY: '' },
    );
    expect(current.agents.claude.model).toBe(expanded);
  });

  test('a variable can stand for a number, a boolean or a choice', () => {
    const server = { command: 'a', enabled: '${ON}', scope: '${SCOPE}', env: { N: 1, B: true } };
    const { current } = load(
      { gateway: { port: '${PORT}' }, mcp_servers: { server } },
      { PORT: '8080', ON: 'false', SCOPE: 'run' },
    );
    expect(current.gateway.port).toBe(8080);
    expect(current.mcp_servers.server).toMatchObject({
      enabled: false,
      scope: 'run',
      env: { N: '1', B: 'true' },
    });
  });

  test('an admin token never falls back in silence', () => {
    const file = { gateway: { auth_token: '${ADMIN}' } };
    expect(() => load(file)).toThrow('gateway.auth_token (line 3): ADMIN is not set.');
    expect(() => load(file, { ADMIN: '' })).toThrow('ADMIN is empty.');
    expect(
      load({ gateway: { auth_token: '${ADMIN:-}' } }).current.gateway.auth_token,
    ).toBeUndefined();
  });

  test('an unset search key costs only the search, and no other key stands in', () => {
    const file = { gateway: { search: { api_key: '${SEARCH}' } } };
    const { current, status } = load(file, { GEMINI_API_KEY: 'another-key' });
    expect(current.gateway.search.api_key).toBeUndefined();
    expect(status.warnings).toEqual([expect.stringContaining('SEARCH is not set')]);
    expect(load({}, { GEMINI_API_KEY: 'k\n' }).current.gateway.search.api_key).toBe('k');
  });
});

test("the original Garyx's file loads", () => {
  const unset = { default_model: '', model: '', gemini_bin: '', timeout_seconds: 0 };
  const server = {
    command: '',
    args: [],
    env: {},
    working_dir: null,
    url: null,
    bearer_token_env: null,
    headers: {},
  };
  const { current, status, brokenServers } = load({
    agents: {
      claude: {
        ...unset,
        provider_type: 'claude_code',
        default_model: 'opus',
        permission_mode: 'bypassPermissions',
      },
      gemini: { ...unset, provider_type: 'gemini_cli', gemini_bin: '/opt/gemini' },
      gpt: { provider_type: 'gpt' },
    },
    gateway: {
      port: 31_337,
      host: '0.0.0.0',
      public_url: '',
      auth_token: '',
      search: { api_key: '', model: 'm' },
    },
    channels: { api: { accounts: {} } },
    cron: { jobs: [] },
    commands: [],
    mcp_servers: {
      files: { ...server, transport: 'stdio', command: 'files', enabled: true },
      wiki: { ...server, transport: 'streamable_http', url: 'https://wiki.example.com' },
    },
  });
  expect(current.agents.claude).toMatchObject({
    model: 'opus',
    permission_mode: 'full',
    timeout_seconds: 3600,
  });
  expect(current.agents.gemini.command).toBe('/opt/gemini');
  expect(Object.keys(current.mcp_servers)).toEqual(['files', 'wiki']);
  expect(brokenServers.size).toBe(0);
  expect(status.warnings.map((warning) => warning.split(' ')[0])).toEqual([
    'gateway.public_url',
    'cron',
    'agents.gpt',
    'channels.api',
  ]);
});
