// What `doctor` says of a login, against the credential that the real CLI then sends.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locateHome } from '../../../src/config/home.ts';
import { LiveConfig } from '../../../src/config/live.ts';
import { checkAgents } from '../../../src/ops/doctor/agents.ts';
import { runCli } from '../../cli/harness.ts';
import { addServiceManager, newUser } from '../../ops/support.ts';
import { issueCertificate } from '../../support/certificates.mjs';
import { startTestGateway } from '../../support/gateway.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { claude, codex, gemini } from '../support/clis.ts';
import { ScriptedModel } from '../support/model/server.ts';

const SUBSCRIPTION = {
  '.claude/.credentials.json': JSON.stringify({
    claudeAiOauth: {
      accessToken: 'made-up-subscription',
      expiresAt: Date.parse('2099-01-01'),
      scopes: ['user:inference'],
      subscriptionType: 'max',
    },
  }),
};
const CODEX_STORED = { '.codex/auth.json': '{"OPENAI_API_KEY": "made-up-stored"}' };
const VERTEX = { GOOGLE_GENAI_USE_VERTEXAI: 'true', GOOGLE_API_KEY: 'made-up-vertex' };
const settings = (value) => ({ '.claude/settings.json': JSON.stringify(value) });

/** An agent with no login, which can look for none at a cloud's metadata address. */
async function agentOf(cli, env = {}) {
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const confined = {
    ...cli.env(model.url),
    METADATA_SERVER_DETECTION: 'none',
    GCE_METADATA_HOST: new URL(model.url).host,
    GOOGLE_VERTEX_BASE_URL: model.url,
  };
  const agent = { command: cli.command, model: cli.model, env: { ...confined, ...env } };
  return { model, config: { default_agent: cli.id, agents: { [cli.id]: agent } } };
}

async function checksOf(cli, env) {
  const checks = await checkAgents({ config: new LiveConfig(locateHome(env), env) });
  return checks.get(cli.id);
}

function credentialSent({ headers }) {
  return (
    headers.authorization?.replace('Bearer ', '') ??
    headers['x-api-key'] ??
    headers['x-goog-api-key']
  );
}

