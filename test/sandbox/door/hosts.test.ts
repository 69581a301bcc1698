import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { MAX_OPEN_QUESTIONS } from '../../../src/core/tools/host-visits.ts';
import { holdRun } from '../../support/held-run.ts';
import { listening } from '../../support/listening.ts';
import { PROXY_PASSWORD, resolveNames, startProxy } from '../../support/proxy.ts';
import { waitUntil } from '../../support/wait.ts';
import { fakeInternet, getThrough, KEY, PUBLIC, startSite, startWithDoors } from './support.ts';

async function setUp(rules, { addressesOf, ...options } = {}) {
  const site = await startSite();
  const internet = fakeInternet(site, addressesOf);
  const gateway = await startWithDoors(options);
  const run = await holdRun(gateway);
  const door = await gateway.openDoor({ ...rules, threadId: run.threadId });
  const pending = async () => (await gateway.client.approvals.list()).approvals;
  const answer = async (decision) => {
    const question = await gateway.nextApproval();
    await gateway.client.approvals.answer(question.approval_id, decision);
    return question;
  };
  return { site, ...internet, gateway, run, door, pending, answer };
}

describe('a listed host', () => {
  test('is reached by a tunnel and by plain HTTP, under its own name', async () => {
    const { door, site } = await setUp({ hosts: ['example.com'] });
    expect(await getThrough((await door.connect('example.com:443')).socket)).toContain('hello');
    const headers = { host: 'other.example', 'proxy-authorization': 'x', 'x-mine': 'kept' };
    const reply = await door.request('http://example.com/a?b=1', {
      method: 'PUT',
      headers,
      body: 'c',
    });
    expect(reply).toMatchObject({ status: 200, text: 'hello' });
    expect(site.seen[1]).toMatchObject({
      method: 'PUT',
      url: '/a?b=1',
      body: 'c',
      headers: { host: 'example.com', 'x-mine': 'kept' },
    });
    expect(site.seen[1].headers).not.toHaveProperty('proxy-authorization');
  });

  test('is audited once a run, and is on the timeline', async () => {
    const { door, gateway, run } = await setUp({ hosts: ['example.com'] });
    await Promise.all([1, 2, 3].map(() => door.connect('example.com:443')));
    await door.request('http://EXAMPLE.com./');
    await run.finish();
    const next = await holdRun(gateway, { threadId: run.threadId });
    await door.connect('example.com:443');

    const row = { server: '@network', tool: 'example.com', outcome: 'ok', agent_id: 'held' };
    expect(await gateway.audit()).toMatchObject([
      { ...row, run_id: run.runId },
      { ...row, run_id: next.runId },
    ]);
    const [ended] = await gateway.events(run.threadId, 'tool_ended');
    expect(ended.result).toBe(`Allowed, at ${PUBLIC}.`);
  });

  test('covers only what its entry says', async () => {
    const { door } = await setUp({
      hosts: ['example.com', '*.cdn.example', 'git.example:22', 'bücher.example', '@npm'],
    });
    const expected = {
      'example.com:80': 200,
      'example.com:22': 403,
      'www.example.com:443': 403,
      'notexample.com:443': 403,
      'example.com.other.example:443': 403,
      'a.b.cdn.example:443': 200,
      'cdn.example:443': 403,
      'acdn.example:443': 403,
      'git.example:22': 200,
      'git.example:443': 403,
      'xn--bcher-kva.example:443': 200,
      'registry.npmjs.org:443': 200,
    };
    const statuses = {};
    for (const host of Object.keys(expected)) statuses[host] = (await door.connect(host)).status;
    expect(statuses).toEqual(expected);
  });

  test('is looked up once, and dialled at the address that was checked', async () => {
    const answers = [[PUBLIC, '10.0.0.1'], [PUBLIC], ['127.0.0.1']];
    const { door, lookedUp, dialled } = await setUp(
      { hosts: ['example.com'] },
      { addressesOf: () => answers.shift() },
    );
    await door.connect('example.com:443');
    await door.request('http://example.com/');
    expect((await door.connect('example.com:443')).status).toBe(403);
    expect(lookedUp).toHaveLength(3);
    expect(dialled).toEqual([`${PUBLIC} 443`, `${PUBLIC} 80`]);
  });

  test('that cannot be found is an error, and is tried again at the next connection', async () => {
    const answers = [[], [PUBLIC]];
    const { door } = await setUp(
      { hosts: ['example.com'] },
      { addressesOf: () => answers.shift() },
    );
    expect(await door.connect('example.com:443')).toMatchObject({
      status: 503,
      reason: 'example.com was not found (ENOTFOUND).',
    });
    expect((await door.connect('example.com:443')).status).toBe(200);
  });
});

