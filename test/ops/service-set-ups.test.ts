// What `gateway install` takes from the shell, and what it and `doctor` warn of.

import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locateHome } from '../../src/config/home.ts';
import { LiveConfig } from '../../src/config/live.ts';
import { planService } from '../../src/ops/service/plan.ts';
import { saveVariables } from '../../src/ops/service/variables.ts';
import { runCli } from '../cli/harness.ts';
import { writeFiles } from '../support/write-files.mjs';
import { addProgram, addServiceManager, doctor, newUser, writeConfig } from './support.ts';

const AWS = {
  AWS_REGION: 'eu-west-1',
  AWS_ACCESS_KEY_ID: 'canary-id',
  AWS_SECRET_ACCESS_KEY: 'canary-aws-secret',
};
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1', ...AWS };
const VERTEX = {
  CLOUD_ML_REGION: 'us-east5',
  ANTHROPIC_VERTEX_PROJECT_ID: 'orchard',
  VERTEX_REGION_CLAUDE_HAIKU_4_5: 'europe-west1',
  GOOGLE_APPLICATION_CREDENTIALS: '/keys/orchard.json',
  CLOUDSDK_CONFIG: '/gcloud',
};
const CODEX_KEYS = { HEDGE_KEY: 'canary-hedge', HEDGE_ORG: 'orchard' };

async function install(env, options?) {
  const { code, stdout, stderr } = await runCli(env, ['gateway', 'install', '--no-start'], options);
  expect(code, stderr).toBe(0);
  return stdout + stderr;
}

/** A user with a service manager, and a `claude` that has no login of its own. */
function claudeUser(manager = 'systemctl', extra = {}) {
  const env = newUser({ config: { default_agent: 'claude' }, env: extra });
  addServiceManager(env, manager);
  addProgram(env, 'claude', 'echo 2.1.0');
  return env;
}

test.each([
  { name: 'Bedrock', variables: { ...BEDROCK, AWS_BEARER_TOKEN_BEDROCK: 'canary-bearer' } },
  {
    name: "Bedrock that Claude Code's settings switch on",
    variables: AWS,
    files: { '.claude/settings.json': '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}' },
  },
  {
    name: "Bedrock that an agent's env switches on",
    variables: AWS,
    agents: { claude: { env: { CLAUDE_CODE_USE_BEDROCK: '1' } } },
  },
  { name: 'Vertex AI for Claude Code', variables: { CLAUDE_CODE_USE_VERTEX: '1', ...VERTEX } },
  {
    name: 'Vertex AI for Gemini CLI',
    variables: {
      GOOGLE_GENAI_USE_VERTEXAI: 'true',
      GOOGLE_CLOUD_PROJECT: 'orchard',
      GOOGLE_CLOUD_LOCATION: 'global',
      GOOGLE_VERTEX_BASE_URL: 'http://127.0.0.1:1',
    },
  },
  {
    name: 'private certificates',
    variables: {
      NODE_EXTRA_CA_CERTS: '/ca.pem',
      REQUESTS_CA_BUNDLE: '/ca.pem',
      CODEX_CA_CERTIFICATE: '/ca.pem',
      CLAUDE_CODE_CLIENT_CERT: '/me.pem',
      CLAUDE_CODE_CLIENT_KEY: '/me.key',
      CLAUDE_CODE_CLIENT_KEY_PASSPHRASE: 'canary-passphrase',
      https_proxy: 'http://127.0.0.1:1',
    },
  },
  {
    name: "a model provider in Codex's config",
    variables: CODEX_KEYS,
    files: {
      '.codex/config.toml': `[model_providers.hedge]
env_key = "HEDGE_KEY"
# env_key = "UNRELATED"
[model_providers.hedge.env_http_headers]
"X-Org" = "HEDGE_ORG"
[shell_environment_policy.set]
NAME = "UNRELATED"`,
    },
  },
  {
    name: "a model provider in a profile and in Codex's arguments",
    variables: CODEX_KEYS,
    files: {
      '.codex/work.config.toml': `model_providers.a.env_http_headers = { X = 'HEDGE_ORG' }`,
    },
    agents: { codex: { args: ['-c', 'model_providers.a.env_key=HEDGE_KEY'] } },
  },
  {
    name: 'OpenCode, Qwen Code and Copilot CLI',
    variables: {
      OPENCODE_CONFIG: '/opencode.json',
      DASHSCOPE_API_KEY: 'canary-dashscope',
      COPILOT_PROVIDER_BASE_URL: 'http://127.0.0.1:1',
      COPILOT_PROVIDER_API_KEY: 'canary-copilot',
    },
  },
])('a service gets all the variables of $name', ({ variables, files = {}, agents }) => {
  const env = newUser({ config: { agents }, env: { ...variables, UNRELATED: 'canary' } });
  writeFiles(env.HOME, files);
  const plan = planService(locateHome(env), env, []);
  expect(plan.variables).toEqual(variables);
  expect(JSON.stringify(plan.spec)).not.toContain('canary');
});

test("installing again from a shell without the private certificate keeps it in the service's file", () => {
  const env = newUser();
  saveVariables(locateHome(env), { NODE_EXTRA_CA_CERTS: '/ca.pem' });
  expect(planService(locateHome(env), env, []).spec.env.NODE_EXTRA_CA_CERTS).toBe('/ca.pem');
});

