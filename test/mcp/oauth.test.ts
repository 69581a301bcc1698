import { once } from 'node:events';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCli } from '../cli/harness.ts';
import { TestClock } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { AuthorizationServer } from './fixtures/authorization-server.ts';
import { detailsOf, httpToolbox, noticesOf, say, toolNames } from './support.ts';

const redirect_uri = 'http://127.0.0.1:1/callback';
const ADVICE = 'The MCP server "up" needs a login. Run `garyx mcp login up`.';

async function setUp({ kind = 'legacy', config = {} } = {}) {
  const authority = await new AuthorizationServer().start(kind);
  const clock = new TestClock();
  const mcp_servers = { up: { url: authority.resource, ...config } };
  const gateway = await startTestGateway({ config: { mcp_servers }, clock });
  const { mcpServers } = gateway.client;
  const login = async (tamper = (url) => url) => {
    const { authorization_url } = await mcpServers.beginLogin('up', { redirect_uri });
    const callback_url = tamper(await authority.visit(authorization_url));
    return mcpServers.finishLogin('up', { callback_url });
  };
  const configure = (oauth) =>
    gateway.writeConfig({ mcp_servers: { up: { url: authority.resource, oauth } } });
  const hasTokens = () => existsSync(join(gateway.home.mcp, 'logins', 'up.json'));
  return { authority, clock, gateway, login, configure, hasTokens, run: await holdRun(gateway) };
}

test.each(['legacy', 'modern', 'sse'])(
  'a login opens a %s server to a run in progress',
  async (kind) => {
    const { gateway, login, run } = await setUp({ kind });
    expect(await say(run, 'echo')).toContain(ADVICE);
    expect(await toolNames(run)).toEqual([]);
    expect(await noticesOf(gateway, run)).toEqual([ADVICE]);
    expect(await detailsOf(gateway)).toMatchObject({ state: 'needs_login' });

    expect(await login()).toMatchObject({ last_error: null, tool_count: 11 });
    expect(await say(run, 'echo')).toBe('{}');
    await gateway.client.mcpServers.logout('up');
    expect(await say(run, 'echo')).toContain(ADVICE);
  },
);