describe('an unknown host', () => {
  test('is refused without a look-up, in words that name the key which allows it', async () => {
    const { door, gateway, run, lookedUp } = await setUp({ unknown_hosts: 'deny' });
    const reason = `The sandbox refused example.com, which is not an allowed host. The user can allow it by adding "example.com" to ${KEY}.hosts.`;
    expect(await door.connect('example.com:443')).toMatchObject({ status: 403, reason });
    expect(JSON.parse((await door.request('http://example.com/')).text).error.message).toBe(reason);
    expect(await gateway.audit()).toMatchObject([{ outcome: 'denied', error: reason }]);
    for (const name of 'abcd') await door.connect(`${name}.example:443`);
    const notices = await gateway.events(run.threadId, 'notice');
    expect(notices).toMatchObject([{ code: 'host_refused', message: reason }, {}, {}]);
    expect(lookedUp).toEqual([]);
  });

  test('is asked about once for parallel connections, and not looked up before the answer', async () => {
    const { door, gateway, answer, lookedUp } = await setUp({ unknown_hosts: 'ask' });
    const tunnels = Promise.all([1, 2, 3].map(() => door.connect('example.com:443')));
    await gateway.nextApproval();
    expect(lookedUp).toEqual([]);
    const { approval_id } = await answer('allow');
    expect((await tunnels).map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(await gateway.audit()).toMatchObject([{ tool: 'example.com', approval_id }]);
  });

  test('that a person denies stays refused for the run, with no second question', async () => {
    const { door, answer } = await setUp({ unknown_hosts: 'ask' });
    const [first] = await Promise.all([door.connect('example.com:443'), answer('deny')]);
    expect(first.reason).toMatch(/refused example.com. A person denied this.*night.sandbox.hosts/);
    expect((await door.connect('example.com:443')).reason).toBe(first.reason);
  });

  test('that is allowed once is cut off when the run ends', async () => {
    const { door, run, answer } = await setUp({ unknown_hosts: 'ask' });
    const [{ socket }] = await Promise.all([door.connect('example.com:443'), answer('allow')]);
    await Promise.all([once(socket.resume(), 'close'), run.finish()]);
    expect((await door.connect('example.com:443')).status).toBe(403);
  });

  test('that is allowed for the thread stays open between runs, and opens no other', async () => {
    const { door, gateway, run, answer } = await setUp({ unknown_hosts: 'ask' });
    const [{ socket }] = await Promise.all([
      door.connect('example.com:443'),
      answer('allow_for_thread'),
    ]);
    await run.finish();
    expect((await door.connect('example.com:443')).status).toBe(200);
    expect(await getThrough(socket)).toContain('hello');

    await holdRun(gateway, { threadId: run.threadId });
    expect((await door.connect('example.com:443')).status).toBe(200);
    for (const other of ['other.example:443', 'example.com:22']) {
      const [{ status }] = await Promise.all([door.connect(other), answer('deny')]);
      expect(status).toBe(403);
    }
  });

  test('is refused when the run ends with its question open', async () => {
    const { door, gateway, run, pending } = await setUp({ unknown_hosts: 'ask' });
    const tunnel = door.connect('example.com:443');
    await gateway.nextApproval();
    await run.finish();
    expect((await tunnel).status).toBe(403);
    expect(await pending()).toEqual([]);
  });

  test('is refused between runs, and the thread is told once', async () => {
    const { door, gateway, run } = await setUp({ unknown_hosts: 'ask' });
    await run.finish();
    await door.connect('example.com:443');
    expect((await door.connect('example.com:443')).reason).toContain('only a run can ask');
    expect(await gateway.events(run.threadId, 'notice')).toMatchObject([{ code: 'host_refused' }]);
  });

  test('cannot bury a person in questions', async () => {
    const { door, pending } = await setUp({ unknown_hosts: 'ask' });
    for (let count = 0; count < MAX_OPEN_QUESTIONS; count++)
      door.connect(`n${count}.example:443`).catch(() => {});
    await waitUntil(async () => (await pending()).length === MAX_OPEN_QUESTIONS);
    expect((await door.connect('one-more.example:443')).status).toBe(429);
  });
});

describe('a local or private address', () => {
  const LOCAL = [
    '127.0.0.1',
    '127.8.8.8',
    '0.0.0.0',
    '10.0.0.1',
    '172.16.0.1',
    '192.168.0.1',
    '100.64.0.1',
    '169.254.0.1',
    '224.0.0.1',
    '::',
    '::1',
    'fe80::1',
    'fd00::1',
    'fec0::1',
    '::ffff:127.0.0.1',
    '::ffff:a00:1',
    '::7f00:1',
    '64:ff9b::a00:1',
    '2002:7f00:1::',
  ];

  test('is refused in every notation, with no question, even under a star', async () => {
    const { door, dialled } = await setUp({ hosts: ['*'], unknown_hosts: 'ask' });
    const written = LOCAL.map((address) => (net.isIPv6(address) ? `[${address}]` : address));
    for (const host of [
      ...written,
      'localhost',
      '2130706433',
      '0x7f.1',
      '0177.0.0.1',
      '127.1',
      '0',
    ]) {
      expect((await door.connect(`${host}:443`)).reason, host).toContain('local or private');
    }
    expect(dialled).toEqual([]);
  });

  test('is refused behind a listed name', async () => {
    const { door, dialled } = await setUp(
      { hosts: ['*.example'] },
      { addressesOf: (name) => [LOCAL[Number.parseInt(name, 10)]] },
    );
    for (const [index, address] of LOCAL.entries()) {
      expect((await door.connect(`${index}.example:443`)).reason, address).toContain(
        'local or private',
      );
    }
    expect(dialled).toEqual([]);
  });

  test('is reached once it is written out, on that port alone', async () => {
    const { door, dialled } = await setUp(
      { hosts: ['wiki.example', '10.0.0.1:443'] },
      { addressesOf: () => ['10.0.0.1'] },
    );
    expect((await door.connect('wiki.example:443')).status).toBe(200);
    expect((await door.connect('wiki.example:80')).reason).toContain(
      `adding "10.0.0.1:80" to ${KEY}.hosts`,
    );
    expect(dialled).toEqual(['10.0.0.1 443']);
  });

  test('on loopback is forwarded, for programs that know no proxy', async () => {
    const port = await listening(
      net.createServer({ allowHalfOpen: true }, async (socket) => {
        let heard = '';
        socket.write('ready ');
        socket
          .on('data', (data) => {
            heard += data;
          })
          .on('end', () => socket.end(heard.toUpperCase()));
      }),
    );
    const { door, gateway } = await setUp({ hosts: [`127.0.0.1:${port}`, 'example.com'] });
    expect(door.forwards).toEqual([{ host: '127.0.0.1', port }]);
    const socket = net.connect({ host: '127.0.0.1', port: await door.serve(door.forwards[0]) });
    expect(await text(socket.end('query'))).toBe('ready QUERY');
    expect(await gateway.audit()).toMatchObject([{ tool: `127.0.0.1:${port}`, outcome: 'ok' }]);
  });

  test("that is the gateway's own is refused even when it is listed", async () => {
    const gateway = await startWithDoors();
    const { host, port } = new URL(gateway.url);
    const door = await gateway.openDoor({ hosts: [host, `localhost:${port}`] });
    const headers = { authorization: `Bearer ${gateway.token}` };
    expect((await door.request(`${gateway.url}/api/threads`, { headers })).status).toBe(403);
    expect((await door.connect(`localhost:${port}`)).reason).toContain('is the gateway');
    expect(door.forwards).toEqual([]);
  });
});

test('a malformed name is refused before it is compared or looked up', async () => {
  const { door, lookedUp } = await setUp({ hosts: ['*.example.com'] });
  const names = [
    'a%00.example.com:443',
    'a@b.example.com:443',
    'a..example.com:443',
    '*.example.com:443',
    'a.example.com',
    'a.example.com:0',
    'a.example.com:65979',
    `${'a'.repeat(64)}.example.com:443`,
  ];
  for (const name of names) expect((await door.connect(name)).status, name).toBe(400);
  expect(lookedUp).toEqual([]);
});

describe("the user's own proxy", () => {
  test('is given the name and the login, for tunnels and for plain HTTP', async () => {
    const [proxy, site] = [await startProxy(), await startSite()];
    resolveNames();
    const gateway = await startWithDoors({ env: { ALL_PROXY: proxy.url } });
    const host = `mcp.corp.test:${site.port}`;
    const door = await gateway.openDoor({ hosts: [host, 'other.test'] });
    expect(await getThrough((await door.connect(host)).socket)).toContain('hello');
    expect((await door.request(`http://${host}/`)).text).toBe('hello');
    expect((await door.connect('other.test:443')).reason).toContain('answered HTTP 403');
    expect((await door.connect('unlisted.test:443')).status).toBe(403);
    expect(proxy.asked).toEqual([
      'CONNECT mcp.corp.test',
      'GET mcp.corp.test',
      'CONNECT other.test',
    ]);
    expect(JSON.stringify(door.env)).not.toContain(encodeURIComponent(PROXY_PASSWORD));
  });

  test('may speak SOCKS', async () => {
    const asked = [];
    const port = await listening(
      net.createServer(async (socket) => {
        await once(socket, 'data');
        const [request] = await once(socket.write(Buffer.from([5, 0])) && socket, 'data');
        asked.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        socket.once('data', () => socket.end('hello'));
      }),
    );
    const { door } = await setUp(
      { hosts: ['example.com'] },
      { env: { ALL_PROXY: `socks5://127.0.0.1:${port}` } },
    );
    expect(await getThrough((await door.connect('example.com:443')).socket)).toBe('hello');
    expect(asked).toEqual(['example.com:443']);
  });
});
