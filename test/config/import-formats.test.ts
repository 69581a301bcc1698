import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findServers } from '../../src/config/import/find.ts';
import { namesFor } from '../../src/config/import/names.ts';
import { planImport } from '../../src/config/import/plan.ts';
import { scratchHome } from './scratch.ts';

const url = 'https://mcp.example.com/mcp';
const APP_DATA = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
const OPENCODE = '.config/opencode/opencode.json';
const ZED = '.config/zed/settings.json';

/** What an import in the folder `project` would add. The home folder reads as /home. */
async function plan(files, { named = [], existing = {} } = {}) {
  const { folder, env, write, home } = scratchHome();
  for (const [file, content] of Object.entries(files)) {
    write(file, typeof content === 'function' ? content(folder) : content);
  }
  const options = { files: named.map((file) => join(folder, file)) };
  const { found, problems } = await findServers(env, join(folder, 'project'), options);
  const planned = planImport(found, { mcp_servers: existing }, [], { env, folder: home.root });
  const steps = JSON.parse(JSON.stringify(planned).replaceAll(folder, '/home'));
  const added = steps.filter(({ entry }) => entry).map(({ name, entry }) => [name, entry]);
  const said = [...problems, ...steps.flatMap(({ notes }) => notes)].join('\n');
  return { servers: Object.fromEntries(added), said };
}

describe('formats', () => {
  const local = { type: 'local', command: ['run', '-x'], environment: { KEY: '{env:KEY}' } };
  const remote = { type: 'remote', url, oauth: false, headers: { Key: '{file:~/.keys/wiki}' } };

  test.each([
    ['1', OPENCODE, { local: { ...local, timeout: 9000 }, remote }],
    ['2', 'any.json', { servers: { local: { ...local, timeout: { execution: 9000 } }, remote } }],
  ])("OpenCode's version %s is read from %s", async (_, file, mcp) => {
    const { servers } = await plan({ [file]: { mcp } }, { named: file === OPENCODE ? [] : [file] });
    expect(servers).toEqual({
      local: { command: 'run', args: ['-x'], env: { KEY: '${KEY}' }, timeout_seconds: 9 },
      remote: { url, headers: { Key: '${input:file-wiki}' } },
    });
  });

  test.each([ZED, 'any.json'])("each of Zed's shapes is read from %s", async (file) => {
    const context_servers = {
      flat: { source: 'custom', command: 'flat', args: [], timeout: 1200 },
      nested: { command: { path: 'old', args: ['a'], env: null }, settings: {} },
      web: { url, enabled: false },
      extension: { settings: { token: 'x' } },
    };
    const named = file === ZED ? [] : [file];
    const { servers, said } = await plan({ [file]: { context_servers } }, { named });
    expect(servers).toEqual({
      flat: { command: 'flat', timeout_seconds: 1200 },
      nested: { command: 'old', args: ['a'] },
      web: { url, enabled: false },
    });
    expect(said).toContain('A Zed extension starts it');
  });

  const plugin = {
    'kit/.claude-plugin/plugin.json': { name: 'kit' },
    'kit/.mcp.json': {
      db: { command: '${CLAUDE_PLUGIN_ROOT}/db', args: ['${CLAUDE_PROJECT_DIR}'] },
    },
    '.claude/settings.json': { permissions: { deny: ['mcp__plugin_kit_db__drop'] } },
    '.claude/plugins/installed_plugins.json': (home) => ({
      plugins: { 'kit@shop': [{ scope: 'user', installPath: join(home, 'kit') }] },
    }),
  };

  test.each([
    ['found', plugin, []],
    ['named', { ...plugin, '.claude/plugins/installed_plugins.json': {} }, ['kit/.mcp.json']],
  ])(
    "a plugin's file with no section keeps its root and rules when %s",
    async (_, files, named) => {
      expect((await plan(files, { named })).servers).toEqual({
        db: { command: '/home/kit/db', args: ['${CLAUDE_PROJECT_DIR}'], tools: { drop: 'deny' } },
      });
    },
  );

  test('a named file with no servers is an error that says what was looked for', async () => {
    const { write, garyx } = scratchHome();
    const file = write('package.json', { name: 'x', bugs: { url } });
    expect(await garyx('mcp', 'import', file)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/package.json has no MCP servers.*mcpServers.*context_servers/),
    });
  });

  test.each([
    [
      '.claude.json',
      { mcpServers: { gh: { url, oauth: { callbackPort: 3118 } } } },
      'http://localhost:3118/callback',
    ],
    [
      '.gemini/settings.json',
      { mcpServers: { gh: { url, oauth: { redirectUri: 'http://localhost:7/cb' } } } },
      'http://localhost:7/cb',
    ],
    [
      OPENCODE,
      { mcp: { gh: { url, oauth: { clientId: 'a' } } } },
      'http://127.0.0.1:19876/mcp/oauth/callback',
    ],
    [
      '.codex/config.toml',
      `mcp_oauth_callback_port = 55\n[mcp_servers.gh]\nurl = "${url}"\noauth.client_id = "a"`,
      'http://127.0.0.1:55/callback',
    ],
  ])('the redirect in %s is kept', async (file, content, redirect) => {
    expect((await plan({ [file]: content })).servers.gh.oauth.redirect_uri).toBe(redirect);
  });
});