test('tokens are private, redacted, kept over a restart, and sent to no other address', async () => {
  const { authority, gateway, login } = await setUp();
  await login();
  expect(statSync(join(gateway.home.mcp, 'logins', 'up.json')).mode & 0o777).toBe(0o600);
  await gateway.restart();
  const run = await holdRun(gateway);
  expect(await say(run, 'echo', { all: authority.issued })).toBe(
    '{"all":["[redacted][garyx]","[redacted][garyx]"]}',
  );

  const elsewhere = await httpToolbox('modern');
  await gateway.writeConfig({ mcp_servers: { up: { url: elsewhere.url } } });
  expect(await say(run, 'echo')).toBe('{}');
  expect(elsewhere.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('one refresh serves every run, whether the token is refused or about to expire', async () => {
  const { authority, clock, gateway, login } = await setUp();
  await login();
  const runs = await Promise.all([1, 2, 3, 4].map(() => holdRun(gateway)));
  const callAll = async () =>
    new Set(await Promise.all([...runs, ...runs].map((run) => say(run, 'echo'))));
  await callAll();

  authority.accessTokens.clear();
  expect(await callAll()).toEqual(new Set(['{}']));
  expect(authority.refreshes).toBe(1);
  clock.jump(580_000);
  expect(await callAll()).toEqual(new Set(['{}']));
  expect(authority.refreshes).toBe(2);
});

test('a login outlasts an outage of its issuer, and when it expires the thread is told', async () => {
  const { authority, gateway, login, run } = await setUp();
  await login();
  await say(run, 'echo');
  authority.accessTokens.clear();
  authority.isDown = true;
  expect(await say(run, 'echo')).toMatch(/could not renew its login.*did not run/s);
  authority.isDown = false;
  expect(await say(run, 'echo')).toBe('{}');

  authority.accessTokens.clear();
  authority.refreshTokens.clear();
  expect(await say(run, 'echo')).toBe(`${ADVICE}\nThe call did not run.`);
  expect(await noticesOf(gateway, run)).toEqual([ADVICE]);
  const next = await holdRun(gateway);
  await toolNames(next);
  expect(await noticesOf(gateway, next)).toEqual([ADVICE]);
});

test('a server that wants a wider scope gets it at the next login', async () => {
  const { authority, gateway, login, run } = await setUp();
  await login();
  await say(run, 'echo');
  authority.requiredScope = 'write';
  expect(await say(run, 'echo')).toContain(ADVICE);
  authority.requiredScope = 'read';
  expect(await say(run, 'echo')).toBe('{}');
  expect(await detailsOf(gateway)).toMatchObject({ state: 'ready' });
  await login();
  expect([...authority.accessTokens.values()].at(-1)).toBe('read write');
});

test('a forged, misdirected or refused callback logs nobody in', async () => {
  const { authority, login } = await setUp();
  await expect(login((url) => url.replace('state=', 'state=x'))).rejects.toThrow(
    'not from the login in progress',
  );
  await expect(login((url) => url.replace('iss=', 'iss=x'))).rejects.toThrow(/issuer/i);
  authority.userAgrees = false;
  await expect(login()).rejects.toThrow('access_denied');
  expect(authority.issued).toEqual([]);
});

test('a server that registers no clients works with a client from the config', async () => {
  const { authority, gateway, login } = await setUp();
  authority.registers = false;
  await expect(login()).rejects.toThrow('set oauth.client_id');

  const oauth = { client_id: 'ours', client_secret: 'a-secret-of-ours', scope: 'read more' };
  authority.clients.set('ours', { ...oauth, redirect_uris: [redirect_uri] });
  await gateway.writeConfig({ mcp_servers: { up: { url: authority.resource, oauth } } });
  expect(await login()).toMatchObject({ tool_count: 11 });
  expect([...authority.accessTokens.values()]).toEqual(['read more']);
});

test('a token from the config that is refused is not mistaken for a missing login', async () => {
  const { login, run } = await setUp({
    config: { headers: { Authorization: 'Bearer stale-token' } },
  });
  expect(await say(run, 'echo')).toContain('refused our token (HTTP 401)');
  await expect(login()).rejects.toThrow('has a token in the config');
});

test.each(['redirect', 'paste'])('garyx mcp login ends with a %s', async (way) => {
  const { authority, gateway, run } = await setUp();
  const cli = startCli(gateway.env, ['mcp', 'login', 'up', '--no-browser']);
  await cli.shows('Paste its address');
  await expect.poll(() => cli.output.stdout).toContain('\n');
  const callback = await authority.visit(cli.output.stdout.trim());
  if (way === 'paste') cli.child.stdin.write(`what?\n ${callback} \n`);
  else expect(await (await fetch(callback)).text()).toContain('close this page');

  expect(await cli.ended).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Logged in to up. Tools: 11.'),
  });
  expect(await say(run, 'echo')).toBe('{}');
});

test.each(['free', 'taken'])(
  'a fixed redirect to localhost works when its port is %s',
  async (state) => {
    const { authority, gateway, configure } = await setUp();
    const holder = createServer().listen(0, '127.0.0.1').unref();
    await once(holder, 'listening');
    const fixed = `http://localhost:${holder.address().port}/oauth/done`;
    authority.clients.set('ours', { redirect_uris: [fixed] });
    await configure({ client_id: 'ours', redirect_uri: fixed });
    if (state === 'free') holder.close();

    const cli = startCli(gateway.env, ['mcp', 'login', 'up', '--no-browser']);
    await cli.shows(state === 'free' ? 'Paste its address' : 'another program has that port');
    await expect.poll(() => cli.output.stdout).toContain('\n');
    const callback = await authority.visit(cli.output.stdout.trim());
    if (state === 'free') await fetch(callback);
    else cli.child.stdin.write(`${callback}\n`);
    expect((await cli.ended).stderr).toContain('Logged in to up. Tools: 11.');
    holder.close();
  },
);

test('an issuer that differs from its address is accepted only once oauth.issuer names it', async () => {
  const { authority, login, configure } = await setUp();
  authority.claimedIssuer = 'https://auth.example.com';
  await expect(login()).rejects.toThrow(/"https:..auth.example.com".*set oauth\.issuer/);
  await configure({ issuer: 'https://auth.example.com/' });
  expect(await login()).toMatchObject({ tool_count: 11 });
});

test('with a pinned issuer, neither a login nor a token of another is used', async () => {
  const { login, configure, run } = await setUp();
  await login();
  await configure({ issuer: 'https://auth.example.com' });
  expect(await say(run, 'echo')).toContain(ADVICE);
  await expect(login()).rejects.toThrow('but oauth.issuer is "https://auth.example.com"');
});

test('a pinned issuer is chosen from among several', async () => {
  const { authority, login, configure } = await setUp();
  authority.others = [(await new AuthorizationServer().start()).issuer];
  await configure({ issuer: authority.issuer });
  expect(await login()).toMatchObject({ tool_count: 11 });
});

test('a client ID metadata document takes the place of registration', async () => {
  const { authority, login, configure } = await setUp();
  Object.assign(authority, { registers: false, takesDocuments: true });
  await expect(login()).rejects.toThrow('oauth.client_metadata_url');
  const client_metadata_url = 'https://example.com/garyx.json';
  authority.clients.set(client_metadata_url, { redirect_uris: [redirect_uri] });
  await configure({ client_metadata_url });
  expect(await login()).toMatchObject({ tool_count: 11 });
});

async function failRefresh(answer) {
  const rig = await setUp();
  await rig.login();
  await say(rig.run, 'echo');
  rig.authority.accessTokens.clear();
  rig.authority.tokenAnswer = answer;
  return { ...rig, said: await say(rig.run, 'echo') };
}

test.each([
  [200, '{"error":"bad_refresh_token"}'],
  [400, '{"error":"token_expired"}'],
])('a refresh answered %i %s ends the login, and the thread is told', async (...answer) => {
  const { gateway, run, hasTokens } = await failRefresh(answer);
  expect(await noticesOf(gateway, run)).toEqual([ADVICE]);
  expect(await detailsOf(gateway)).toMatchObject({ state: 'needs_login' });
  expect(hasTokens()).toBe(false);
});

test.each([
  [429, '{"error":"invalid_request"}', 'ready'],
  [400, '{"error":"temporarily_unavailable"}', 'ready'],
  [200, '<h1>Join our network</h1>', 'ready'],
  [403, '<h1>Blocked</h1>', 'needs_login'],
])(
  'a refresh answered %i %s leaves the server %s, and loses no token',
  async (status, body, state) => {
    const { authority, gateway, run, said } = await failRefresh([status, body]);
    expect(said).toMatch(/could not renew its login.*garyx mcp login up.*did not run/s);
    expect(await detailsOf(gateway)).toMatchObject({ state });
    authority.tokenAnswer = undefined;
    expect(await say(run, 'echo')).toBe('{}');
    expect(await detailsOf(gateway)).toMatchObject({ state: 'ready' });
  },
);

test('an early refresh that fails is not tried again by every call', async () => {
  const { authority, clock, login, run } = await setUp();
  await login();
  await say(run, 'echo');
  Object.assign(authority, { tokenAnswer: [503, ''], tokenRequests: 0 });
  clock.jump(580_000);
  expect([await say(run, 'echo'), await say(run, 'echo')]).toEqual(['{}', '{}']);
  expect(authority.tokenRequests).toBe(1);
});

test("a login outlasts a change of its client's secret", async () => {
  const { authority, login, configure, run } = await setUp();
  const register = (client_secret) => {
    authority.clients.set('ours', { client_secret, redirect_uris: [redirect_uri] });
    return configure({ client_id: 'ours', client_secret });
  };
  await register('the-first-secret');
  await login();
  await register('the-second-secret');
  authority.accessTokens.clear();
  expect(await say(run, 'echo')).toBe('{}');
});

test.each(['${KEY:-}', 'Bearer ${KEY:-}'])('the empty header %s is no token', async (value) => {
  const { login, run } = await setUp({ config: { headers: { authorization: value } } });
  expect(await say(run, 'echo')).toContain(ADVICE);
  await login();
  expect(await say(run, 'echo')).toBe('{}');
});

test('a login that the first release stored is used, and refreshed', async () => {
  const { authority, gateway } = await setUp();
  const { issuer, resource } = authority;
  authority.clients.set('old', {});
  authority.refreshTokens.set('an-old-refresh-token', { client_id: 'old', scope: 'read' });
  const consent = {
    tokens: { access_token: 'an-old-access-token', refresh_token: 'an-old-refresh-token', issuer },
    client: { client_id: 'old', issuer },
    discovery: {
      authorizationServerUrl: issuer,
      resourceMetadata: { resource },
      authorizationServerMetadata: { issuer, token_endpoint: `${issuer}/token` },
    },
  };
  const folder = join(gateway.home.mcp, 'logins');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'up.json'), JSON.stringify({ url: resource, consent, refreshAt: 1 }));
  await gateway.restart();
  expect(await say(await holdRun(gateway), 'echo')).toBe('{}');
});
