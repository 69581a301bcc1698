import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locateHome } from '../../src/config/home.ts';
import { savedVariables, saveVariables } from '../../src/ops/service/variables.ts';
import { runCli } from '../cli/harness.ts';
import { startTestGateway } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';
import { addProgram, addServiceManager, newUser, writeConfig } from './support.ts';

const SECRETS = {
  ADMIN_TOKEN: 'canary-admin-token',
  WIKI_TOKEN: 'canary-wiki-token',
  ANTHROPIC_API_KEY: 'canary-model-key',
};

async function gateway(env, ...args) {
  const { code, stdout, stderr } = await runCli(env, ['gateway', ...args, '--json']);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test.each(['systemctl', 'launchctl'])('a service lives and goes under %s', async (manager) => {
  const env = newUser({
    folder: 'the "user\'s" 100% <$HOME> & co',
    env: { ...SECRETS, EXTRA: 'asked for', UNRELATED: 'canary-unrelated' },
    config: {
      gateway: { auth_token: '${ADMIN_TOKEN}' },
      agents: { mine: { provider_type: 'command', command: 'my-cli' } },
      mcp_servers: {
        wiki: { url: 'http://127.0.0.1/mcp', bearer_token_env: 'WIKI_TOKEN', enabled: false },
      },
    },
  });
  addProgram(env, 'my-cli', 'echo "$ANTHROPIC_API_KEY|$EXTRA|$WIKI_TOKEN|$UNRELATED"');
  const state = addServiceManager(env, manager);

  const { service, file, url } = await gateway(env, 'install', '--env', 'EXTRA');
  expect(readFileSync(file, 'utf8')).not.toContain('canary');
  expect(statSync(join(env.GARYX_HOME, 'service.env')).mode & 0o777).toBe(0o600);
  expect(savedVariables(locateHome(env))).toEqual({ ...SECRETS, EXTRA: 'asked for' });
  if (manager === 'systemctl') expect(state().enabled).toEqual({ [service]: true });
  const reply = await runCli(env, ['thread', 'send', 'new', '--agent', 'mine', 'hello']);
  expect(reply.stdout).toBe('canary-model-key|asked for||\n');

  const first = state().pids[service];
  expect(await gateway(env, 'start')).toMatchObject({ state: 'running', url });
  await gateway(env, 'restart');
  expect(isAlive(first)).toBe(false);

  const config = readFileSync(locateHome(env).config, 'utf8');
  writeConfig(env, '{ "gateway": ');
  expect((await runCli(env, ['gateway', 'restart'])).stderr).toContain('line 1');
  expect(isAlive(state().pids[service])).toBe(true);
  writeConfig(env, config);

  await gateway(env, 'stop');
  expect(isAlive(state().pids[service])).toBe(false);
  await gateway(env, 'uninstall');
  expect(existsSync(file)).toBe(false);
  expect({ ...state().loaded, ...state().enabled }).toEqual({});
  expect(existsSync(locateHome(env).database)).toBe(true);
});

test('each obstacle says what to do, and leaves no service behind', async () => {
  const running = await startTestGateway();
  const { env } = running;
  const fails = async (verb, advice, extra = {}) => {
    const { code, stderr } = await runCli({ ...env, ...extra }, ['gateway', verb]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(advice) });
  };

  await fails('install', /Neither systemctl nor launchctl/);
  addServiceManager(env, 'systemctl');
  await fails('stop', /No service is installed.*gateway install/);
  await fails('install', /not the service is running.*Ctrl-C/);
  await running.stop();
  await fails('install', /connect to bus.*user session/s, { NO_SESSION: '1' });
  expect(readdirSync(join(env.HOME, '.config/systemd/user'))).toEqual([]);
});

test('saved variables keep any value, and what the user wrote', () => {
  const home = locateHome(newUser());
  const file = join(home.root, 'service.env');
  writeFileSync(file, '# mine\nOWN=1\nB=old');
  const values = { A: "it's #1 \\n $X", B: 'two\nlines ', C: '{"json": true}' };
  saveVariables(home, { A: 'replaced-secret' });
  saveVariables(home, values);
  expect(savedVariables(home)).toEqual({ OWN: '1', ...values });
  expect(readFileSync(file, 'utf8')).toContain('# mine');
  expect(readFileSync(file, 'utf8')).not.toContain('replaced-secret');
  expect(() => saveVariables(home, { D: '\'a\' "b" `c`' })).toThrow('every kind of quote');
});
