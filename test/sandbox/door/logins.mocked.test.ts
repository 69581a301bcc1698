// Every key and token here is made up, and those that must stay outside say "canary".

import {
  existsSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parse as parseToml } from 'smol-toml';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { deferred } from '../../../src/base/deferred.ts';
import { CLAUDE_MACHINE_FOLDER } from '../../../src/config/logins/machine-settings.ts';
import { AgentConfig } from '../../../src/config/schema/agents.ts';
import { Exposure } from '../../../src/core/files/exposure.ts';
import { PLACEHOLDER } from '../../../src/sandbox/door/logins/login.ts';
import { TestClock } from '../../support/clock.ts';
import { scratchEnvironment } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { resolveNames, startProxy } from '../../support/proxy.ts';
import { scratchDir } from '../../support/scratch.ts';
import { startSite, startWithDoors } from './support.ts';

vi.mock('../../../src/config/logins/machine-settings.ts', async () => {
  const [{ tmpdir }, { randomUUID }] = [await import('node:os'), await import('node:crypto')];
  const folder = `${tmpdir()}/garyx-machine-${randomUUID()}`;
  return { CLAUDE_MACHINE_FOLDER: folder, GEMINI_MACHINE_FOLDER: folder };
});

const MINUTE = 60_000;
const clock = new TestClock();
let gateway;
beforeAll(async () => {
  gateway = await startWithDoors({ clock });
});

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), {
    mode: 0o700,
  });
}

/** A user of one CLI. `files` go under their home. */
function userOf(provider_type, { env: variables = {}, files = {}, ...settings } = {}) {
  const env = scratchEnvironment(variables);
  const inHome = (path) => join(env.HOME, path);
  for (const [path, content] of Object.entries(files)) write(inHome(path), content);
  const agent = AgentConfig.parse({
    provider_type,
    command: inHome('cli'),
    sandbox: true,
    ...settings,
  });
  const cli = { agent, env, workspaceDir: inHome('project') };
  mkdirSync(cli.workspaceDir, { recursive: true });

  async function open() {
    const door = await gateway.openDoor({ cli });
    // Even if the user had let every variable in.
    const passing = Object.entries(env).filter(([name]) => !door.withheld.includes(name));
    expect(
      JSON.stringify([{ ...Object.fromEntries(passing), ...door.env }, door.files]),
    ).not.toContain('canary');
    return { ...door, file: (path) => door.files[inHome(path)] };
  }
  return { open, inHome };
}

const claude = (options) => userOf('claude_code', options);
const codex = (options) => userOf('codex_app_server', options);
const gemini = (options) => userOf('gemini_cli', options);
const post = (door, path, options?) =>
  door.request(`/model${path}`, { method: 'POST', body: '{}', ...options });
const claudeAt = ({ url }, env = {}) =>
  claude({ env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'canary-key', ...env } });