test.each([
  {
    cli: claude,
    env: { ANTHROPIC_API_KEY: 'made-up-key' },
    files: SUBSCRIPTION,
    uses: 'ANTHROPIC_API_KEY',
    not: 'a Claude subscription (max)',
    sends: 'made-up-key',
  },
  {
    cli: claude,
    env: { ANTHROPIC_API_KEY: 'made-up-key' },
    own: { ANTHROPIC_API_KEY: '' },
    files: SUBSCRIPTION,
    uses: 'a Claude subscription (max)',
    sends: 'made-up-subscription',
  },
  {
    cli: claude,
    env: { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' },
    files: { ...SUBSCRIPTION, ...settings({ env: { ANTHROPIC_API_KEY: 'made-up-key' } }) },
    uses: 'ANTHROPIC_API_KEY of its settings.json',
    not: 'CLAUDE_CODE_OAUTH_TOKEN or a Claude subscription (max)',
    sends: 'made-up-key',
  },
  {
    cli: claude,
    env: { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' },
    files: settings({ apiKeyHelper: 'echo made-up-helper' }),
    uses: 'its apiKeyHelper',
    not: 'CLAUDE_CODE_OAUTH_TOKEN',
    sends: 'made-up-helper',
  },
  {
    cli: codex,
    env: { SCRIPTED_KEY: 'made-up-key' },
    files: CODEX_STORED,
    uses: 'SCRIPTED_KEY, for the model provider scripted',
    not: 'the API key that `codex login` stored',
    sends: 'made-up-key',
  },
  {
    cli: gemini,
    env: { ...VERTEX, GEMINI_API_KEY: 'made-up-key' },
    uses: 'Vertex AI, through GOOGLE_API_KEY',
    not: 'GEMINI_API_KEY',
    sends: 'made-up-vertex',
  },
])('$cli.id is said to use $uses, and does', async ({ cli, env, own, files, uses, not, sends }) => {
  const { model, config } = await agentOf(cli, own);
  const gateway = await startTestGateway({ config, env });
  writeFiles(gateway.env.HOME, { ...cli.files(model.url, gateway.env.HOME), ...files });

  const [works, ...cautions] = await checksOf(cli, gateway.env);
  expect(works.detail.split(', logged in with ')[1]).toBe(uses);
  expect(cautions.map(({ detail }) => detail)).toEqual(
    not ? [`It has more than one credential. Runs use ${uses}, and not ${not}.`] : [],
  );
  const run = await gateway.ask(await gateway.newThread(cli.id), 'Who pays?');
  expect(run).toMatchObject({ status: 'completed', error: null });
  expect(credentialSent(model.requestWith('Who pays?'))).toBe(sends);
});

test('onboard names the credential, warns of the second, and still takes the agent', async () => {
  const { config } = await agentOf(claude);
  const env = newUser({ config: { agents: config.agents }, env: { ANTHROPIC_API_KEY: 'canary' } });
  writeFiles(env.HOME, SUBSCRIPTION);
  const { stdout, stderr } = await runCli(env, ['onboard', '--json', '--no-test'], {
    cwd: env.HOME,
  });
  expect(stderr).toMatch(/^warn +login claude .*use ANTHROPIC_API_KEY, and not a Claude sub/m);
  expect(stderr).not.toContain('canary');
  expect(JSON.parse(stdout).agent).toBe('claude');
});

test('Codex with only a key in its environment is not logged in, and is told how to store it', async () => {
  const { config } = await agentOf(codex);
  const [works] = await checksOf(codex, newUser({ config, env: { OPENAI_API_KEY: 'made-up' } }));
  expect(works).toMatchObject({ status: 'failed', fix: expect.stringContaining('--with-api-key') });
});

test("doctor says how to hand Codex a provider's key that a server also uses", async () => {
  const { model, config } = await agentOf(codex);
  const up = { url: 'http://127.0.0.1/mcp', bearer_token_env: 'SCRIPTED_KEY' };
  const env = newUser({ config: { ...config, mcp_servers: { up } }, env: codex.login(model.url) });
  writeFiles(env.HOME, codex.files(model.url, env.HOME));
  expect((await checksOf(codex, env))[0]).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('lacks SCRIPTED_KEY'),
    fix: expect.stringContaining('"SCRIPTED_KEY": "${SCRIPTED_KEY}" to agents.codex.env'),
  });
});

test("Codex's model provider works in a service, with the key that its env_key names", async () => {
  const { model, config } = await agentOf(codex);
  const env = newUser({ config, env: codex.login(model.url) });
  writeFiles(env.HOME, codex.files(model.url, env.HOME));
  addServiceManager(env, 'systemctl');
  expect((await runCli(env, ['gateway', 'install'])).code).toBe(0);
  expect((await runCli(env, ['thread', 'send', 'new', 'Hello'])).stdout).toBe('ECHO Hello\n');
});

test('Gemini CLI resumes a session on Vertex AI that its .env chose, and its settings stay', async () => {
  const { model, config } = await agentOf(gemini);
  const gateway = await startTestGateway({
    config: { ...config, gateway: { max_warm_agents: 0 } },
  });
  const { HOME } = gateway.env;
  const lines = Object.entries(VERTEX).map(([name, value]) => `${name}=${value}\n`);
  const files = { ...gemini.files(model.url, HOME), '.gemini/.env': lines.join('') };
  writeFiles(HOME, files);

  const thread = await gateway.newThread('gemini');
  expect(await gateway.ask(thread, 'Quince.')).toMatchObject({ error: null });
  expect((await gateway.ask(thread, 'HISTORY')).text).toContain('Quince.');
  expect(await gateway.events(thread, 'notice')).toEqual([]);
  expect(model.requests.at(-1).path).toContain('/publishers/google/models/');
  const path = '.gemini/settings.json';
  expect(readFileSync(join(HOME, path), 'utf8')).toBe(files[path]);
});

