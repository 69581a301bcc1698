import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Slack } from '../channels/support/slack.ts';
import { Telegram } from '../channels/support/telegram.ts';
import { runCli, startCli } from '../cli/harness.ts';
import { addServiceManager, newUser } from './support.ts';

const configOf = (env) => JSON.parse(readFileSync(join(env.GARYX_HOME, 'garyx.json'), 'utf8'));
const shellAgent = (script) => ({ provider_type: 'command', command: 'sh', args: ['-c', script] });

function userWithServers(options) {
  const env = newUser(options);
  const mcpServers = { first: { command: 'cat' }, second: { command: 'echo' } };
  writeFileSync(join(env.HOME, '.claude.json'), JSON.stringify({ mcpServers }));
  return env;
}

async function onboard(env, ...args) {
  const { code, stdout, stderr } = await runCli(env, ['onboard', '--json', ...args], {
    cwd: env.HOME,
  });
  expect(stdout + stderr).not.toContain('canary');
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

test('with no terminal, flag or CLI, it changes nothing and proves the loop with the probe', async () => {
  const env = userWithServers();
  expect(await onboard(env)).toMatchObject({
    code: 0,
    agent: 'probe',
    imported_servers: [],
    test_run: { status: 'completed', tools: ['garyx.status'] },
    stderr: expect.stringContaining('can add 2 more'),
  });
  expect(configOf(env)).toEqual({ gateway: { port: 0 } });
  expect([...readdirSync(env.GARYX_HOME), ...readdirSync(env.TMPDIR)]).toEqual(['garyx.json']);
});

test('flags do every step, and the test run is on the service', async () => {
  const env = userWithServers({ env: { SEARCH_KEY: 'canary-search-key' } });
  addServiceManager(env, 'systemctl');
  const flags = ['--agent', 'probe', '--import-mcp', '--search-key', '${SEARCH_KEY}', '--service'];
  expect(await onboard(env, ...flags)).toMatchObject({
    code: 0,
    imported_servers: ['first', 'second'],
    search: true,
    service: true,
    test_run: { status: 'completed' },
  });
  expect((await runCli(env, ['thread', 'list'])).stdout).toContain('Test run');
  const config = configOf(env);
  expect(config.gateway.search).toEqual({ api_key: '${SEARCH_KEY}' });

  expect((await onboard(env, '--import-mcp', '--no-test')).code).toBe(0);
  expect(configOf(env)).toEqual(config);
});

test('a test run that fails is a failure, and its agent saw no secret', async () => {
  const env = newUser({
    env: { SEARCH_KEY: 'canary-search-key' },
    config: {
      gateway: { search: { api_key: '${SEARCH_KEY}' } },
      agents: { mine: shellAgent('echo "key=$${SEARCH_KEY:-none}" >&2; exit 3') },
    },
  });
  expect(await onboard(env)).toMatchObject({
    code: 1,
    agent: 'mine',
    stderr: expect.stringMatching(/did not complete.*code 3.*key=none/s),
  });
  expect(await onboard(env, '--agent', 'mien')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"mine"'),
  });
});

test('in a terminal it asks, and does not echo a key', async () => {
  const agents = { one: shellAgent('echo I am one'), two: shellAgent('echo I am two') };
  const env = userWithServers({ config: { agents } });
  // The pipes that pass for a terminal have no raw mode to switch to.
  env.NODE_OPTIONS = '--import=data:text/javascript,process.stdin.setRawMode=()=>{}';
  const cli = startCli(env, ['onboard'], { terminal: true, cwd: env.HOME });
  const answer = async (question, keys) => {
    await cli.shows(question);
    cli.child.stdin.write(keys);
  };
  const DOWN = '\x1b[B';
  await answer('Which agent', `${DOWN}\r`);
  if (process.platform === 'linux') await answer('in a sandbox?', '\r');
  await answer('Import which', `${DOWN} \r`);
  await answer('Gemini API key', 'canary-search-key\r');
  await answer('chat app', '\r');
  await answer('A URL to tell', 'http://127.0.0.1:1/canary-topic\r');
  cli.child.stdin.end();

  const { code, stdout, stderr } = await cli.ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'I am two\n' });
  expect(stderr).not.toContain('canary');
  expect(configOf(env)).toMatchObject({
    default_agent: 'two',
    gateway: {
      search: { api_key: 'canary-search-key' },
      notify: [{ url: 'http://127.0.0.1:1/canary-topic' }],
    },
  });
  expect(Object.keys(configOf(env).mcp_servers)).toEqual(['second']);
});

test('a chat account is added only with a token that works', async () => {
  const { token, api_base } = (await new Telegram().start()).config;
  const env = newUser({ env: { BOT_TOKEN: token } });
  const flags = ['--no-test', '--channel', 'telegram', '--api-base', api_base, '--owner', '42'];
  expect((await onboard(env, ...flags)).stderr).toContain('with --token');
  expect((await onboard(env, ...flags, '--token', '1:canary-bad')).code).toBe(1);
  expect(configOf(env).channels).toBeUndefined();

  const added = await onboard(env, ...flags, '--token', '${BOT_TOKEN}');
  expect(added).toMatchObject({ code: 0, added_channel: 'telegram:main' });
  expect(configOf(env).channels.telegram.accounts).toEqual({
    main: { owners: ['42'], approvers: 'owners', config: { token: '${BOT_TOKEN}', api_base } },
  });
});

test("--notify finds the owner's direct chat, and lists it once", async () => {
  const slack = await new Slack().start();
  const { token, app_token, api_base } = slack.config;
  const env = newUser();
  expect(await onboard(env, '--notify', '--no-test')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--owner'),
  });
  const account = ['--channel', 'slack', '--token', token, '--app-token', app_token];
  const flags = [...account, '--api-base', api_base, '--owner', slack.users.ann];
  for (const _ of [1, 2]) {
    expect(await onboard(env, ...flags, '--notify', '--no-test')).toMatchObject({ alerts: true });
  }
  const chat = expect.stringMatching(/^D/);
  expect(configOf(env).gateway.notify).toEqual([{ account: 'slack:main', chat }]);
});