describe('an API key is put in at the door', () => {
  const GENERATE = '/v1beta/models/flash:streamGenerateContent';
  const CASES = {
    "Claude Code's variable": [
      (url) => claudeAt({ url }, { COPY: 'Key canary-key' }),
      '/v1/messages',
      { 'x-api-key': 'canary-key' },
    ],
    "Claude Code's settings, which outrank it": [
      (url) =>
        claude({
          env: { ANTHROPIC_API_KEY: 'canary-other' },
          files: {
            '.claude/settings.json': {
              env: {
                ANTHROPIC_BASE_URL: url,
                ANTHROPIC_AUTH_TOKEN: 'canary-key',
                ANTHROPIC_CUSTOM_HEADERS: 'X-Team: canary-team',
              },
            },
          },
        }),
      '/v1/messages',
      { authorization: 'Bearer canary-key', 'x-team': 'canary-team' },
    ],
    'a Claude Console login': [
      (url) =>
        claude({
          env: { ANTHROPIC_BASE_URL: url },
          files: { '.claude.json': { primaryApiKey: 'canary-key' } },
        }),
      '/v1/messages/count_tokens',
      { 'x-api-key': 'canary-key' },
    ],
    "Codex's login file": [
      (url) =>
        codex({
          files: {
            '.codex/auth.json': { OPENAI_API_KEY: 'canary-key' },
            '.codex/config.toml': `openai_base_url = "${url}"`,
          },
        }),
      '/responses',
      { authorization: 'Bearer canary-key' },
    ],
    "Qwen Code's settings, for the chosen model": [
      (baseUrl) =>
        userOf('qwen_code', {
          model: 'large',
          files: {
            '.qwen/settings.json': {
              env: { PLAN_KEY: 'canary-key', OTHER_KEY: 'canary-other' },
              model: { name: 'small' },
              modelProviders: {
                openai: [
                  { id: 'small', baseUrl, envKey: 'OTHER_KEY' },
                  { id: 'large', baseUrl, envKey: 'PLAN_KEY' },
                ],
              },
            },
          },
        }),
      '/chat/completions',
      { authorization: 'Bearer canary-key' },
    ],
    "OpenCode's login file": [
      (baseURL) =>
        userOf('opencode', {
          files: {
            '.local/share/opencode/auth.json': { anthropic: { type: 'api', key: 'canary-key' } },
            '.config/opencode/opencode.jsonc': {
              model: 'anthropic/large',
              provider: {
                anthropic: { options: { baseURL, headers: { 'X-Team': '{file:team}' } } },
                other: { options: { apiKey: 'canary-other' } },
              },
            },
            '.config/opencode/team': 'canary-team\n',
          },
        }),
      '/messages',
      { 'x-api-key': 'canary-key', 'x-team': 'canary-team' },
    ],
    "Copilot CLI's own provider": [
      (url) =>
        userOf('copilot_cli', {
          env: {
            COPILOT_PROVIDER_TYPE: 'anthropic',
            COPILOT_PROVIDER_BASE_URL: url,
            COPILOT_PROVIDER_BEARER_TOKEN: 'canary-key',
          },
        }),
      '/v1/messages',
      { authorization: 'Bearer canary-key' },
    ],
    "a provider of Codex's, chosen in args": [
      (url) =>
        codex({
          args: ['-c', 'model_provider="own"'],
          files: {
            '.codex/.env': 'OWN=canary-key',
            '.codex/config.toml': `[model_providers]
own = { base_url = "${url}", env_key = "OWN", http_headers = { X-Team = "canary-team" } }
other = { experimental_bearer_token = "canary-other" }`,
          },
        }),
      '/responses',
      { authorization: 'Bearer canary-key', 'x-team': 'canary-team' },
    ],
    "Gemini CLI's .env": [
      (url) =>
        gemini({
          files: { '.gemini/.env': `GEMINI_API_KEY=canary-key\nGOOGLE_GEMINI_BASE_URL=${url}` },
        }),
      GENERATE,
      { 'x-goog-api-key': 'canary-key' },
    ],
  };

  test.each(Object.keys(CASES))('from %s', async (name) => {
    const [user, path, headers] = CASES[name];
    const site = await startSite();
    const door = await user(`${site.url}/base/`).open();
    expect(JSON.stringify([door.env, door.files])).toContain(`${door.url}/model`);

    const own = ['authorization', 'x-api-key', 'x-goog-api-key', 'cookie', 'host'];
    const reply = await post(door, `${path}?alt=sse&key=mine`, {
      headers: Object.fromEntries(own.map((header) => [header, 'mine'])),
    });
    expect(reply).toMatchObject({ status: 200, text: 'hello' });
    expect(site.seen).toMatchObject([{ url: `/base${path}?alt=sse`, headers, body: '{}' }]);
    expect(JSON.stringify(site.seen)).not.toContain('mine');
    expect((await door.connect(`127.0.0.1:${site.port}`)).status).toBe(403);
  });

  test('and opens the model alone', async () => {
    const site = await startSite();
    const door = await claudeAt(site).open();
    const paths = [
      '/v1/files',
      '/key/generate',
      '/v1/messages/../files',
      '/v1/messages/%2e%2e/files',
      '/v1/models/..%2ffiles',
      '//v1/messages',
    ];
    for (const path of paths) expect((await post(door, path)).status, path).toBe(403);
    expect((await door.request('/model/v1/models/one', { method: 'DELETE' })).status).toBe(403);
    expect(site.seen).toEqual([]);
  });

  test('and follows no redirect', async () => {
    const elsewhere = await startSite();
    const site = await startSite((_, response) =>
      response.writeHead(307, { location: elsewhere.url }).end(),
    );
    const { status, headers } = await post(await claudeAt(site).open(), '/v1/messages');
    expect([status, headers.location, elsewhere.seen]).toEqual([307, undefined, []]);
  });

  test('and does not come back in an error that quotes it', async () => {
    const site = await startSite((request, response) =>
      response
        .writeHead(401, {
          'content-encoding': 'gzip',
          'retry-after': '3',
          'x-error': 'No canary-key',
        })
        .end(gzipSync(`Bad key ${request.headers['x-api-key']}.`)),
    );
    expect(await post(await claudeAt(site).open(), '/v1/messages')).toMatchObject({
      status: 401,
      headers: { 'retry-after': '3', 'x-error': 'No [redacted]' },
      text: 'Bad key [redacted].',
    });
  });

  test('and the reply is streamed, until the CLI hangs up', async () => {
    const hungUp = deferred();
    const site = await startSite((_, response) =>
      response.on('close', hungUp.resolve).write('one'),
    );
    const { port } = await claudeAt(site).open();
    const reply = await fetch(`http://127.0.0.1:${port}/model/v1/messages`, { method: 'POST' });
    const reader = reply.body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe('one');
    await Promise.all([reader.cancel(), hungUp.promise]);
  });

  test("and goes through the user's proxy", async () => {
    const [proxy, site] = [await startProxy(), await startSite()];
    resolveNames();
    const url = `http://mcp.corp.test:${site.port}`;
    const door = await claudeAt({ url }, { HTTP_PROXY: proxy.url }).open();
    expect((await post(door, '/v1/messages')).text).toBe('hello');
    expect(proxy.asked).toEqual(['POST mcp.corp.test']);
  });

  test('and a CLI is restarted when it changes', async () => {
    const user = claude({ files: { '.claude.json': { primaryApiKey: 'canary-one' } } });
    const door = await user.open();
    expect(door.isCurrent()).toBe(true);
    write(user.inHome('.claude.json'), { primaryApiKey: 'canary-two' });
    expect(door.isCurrent()).toBe(false);
  });
});

