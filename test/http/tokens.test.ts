import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { GaryxClient } from '../../src/client/index.ts';
import { runCli } from '../cli/harness.ts';
import { TestClock } from '../support/clock.ts';
import { scratchEnvironment, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';

const UNAUTHORIZED = { code: 'unauthorized' };
const clientOf = ({ url }, token) => new GaryxClient({ url, token });
const codeOf = ({ url }) => new URL(url).hash.replace('#code=', '');

test("a link's code opens one session, and nothing else", async () => {
  const gateway = await startTestGateway();
  const visitor = clientOf(gateway, codeOf(await gateway.client.sessions.link()));
  await expect(visitor.status()).rejects.toMatchObject(UNAUTHORIZED);

  const attempts = await Promise.allSettled([1, 2, 3].map(() => visitor.sessions.open()));
  const opened = attempts.filter(({ status }) => status === 'fulfilled');
  expect(opened).toHaveLength(1);

  const browser = clientOf(gateway, opened[0].value.token);
  expect((await browser.status()).threads.total).toBe(0);
  await expect(browser.tokens.create({ name: 'x' })).rejects.toMatchObject({ code: 'forbidden' });
  await browser.sessions.close();
  await expect(browser.status()).rejects.toMatchObject(UNAUTHORIZED);
});

test('links and sessions expire', async () => {
  const clock = new TestClock();
  const gateway = await startTestGateway({ clock });
  const late = clientOf(gateway, codeOf(await gateway.client.sessions.link()));
  const browser = clientOf(gateway, (await gateway.client.sessions.open()).token);

  clock.advance(16 * 60_000);
  await expect(late.sessions.open()).rejects.toThrow('has expired');
  await expect(browser.status()).resolves.toBeDefined();
  clock.advance(30 * 86_400_000);
  await expect(browser.status()).rejects.toMatchObject(UNAUTHORIZED);
});

test("what a member does is traced to their name, and only the token's hash is kept", async () => {
  const gateway = await startTestGateway();
  const token = (await runCli(gateway.env, ['token', 'create', 'reviewer'])).stdout.trim();
  await expect(gateway.client.tokens.create({ name: 'reviewer' })).rejects.toThrow('already');

  const elsewhere = scratchEnvironment({ GARYX_URL: gateway.url, GARYX_TOKEN: token });
  const sent = await runCli(elsewhere, ['thread', 'send', 'new', '--agent', 'probe', 'status']);
  expect(sent.code).toBe(0);
  const { tool_calls } = await gateway.client.toolCalls.list();
  expect(tool_calls).toMatchObject([{ tool: 'status', channel: 'api', sender: 'reviewer' }]);

  const member = clientOf(gateway, token);
  const schedule = { kind: 'interval', every_hours: 0.0003 };
  await member.automations.create({ label: 'x', prompt: 'status', schedule, agent_id: 'probe' });
  await expect.poll(async () => (await member.status()).threads.total).toBeGreaterThan(1);
  const [fresh] = (await member.threads.list()).threads;
  await expect
    .poll(() => gateway.runs(fresh.thread_id))
    .toMatchObject([{ origin: 'automation', sender: 'reviewer' }]);

  await gateway.stop();
  const stored = readFileSync(gateway.home.database, 'latin1');
  expect([stored.includes('reviewer'), stored.includes(token)]).toEqual([true, false]);
});

test("revoking a member's token ends their sessions, links and open sockets", async () => {
  const gateway = await startTestGateway();
  const { token } = await gateway.client.tokens.create({ name: 'leaver' });
  const member = clientOf(gateway, token);
  const session = await member.sessions.open();
  const link = await member.sessions.link();
  const headers = { authorization: `Bearer ${session.token}` };
  const socket = new WebSocket(`${gateway.url.replace('http', 'ws')}/api/ws`, { headers });
  await once(socket, 'open');
  const closed = once(socket, 'close');

  expect((await runCli(gateway.env, ['token', 'revoke', 'leaver'])).code).toBe(0);
  await closed;
  for (const secret of [token, session.token, codeOf(link)]) {
    await expect(clientOf(gateway, secret).sessions.open()).rejects.toMatchObject(UNAUTHORIZED);
  }
});

test("a member's token in the gateway's environment reaches no agent", async () => {
  const gateway = await startTestGateway({ env: { GARYX_TOKEN: 'of-another-gateway' } });
  expect((await holdRun(gateway)).env).not.toHaveProperty('GARYX_TOKEN');
});