test('AWS keys that no CLI logs in with stay out of the service', () => {
  const env = newUser({ env: { ...AWS, CLAUDE_CODE_USE_BEDROCK: '0' } });
  expect(planService(locateHome(env), env, []).variables).toEqual({ CLAUDE_CODE_USE_BEDROCK: '0' });
});

test.each([
  ['claude_code', 'AWS_SECRET_ACCESS_KEY', 'CLAUDE_CODE_USE_BEDROCK'],
  ['claude_code', 'GOOGLE_APPLICATION_CREDENTIALS', 'CLAUDE_CODE_USE_VERTEX'],
  ['claude_code', 'AZURE_CLIENT_SECRET', 'CLAUDE_CODE_USE_FOUNDRY'],
  ['gemini_cli', 'GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_GENAI_USE_VERTEXAI'],
])('%s keeps a %s that a server shares, only with %s', (provider, name, cloudSwitch) => {
  const env = newUser({
    env: { [name]: 'canary-7f3a9c1e5b' },
    config: { mcp_servers: { up: { url: 'http://127.0.0.1/mcp', bearer_token_env: name } } },
  });
  const config = new LiveConfig(locateHome(env), env);
  expect(config.agentEnvironment(provider)).not.toHaveProperty(name);
  expect(config.agentEnvironment(provider, { [cloudSwitch]: 'true' })).toHaveProperty(name);
  expect(config.agentEnvironment('acp', { [cloudSwitch]: 'true' })).not.toHaveProperty(name);
});

test('a certificate named by a relative path is saved by its full one', async () => {
  const env = claudeUser('systemctl', { SSL_CERT_FILE: 'certs/ca.pem' });
  writeFiles(env.HOME, { 'certs/ca.pem': '' });
  expect(await install(env, { cwd: env.HOME })).not.toContain('Warning');
  expect(readFileSync(join(env.GARYX_HOME, 'service.env'), 'utf8')).toMatch(
    /^SSL_CERT_FILE='\/.*\/home\/certs\/ca.pem'$/m,
  );
});

test('doctor fails a service that has half of a cloud login, until it is installed again', async () => {
  const env = claudeUser();
  await install({ ...env, CLAUDE_CODE_USE_BEDROCK: '1' });
  const shell = { ...env, ...BEDROCK };
  expect((await doctor(shell)).checks['agent claude']).toMatchObject({
    status: 'failed',
    detail: expect.stringMatching(/Bedrock in eu-west-1.* in this shell, but not in the service/),
    fix: expect.stringContaining('gateway install'),
  });

  await install(shell);
  const { code, checks } = await doctor(shell);
  expect(code).toBe(0);
  expect(checks['agent claude'].detail).toContain('through AWS_ACCESS_KEY_ID');
});

test('install and doctor name a key that the service still has and the shell has dropped', async () => {
  const env = claudeUser('systemctl', { CLAUDE_CODE_OAUTH_TOKEN: 'canary-token' });
  saveVariables(locateHome(env), { ANTHROPIC_API_KEY: 'canary-key' });
  expect(await install(env)).toContain('also has ANTHROPIC_API_KEY');
  expect((await doctor(env)).checks['login claude']).toMatchObject({
    status: 'warning',
    detail: 'This shell would use CLAUDE_CODE_OAUTH_TOKEN, but the service uses ANTHROPIC_API_KEY.',
    fix: expect.stringContaining('service.env'),
  });
});

test('install warns of cloud keys that will expire, and of a file that is not there', async () => {
  const env = claudeUser('systemctl', {
    ...BEDROCK,
    AWS_SESSION_TOKEN: 'canary-session',
    AWS_CA_BUNDLE: '/no/such.pem',
  });
  const output = await install(env);
  expect(output).toMatch(/will expire.*\n.*AWS_PROFILE/);
  expect(output).toContain('AWS_CA_BUNDLE names /no/such.pem, which does not exist');
});

test.each([
  ['darwin', true],
  ['linux', false],
])('on %s, install and doctor warn of protected folders: %s', async (platform, warns) => {
  const env = claudeUser('launchctl', { GARYX_TEST_PLATFORM: platform });
  writeFiles(env.HOME, {
    'Documents/shop/a': '',
    'Downloads/server.js': '',
    'Documents-old/a': '',
  });
  symlinkSync(join(env.HOME, 'Documents/shop'), join(env.HOME, 'shop'));
  writeConfig(env, {
    agents: { claude: { workspace_dir: '~/shop' }, codex: { workspace_dir: '~/Documents-old' } },
    mcp_servers: { mine: { command: 'node', args: ['~/Downloads/server.js'] } },
  });

  const installed = await install(env);
  const { detail = '', fix = '' } = (await doctor(env)).checks['service access'] ?? {};
  const warning =
    /Documents\/shop \(agents.claude\)\n.*Downloads\/server.js \(mcp_servers.mine\)\n.*Full Disk Access/;
  for (const text of [installed, `${detail}\n${fix}`]) {
    expect(warning.test(text), text).toBe(warns);
    expect(text).not.toContain('Documents-old');
  }
});