describe('a key helper', () => {
  const withHelper = (apiKeyHelper, url?) =>
    claude({
      env: url && { ANTHROPIC_BASE_URL: url },
      files: {
        '.claude/settings.json': { apiKeyHelper },
        'project/key': '#!/bin/sh\ntouch "$HOME/ran"; echo canary-key',
      },
    });

  test('runs outside, and again after five minutes', async () => {
    const site = await startSite();
    const door = await withHelper('printf x >> count; echo canary-$(cat count)', site.url).open();
    await post(door, '/v1/messages');
    clock.advance(5 * MINUTE);
    await post(door, '/v1/messages');
    expect(site.seen.map(({ headers }) => headers['x-api-key'])).toEqual(['canary-x', 'canary-xx']);
  });

  test.each([
    '~/project/key',
    'sh "$HOME/project/key"',
    '"${HOME}"/project/key',
    './project/key',
    '~/link',
  ])('that the agent could have written is not run: %s', async (helper) => {
    const user = withHelper(helper);
    symlinkSync(user.inHome('project/key'), user.inHome('link'));
    await expect(user.open()).rejects.toThrow('lies where a sandboxed agent can write');
    expect(existsSync(user.inHome('ran'))).toBe(false);
  });

  test("that another thread's agent could have written is not run", async () => {
    const folder = scratchDir();
    write(join(folder, 'key'), '#!/bin/sh\necho canary-key');
    const user = withHelper(join(folder, 'key'));
    await user.open();
    new Exposure(gateway.home).mark(folder);
    await expect(user.open()).rejects.toThrow('lies where a sandboxed agent can write');
  });
});