test("Gemini CLI reaches a Vertex AI project with Google's default credentials", async () => {
  const tokens = createServer((_request, response) => {
    response.setHeader('content-type', 'application/json');
    response.end('{"access_token": "made-up-access", "token_type": "Bearer", "expires_in": 3600}');
  });
  await once(tokens.listen(0, '127.0.0.1'), 'listening');
  cleanUpLater(() => tokens.close().closeAllConnections());
  const folder = scratchDir();
  const account = {
    type: 'external_account',
    audience: 'made-up-pool',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `http://127.0.0.1:${tokens.address().port}/token`,
    credential_source: { file: join(folder, 'subject') },
  };
  writeFiles(folder, { 'account.json': JSON.stringify(account), subject: 'made-up-subject' });

  const { model, config } = await agentOf(gemini);
  const env = {
    GOOGLE_GENAI_USE_VERTEXAI: 'true',
    GOOGLE_CLOUD_PROJECT: 'orchard',
    GOOGLE_CLOUD_LOCATION: 'europe-west1',
    GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'account.json'),
  };
  const gateway = await startTestGateway({ config, env });
  writeFiles(gateway.env.HOME, gemini.files(model.url, gateway.env.HOME));
  const run = await gateway.ask(await gateway.newThread('gemini'), 'Hello');
  expect(run).toMatchObject({ text: 'ECHO Hello', error: null });
  expect(model.requestWith('Hello')).toMatchObject({
    path: expect.stringContaining('/projects/orchard/locations/europe-west1/'),
    headers: { authorization: 'Bearer made-up-access' },
  });
});

test('Gemini CLI with no login is advised of an API key, Vertex AI or a licence', async () => {
  const { config } = await agentOf(gemini);
  const gateway = await startTestGateway({ config });
  const advice = expect.stringMatching(/GEMINI_API_KEY.*Vertex AI.*licence/);
  const run = await gateway.ask(await gateway.newThread('gemini'), 'Hello');
  expect(run.error).toEqual({ code: 'logged_out', message: advice });
  expect((await checksOf(gemini, gateway.env))[0].fix).toEqual(advice);
});

/** Installs a service from this shell, sends a message, and gives the headers that reach `server`. */
async function headersFromService(server, shellFor) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUpLater(() => server.close().closeAllConnections());
  let headers = {};
  server.on('request', (request, response) => {
    if (request.method === 'POST') headers = request.headers;
    response.writeHead(400).end('{}');
  });
  const { config } = await agentOf(claude, { AWS_EC2_METADATA_DISABLED: 'true' });
  delete config.agents.claude.env.ANTHROPIC_BASE_URL;
  const env = newUser({ config, env: shellFor(`127.0.0.1:${server.address().port}`) });
  addServiceManager(env, 'systemctl');
  expect((await runCli(env, ['gateway', 'install'])).code).toBe(0);
  await runCli(env, ['thread', 'send', 'new', 'Hello']);
  return headers;
}

test("Claude Code in a service signs for Bedrock with the shell's keys and region", async () => {
  const headers = await headersFromService(createServer(), (host) => ({
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: `http://${host}`,
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: 'MADEUP',
    AWS_SECRET_ACCESS_KEY: 'made-up-secret',
  }));
  expect(headers).toMatchObject({
    authorization: expect.stringMatching(/Credential=MADEUP\/\d+\/eu-west-1\/bedrock/),
  });
});

test("Claude Code in a service trusts the shell's private certificate, and shows its own", async () => {
  const folder = scratchDir();
  const { authority, cert, key } = issueCertificate(folder, ['127.0.0.1']);
  const server = createHttpsServer({ cert, key, ca: readFileSync(authority), requestCert: true });
  const headers = await headersFromService(server, (host) => ({
    ANTHROPIC_BASE_URL: `https://${host}`,
    ANTHROPIC_API_KEY: 'made-up-key',
    NODE_EXTRA_CA_CERTS: authority,
    CLAUDE_CODE_CLIENT_CERT: join(folder, 'server.crt'),
    CLAUDE_CODE_CLIENT_KEY: join(folder, 'server.key'),
  }));
  expect(headers).toMatchObject({ 'x-api-key': 'made-up-key' });
});