describe('restrictions', () => {
  const mcpServers = { gh: { url } };
  const mcp = { gh: { type: 'remote', url } };
  const codex = (lines) => ({ '.codex/config.toml': `[mcp_servers.gh]\nurl = "${url}"\n${lines}` });
  const claude = (settings) => ({
    '.claude.json': { mcpServers },
    'project/.claude/settings.local.json': settings,
  });
  const zed = (agent) => ({ [ZED]: { context_servers: mcpServers, agent } });
  const policy = (decision, priority, more = '') =>
    `[[rule]]\nmcpName = "gh"\ndecision = "${decision}"\npriority = ${priority}\n${more}\n`;

  test.each([
    [
      "Codex's mode for one tool",
      codex('tools.push.approval_mode = "prompt"\ntools.get.approval_mode = "approve"'),
      { tools: { push: 'ask' } },
    ],
    [
      "Codex's mode for a disabled tool",
      codex('disabled_tools = ["push"]\ntools.push.approval_mode = "prompt"'),
      { tools: { push: 'deny' } },
    ],
    [
      "Codex's default mode",
      codex('default_tools_approval_mode = "prompt"\ntools.get.approval_mode = "approve"'),
      { tools: { '*': 'ask' } },
      'Stricter than there for get',
    ],
    [
      "a Codex project's adjustment",
      { ...codex(''), 'project/.codex/config.toml': '[mcp_servers.gh]\nenabled_tools = ["get"]' },
      { only_tools: ['get'] },
    ],
    [
      "Claude Code's permissions",
      claude({
        permissions: { deny: ['mcp__gh__drop', 'mcp__ghost', 'Bash(*)'], ask: ['mcp__gh'] },
      }),
      { tools: { '*': 'ask', drop: 'deny' } },
    ],
    [
      "Claude Code's denied servers",
      claude({ deniedMcpServers: [{ serverName: 'gh' }] }),
      { enabled: false },
    ],
    [
      "Claude Code's hook",
      claude({ hooks: { PreToolUse: [{ matcher: 'mcp__gh__.*' }] } }),
      {},
      'does not run that hook',
    ],
    [
      'a settings file that cannot be read',
      claude('{ "permissions": '),
      { enabled: false },
      'may restrict it',
    ],
    [
      "Gemini CLI's excluded tools",
      {
        '.gemini/settings.json': {
          mcpServers,
          tools: { exclude: ['mcp_gh_drop', 'wipe', 'run_shell_command'] },
        },
      },
      { tools: { drop: 'deny', wipe: 'deny' } },
    ],
    [
      "Gemini CLI's older spelling of a server's tools",
      {
        '.gemini/settings.json': { mcpServers, tools: { exclude: ['gh__drop'] } },
        '.gemini/policies/a.toml': '[[rule]]\ntoolName = "gh__*"\ndecision = "ask_user"',
      },
      { tools: { drop: 'deny', '*': 'ask' } },
    ],
    [
      "Gemini CLI's policies",
      {
        '.gemini/settings.json': { mcpServers },
        '.gemini/policies/a.toml':
          policy('allow', 9, 'toolName = "get"') +
          policy('allow', 9, 'toolName = "push"\nargsPattern = "x"') +
          policy('deny', 1),
      },
      { only_tools: ['get'] },
      'Stricter than there for push',
    ],
    [
      "OpenCode's switches",
      { [OPENCODE]: { mcp, tools: { 'g*': false, 'gh_get*': true, bash: false } } },
      { only_tools: ['get*'] },
    ],
    [
      "OpenCode's last matching permission",
      { [OPENCODE]: { mcp, permission: { '*': 'deny', 'gh_*': 'ask', '*_drop': 'deny' } } },
      { tools: { '*': 'ask', '*_drop': 'deny', drop: 'deny' } },
    ],
    [
      "OpenCode's list of permissions",
      { [OPENCODE]: { mcp, permissions: [{ action: 'gh_drop', resource: '*', effect: 'deny' }] } },
      { tools: { drop: 'deny' } },
    ],
    [
      "OpenCode's agents",
      {
        [OPENCODE]: {
          mcp,
          agent: { build: { permission: 'ask' }, plan: { tools: { 'gh_*': false } } },
        },
      },
      { tools: { '*': 'ask' } },
      'agent "plan"',
    ],
    [
      "an OpenCode project's switch",
      { [OPENCODE]: { mcp }, 'project/opencode.jsonc': { mcp: { gh: { enabled: false } } } },
      { enabled: false },
    ],
    [
      "Zed's permissions",
      zed({
        tool_permissions: { default: 'confirm', tools: { 'mcp:gh:drop': { default: 'deny' } } },
      }),
      { tools: { '*': 'ask', drop: 'deny' } },
    ],
    [
      "Zed's default profile",
      zed({
        default_profile: 'mine',
        profiles: { mine: { context_servers: { gh: { tools: { get: true } } } } },
      }),
      { only_tools: ['get'] },
    ],
    [
      "Cursor's permissions",
      {
        '.cursor/mcp.json': { mcpServers },
        '.cursor/cli-config.json': { permissions: { deny: ['Mcp(*:drop)'] } },
      },
      { tools: { '*:drop': 'deny', drop: 'deny' } },
      'own window',
    ],
    [
      "VS Code's approvals",
      {
        [`${APP_DATA}/Code/User/settings.json`]: {
          mcp: { servers: mcpServers },
          'chat.tools.eligibleForAutoApproval': { 'gh/push': false },
        },
      },
      { tools: { push: 'ask' } },
    ],
  ])('%s is kept, or said to be lost', async (_, files, limits, note = '') => {
    const { servers, said } = await plan(files);
    expect(servers).toEqual({ gh: { url, ...limits } });
    expect(said).toContain(note);
  });

  test("a Codex project's whole entry keeps the limits of the user's entry of that name", async () => {
    const file = 'project/.codex/config.toml';
    const files = {
      ...codex(
        'enabled_tools = ["get", "push"]\ndefault_tools_approval_mode = "prompt"\ntools.drop.enabled = false',
      ),
      [file]: `[mcp_servers.gh]\nurl = "${url}"`,
    };
    expect((await plan(files, { named: [file] })).servers.gh).toEqual({
      url,
      only_tools: ['get', 'push'],
      tools: { '*': 'ask', drop: 'deny' },
    });
  });

  test('the rules of an entry that is skipped for its name are said to be lost', async () => {
    const { said } = await plan(codex('disabled_tools = ["drop"]'), { existing: mcpServers });
    expect(said).toContain('That one does not get these rules: deny drop.');
  });
});