describe('a subscription', () => {
  const stored = (accessToken, minutes) => ({
    claudeAiOauth: {
      accessToken,
      refreshToken: 'canary-refresh',
      expiresAt: clock.now() + minutes * MINUTE,
    },
  });
  const jwt = (claims, signature) =>
    `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.${signature}`;

  test('gives Claude Code its access token alone, and is not relayed', async () => {
    const site = await startSite();
    const door = await claude({
      env: { ANTHROPIC_BASE_URL: site.url, CLAUDE_CODE_OAUTH_REFRESH_TOKEN: 'canary-refresh' },
      files: { '.claude/.credentials.json': stored('access-1-token', 60) },
    }).open();
    expect(door.env).toMatchObject({
      CLAUDE_CODE_OAUTH_TOKEN: 'access-1-token',
      ANTHROPIC_BASE_URL: site.url,
    });
    expect(door.file('.claude/.credentials.json')).toBeUndefined();
    expect((await post(door, '/v1/messages')).status).toBe(403);
    expect((await door.connect(`127.0.0.1:${site.port}`)).status).toBe(200);

    const run = await holdRun(gateway);
    expect((await run.finish('I have access-1-token')).text).toBe('I have [redacted]');
  });

  test('gives Codex its access token, and an ID token that proves nothing', async () => {
    const access_token = jwt({ exp: clock.now() / 1000 + 86_400 }, 'signed');
    const tokens = { access_token, id_token: jwt({}, 'canary'), refresh_token: 'canary-refresh' };
    const auth = { auth_mode: 'chatgpt', OPENAI_API_KEY: 'canary-key', tokens };
    const door = await codex({ files: { '.codex/auth.json': auth } }).open();
    expect(JSON.parse(door.file('.codex/auth.json')).tokens).toEqual({
      access_token,
      id_token: jwt({}, 'unsigned'),
      refresh_token: '',
    });
    expect((await post(door, '/responses')).status).toBe(403);
  });

  test('is renewed outside by its own CLI, once for many sandboxes', async () => {
    const user = claude({
      files: {
        '.claude/.credentials.json': stored('access-2-token', 10),
        renewed: stored('access-3-token', 600),
        cli: '#!/bin/sh\necho "$@" >> asked; cat renewed > .claude/.credentials.json',
      },
    });
    const first = await user.open();
    expect(first.isCurrent()).toBe(true);
    clock.advance(6 * MINUTE);
    expect(first.isCurrent()).toBe(false);
    for (const { env } of await Promise.all([user.open(), user.open()])) {
      expect(env.CLAUDE_CODE_OAUTH_TOKEN).toBe('access-3-token');
    }
    expect(readFileSync(user.inHome('asked'), 'utf8')).toBe('auth status\n');
  });

  test('that has run out and cannot be renewed refuses the run', async () => {
    const files = {
      '.claude/.credentials.json': stored('access-4-token', -1),
      cli: '#!/bin/sh\nexit 1',
    };
    await expect(claude({ files }).open()).rejects.toThrow(/has run out.*\n.*claude setup-token/);
  });
});

test.each([
  ['Claude Code with no login on disk', () => claude(), /keychain.*\n.*claude setup-token/],
  [
    'Claude Code on Bedrock',
    () => claude({ env: { CLAUDE_CODE_USE_BEDROCK: '1' } }),
    /cloud.*\n.*ANTHROPIC_API_KEY/,
  ],
  [
    'an address with a password',
    () => claudeAt({ url: 'http://me:canary@127.0.0.1' }),
    /^ANTHROPIC_BASE_URL is not.*\n.*without a user/,
  ],
  ['Codex with no login on disk', () => codex(), /keyring.*\n.*codex login/],
  [
    'Codex with a broken config',
    () => codex({ files: { '.codex/config.toml': 'key = "canary' } }),
    /config.toml is missing or cannot be read/,
  ],
  [
    'Codex with an address in its args',
    () => codex({ args: ['-c', 'openai_base_url="x"'] }),
    /\nMove that to config.toml/,
  ],
  ['Qwen Code with no key', () => userOf('qwen_code'), /\nChoose a provider/],
  ['OpenCode with no model', () => userOf('opencode'), /\nSet the `model`/],
  [
    'OpenCode on a subscription',
    () =>
      userOf('opencode', {
        model: 'openai/large',
        files: {
          '.local/share/opencode/auth.json': { openai: { type: 'oauth', refresh: 'canary' } },
        },
      }),
    /\nSet provider.openai.options.apiKey/,
  ],
  ['Copilot CLI with its own login', () => userOf('copilot_cli'), /\nSet COPILOT_GITHUB_TOKEN/],
  ['Gemini CLI with no key', () => gemini(), /\nSet GEMINI_API_KEY/],
  [
    'Gemini CLI on a Google account',
    () => gemini({ env: { GOOGLE_GENAI_USE_GCA: 'true' } }),
    /oauth-personal.*\nSet GEMINI_API_KEY/,
  ],
])('%s is refused, with the way to a login that works', async (_, user, words) => {
  const failure = await user()
    .open()
    .catch((error) => error);
  expect(failure).toMatchObject({ kind: 'logged_out', message: expect.stringMatching(words) });
  expect(failure.message).not.toContain('canary');
});

