import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { isAlive } from '../../support/processes.ts';
import { SMALL_AGENT } from '../../support/storage.ts';

const SERVER = 'node -e "setInterval(() => {}, 1e6)"';

const warm = {
  provider_type: 'acp',
  command: 'node',
  args: [SMALL_AGENT, '--modern', '--warm'],
  permission_mode: 'full',
};
const agents = { warm, once: { provider_type: 'command', command: 'sh' } };

/** A thread whose agent has left a server running. */
async function threadWithServer(gateway, argument = 'dev-server') {
  const thread = await gateway.newThread('warm');
  const { text } = await gateway.ask(thread, `shell ${SERVER} ${argument} &>/dev/null & echo $!`);
  return { thread, server: Number(/\d+/.exec(text)) };
}

async function plainThread(gateway) {
  const thread = await gateway.newThread('warm');
  return { thread, pid: JSON.parse((await gateway.ask(thread, 'describe')).text).pid };
}

async function told(gateway, thread) {
  const notices = await gateway.events(thread, 'notice');
  return notices.filter(({ code }) => code === 'processes_ended').map(({ message }) => message);
}

const expectTold = (gateway, thread, pattern) =>
  expect.poll(() => told(gateway, thread)).toEqual([expect.stringMatching(pattern)]);

test.each([process.platform, 'darwin'])(
  'a CLI with a server under it is evicted after newer ones without, as on %s',
  async (GARYX_TEST_PLATFORM) => {
    const gateway = await startTestGateway({
      env: { GARYX_TEST_PLATFORM },
      config: { agents, gateway: { max_warm_agents: 1 } },
    });
    const first = await threadWithServer(gateway);
    const plain = await plainThread(gateway);
    await expect.poll(() => isAlive(plain.pid)).toBe(false);
    expect(isAlive(first.server)).toBe(true);
    expect(await told(gateway, plain.thread)).toEqual([]);

    const second = await threadWithServer(gateway);
    await expectTold(gateway, first.thread, /max_warm_agents is 1.*node -e .* dev-server`/);
    expect([isAlive(first.server), isAlive(second.server)]).toEqual([false, true]);
  },
);

test('a thread is told of the server that ended when it had been idle too long', async () => {
  const clock = new TestClock();
  const config = { agents, gateway: { agent_idle_seconds: 60 } };
  const gateway = await startTestGateway({ clock, config });
  const { thread } = await threadWithServer(gateway);
  clock.advance(60_000);
  await expectTold(gateway, thread, /agent_idle_seconds.*dev-server/);
});

test('a thread is told of the server that ended when its agent changed, or crashed', async () => {
  const gateway = await startTestGateway({ config: { agents } });
  const [changed, crashed] = await Promise.all([1, 2].map(() => threadWithServer(gateway)));
  await gateway.ask(crashed.thread, 'crash');
  await expectTold(gateway, crashed.thread, /exited with code 3.*dev-server/);

  await gateway.writeConfig({ agents: { warm: { ...warm, system_prompt: 'Be brief.' } } });
  await gateway.ask(changed.thread, 'describe');
  await expectTold(gateway, changed.thread, /config or session changed.*dev-server/);
});

test.each([
  ['stop', /the gateway stopped.*dev-server/],
  ['kill', /the last gateway went down.*dev-server/],
])('a thread is told of the server that ended with a %s of the gateway', async (end, pattern) => {
  const gateway = await spawnTestGateway({ config: { agents } });
  const { thread, server } = await threadWithServer(gateway);
  await gateway[end]();
  await gateway.start();
  await expectTold(gateway, thread, pattern);
  expect(isAlive(server)).toBe(false);
});

test('a thread is told of what a program left when it exited, with no part of a secret', async () => {
  const secret = `canary-${'0123456789'.repeat(20)}`;
  const gateway = await startTestGateway({
    config: { agents, gateway: { search: { api_key: secret } } },
  });
  const thread = await gateway.newThread('once');
  const ready = 'until [ -e ready ]; do sleep 0.05; done';
  const server = `node -e "fs.writeFileSync('ready', ''); setInterval(() => {}, 1e6)"`;
  await gateway.ask(thread, `${server} ${secret.slice(0, 9)}""${secret.slice(9)} & ${ready}`);
  await expectTold(gateway, thread, /exited with code 0: `node -e .* \[redacted\]`\.$/);
});
