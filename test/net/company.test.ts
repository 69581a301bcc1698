// A whole gateway, whose only route to the stand-ins is a proxy.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Network } from '../../src/net/network.ts';
import { runChecks } from '../../src/ops/doctor/doctor.ts';
import { startChat } from '../channels/support/rig.ts';
import { AuthorizationServer } from '../mcp/fixtures/authorization-server.ts';
import { check, httpToolbox, say } from '../mcp/support.ts';
import { startTestGateway } from '../support/gateway.ts';
import { answer, GEMINI_KEY, startGemini } from '../support/gemini.ts';
import { holdRun } from '../support/held-run.ts';
import { startCompanyNetwork } from '../support/proxy.ts';

async function gatewayFor(up, env) {
  const gateway = await startTestGateway({ env, config: { mcp_servers: { up } } });
  const [{ last_error }] = await check(gateway, 'up');
  return { gateway, last_error };
}

test.each([
  ['modern', 'https', 'CONNECT'],
  ['legacy', 'https', 'CONNECT'],
  ['sse', 'https', 'CONNECT'],
  ['legacy', 'http', 'POST'],
  ['sse', 'http', 'GET'],
])('a %s MCP server on %s is reached through the proxy', async (kind, scheme, method) => {
  const { env, publish, proxy } = await startCompanyNetwork();
  const server = await httpToolbox(kind);
  const { gateway } = await gatewayFor({ url: await publish(server.url, 'mcp', scheme) }, env);
  expect(await say(await holdRun(gateway), 'echo', { a: 1 })).toBe('{"a":1}');
  expect(proxy.asked).toContain(`${method} mcp.corp.test`);
  expect(server.requests.filter(({ headers }) => headers['proxy-authorization'])).toEqual([]);
});

test('an OAuth login and its refresh go through the proxy', async () => {
  const { env, publish } = await startCompanyNetwork();
  const authority = await new AuthorizationServer().start();
  authority.issuer = await publish(authority.issuer, 'login');
  authority.resource = await publish(authority.resource, 'mcp');
  const { gateway } = await gatewayFor({ url: authority.resource }, env);

  const { mcpServers } = gateway.client;
  const redirect_uri = 'http://127.0.0.1:1/callback';
  const { authorization_url } = await mcpServers.beginLogin('up', { redirect_uri });
  const page = await new Network(env).fetch(authorization_url, { redirect: 'manual' });
  await mcpServers.finishLogin('up', { callback_url: page.headers.get('location') });
  authority.accessTokens.clear();
  expect(await say(await holdRun(gateway), 'echo')).toBe('{}');
  expect(authority.refreshes).toBe(1);
});

test('search goes through the proxy', async () => {
  const { env, publish } = await startCompanyNetwork();
  const gemini = await startGemini(answer([{ text: 'It is sunny.' }]));
  onTestFinished(gemini.close);
  const search = { api_key: GEMINI_KEY, base_url: await publish(gemini.url, 'search') };
  const run = await holdRun(await startTestGateway({ env, config: { gateway: { search } } }));
  expect(await say(run, 'search', { query: 'weather' }, 'garyx')).toContain('It is sunny.');
});

describe.each(['telegram', 'discord', 'slack'])('%s', (platform) => {
  test.each(['https', 'http'])(
    'hears, downloads and answers through the proxy, on %s',
    async (scheme) => {
      const { env, publish } = await startCompanyNetwork();
      const addressOf = (url) => publish(url, 'chat', scheme);
      const { ask, ann, gateway, threadOf, service, until } = await startChat(platform, {
        env,
        addressOf,
      });
      expect(await ask(ann, 'hello')).toBe('hello');

      const chat = service.say(ann, 'look', {
        files: [{ name: 'notes.txt', content: Buffer.from('notes') }],
      });
      const attachments = async () => (await gateway.runs(await threadOf(chat)))[1]?.attachments;
      expect(await until(attachments)).toMatchObject([{ name: 'notes.txt' }]);
    },
  );
});

test.each(['discord', 'slack'])("a proxy's refusal of %s's socket is named", async (platform) => {
  const { env, publish } = await startCompanyNetwork();
  const addressOf = (url) => publish(url, 'chat');
  const { service, until, account } = await startChat(platform, { env, addressOf });
  service.url = 'https://sockets.elsewhere.test';
  service.disconnect();
  service.lapse?.();
  const refusal = /socket did not open \(the proxy \S+ answered HTTP 403/;
  await until(async () => refusal.test((await account()).last_error));
});

test('doctor shows the proxy and names a wrong login, and the password is nowhere', async () => {
  const { env, publish, proxy } = await startCompanyNetwork();
  const url = await publish((await httpToolbox('modern')).url, 'mcp');
  const HTTPS_PROXY = proxy.url.replace('ann', 'eve');
  const { gateway } = await gatewayFor({ url }, { ...env, HTTPS_PROXY, NO_PROXY: 'wiki.test' });
  const checks = await runChecks(gateway.env);
  await gateway.stop();

  const through = `goes through http://${proxy.address}`;
  expect(checks.find(({ name }) => name === 'proxy').detail).toBe(
    `https ${through} (HTTPS_PROXY, with a login); http ${through} (http_proxy, with a login); no proxy for loopback, wiki.test`,
  );
  const logs = readdirSync(gateway.home.logs).map((name) =>
    readFileSync(join(gateway.home.logs, name)),
  );
  expect(JSON.stringify(checks)).toContain('HTTP 407. Check the user and password in HTTPS_PROXY');
  expect(JSON.stringify(checks) + logs.join()).not.toContain('canary');
});

test("doctor warns when the running gateway lacks this shell's proxy", async () => {
  const { env } = await startCompanyNetwork();
  const checks = await runChecks({ ...(await startTestGateway()).env, ...env });
  const proxy = checks.find(({ name }) => name === 'proxy');
  expect(proxy).toMatchObject({ status: 'warning', detail: expect.stringContaining('no proxy') });
});

test("a stdio server inherits the network's settings, and the password that it prints is hidden", async () => {
  const { env, proxy } = await startCompanyNetwork();
  const script = 'echo "$HTTPS_PROXY $NO_PROXY $NODE_EXTRA_CA_CERTS" >&2; exit 1';
  const { gateway } = await gatewayFor({ command: 'sh', args: ['-c', script] }, env);
  const said = await say(await holdRun(gateway), 'echo');
  expect(said).toContain(`${proxy.address} localhost,127.0.0.1,::1 ${env.NODE_EXTRA_CA_CERTS}`);
  expect(said).not.toContain('canary');
});