describe('the settings inside are a copy without secrets', () => {
  const hook = (command) => ({ type: 'command', command });

  test("of Claude Code's, and of its administrator's", async ({ onTestFinished }) => {
    const managed = join(scratchDir(), 'managed-settings.json');
    write(managed, {
      env: { ANTHROPIC_API_KEY: 'canary-key' },
      permissions: { deny: ['WebFetch'] },
    });
    symlinkSync(dirname(managed), CLAUDE_MACHINE_FOLDER);
    onTestFinished(() => unlinkSync(CLAUDE_MACHINE_FOLDER));
    const plain = { model: 'opus', permissions: { deny: ['Read(./.env)', 'Bash(curl:*)'] } };
    const env = {
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: '8000',
      MAX_THINKING_TOKENS: '10000',
      EDITOR: 'vi',
    };
    const settings = {
      ...plain,
      awsAuthRefresh: 'canary',
      env: { ...env, GITHUB_TOKEN: 'canary-token', HTTPS_PROXY: 'http://canary:1' },
      hooks: { Stop: [{ hooks: [hook('make lint'), hook('notify --token=canary-token')] }] },
    };
    const door = await claude({ files: { '.claude/settings.json': settings } }).open();
    expect(JSON.parse(door.file('.claude/settings.json'))).toEqual({
      ...plain,
      env,
      hooks: { Stop: [{ hooks: [hook('make lint')] }] },
      skipWebFetchPreflight: true,
    });
    expect(JSON.parse(door.files[join(CLAUDE_MACHINE_FOLDER, 'managed-settings.json')])).toEqual({
      env: {},
      permissions: { deny: ['WebFetch'] },
    });
  });

  test("of Codex's", async () => {
    const config = `model = "gpt-5.1-codex"
model_auto_compact_token_limit = 9000
features.memories = true
shell_environment_policy.set = { CI = "1", NPM_TOKEN = "canary-token" }
mcp_servers.own = { command = "own", args = ["canary"] }`;
    const files = {
      '.codex/config.toml': config,
      '.codex/auth.json': { OPENAI_API_KEY: 'canary-key' },
    };
    const door = await codex({ files }).open();
    expect(parseToml(door.file('.codex/config.toml'))).toMatchObject({
      model: 'gpt-5.1-codex',
      model_auto_compact_token_limit: 9000,
      features: { memories: true },
      shell_environment_policy: { set: { CI: '1' } },
    });
    expect(JSON.parse(door.file('.codex/auth.json'))).toEqual({ OPENAI_API_KEY: PLACEHOLDER });
  });

  test("of Gemini CLI's, which may have comments", async () => {
    const settings =
      '// Mine\n{"model": {"name": "flash"}, "mcpServers": {"own": {"args": ["canary"]}},}';
    const files = { '.gemini/settings.json': settings };
    const door = await gemini({ env: { GEMINI_API_KEY: 'canary-key' }, files }).open();
    expect(JSON.parse(door.file('.gemini/settings.json')).model).toEqual({ name: 'flash' });
  });
});