describe('paths', () => {
  const inVsCode = (own) => ({ 'project/.vscode/mcp.json': { servers: { own } } });

  test.each([
    '${workspaceFolder}',
    '${workspaceRoot}',
    '${workspaceFolder:project}',
    '${CLAUDE_PROJECT_DIR:-.}',
    '$CLAUDE_PROJECT_DIR',
    '${env:PWD}',
  ])("%s in a project's entry becomes that project", async (folder) => {
    const own = {
      command: 'node',
      args: [`${folder}/s.js`],
      env: { IN: folder },
      envFile: `${folder}/.env`,
    };
    expect((await plan(inVsCode(own))).servers.own).toEqual({
      command: 'node',
      args: ['/home/project/s.js'],
      env: { IN: '/home/project' },
      env_file: '/home/project/.env',
      working_dir: '/home/project',
      root_dir: '/home/project',
    });
  });

  test("a project's remote server is said to get each thread's workspace as its root", async () => {
    expect((await plan(inVsCode({ url }))).said).toContain('its own workspace as the root');
  });

  test("a project's server that names no path still starts in its project", async () => {
    const { servers, said } = await plan(inVsCode({ command: 'npm', args: ['start'] }));
    expect(servers.own.working_dir).toBe('/home/project');
    expect(said).toContain('every thread can use it');
  });

  test('a named file is tied to its folder only by an entry that uses a file there', async () => {
    const args = ['${workspaceFolder}'];
    const servers = { tied: { command: 'a', args, envFile: '.env' }, free: { command: 'b', args } };
    const result = await plan({ 'lib/list.json': { servers } }, { named: ['lib/list.json'] });
    expect(result.servers).toMatchObject({ tied: { args: ['/home/lib'] }, free: { args } });
    expect(result.said).toContain('If it asks for roots');
  });

  test("a relative folder in the user's own file never means the gateway's home", async () => {
    const { servers } = await plan({
      '.gemini/settings.json': { mcpServers: { own: { command: 'a', cwd: '.' } } },
    });
    expect(servers.own.working_dir).toBe('${workspaceFolder}/.');
  });
});

describe('names', () => {
  test.each([
    ['io.github.SomeOrg/some-devtools-mcp', 'some-devtools'],
    ['com.example.mcp/mcp', 'example'],
    ['@modelcontextprotocol/server-memory', 'memory'],
    ['github.com/some/mcp-server-git', 'git'],
    ['io.github.some/workspace-mcp', 'my-workspace'],
    ['my-mcp-server', 'my-mcp-server'],
  ])('%s is called %s', (name, short) => expect(namesFor(name)[0]).toBe(short));

  test('two servers with one short name are told apart by their owners, once', async () => {
    const mcpServers = {
      'io.github.one/db': { command: 'a' },
      'io.github.two/db': { command: 'b' },
    };
    const files = { '.claude.json': { mcpServers } };
    const { servers } = await plan(files);
    expect(Object.keys(servers)).toEqual(['db', 'two-db']);
    expect((await plan(files, { existing: servers })).servers).toEqual({});
  });
});
