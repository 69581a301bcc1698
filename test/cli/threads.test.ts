import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { startTestGateway } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';
import { PUPPET_CONFIG, runCli } from './harness.ts';

let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ config: PUPPET_CONFIG });
});

const garyx = (args, options) => runCli(gateway.env, args, options);
const json = async (args, options) =>
  JSON.parse((await garyx([...args, '--json'], options)).stdout);

test('a thread is created, found by the start of its id, changed and deleted', async () => {
  const cwd = scratchDir();
  mkdirSync(join(cwd, 'app'));
  const args = ['thread', 'create', '--workspace-dir', 'app', '--agent-id', 'probe'];
  const id = (await garyx([...args, '--title', 'Two\nlines'], { cwd })).stdout.trim();
  const start = id.slice('thread::'.length, -20);

  expect((await garyx(['thread', 'list'])).stdout).toMatch(RegExp(`${id} +probe .* Two lines\n`));
  expect((await garyx(['thread', 'get', start])).stdout).toContain(join(cwd, 'app'));
  const updated = await json(['thread', 'update', start, '--agent', 'puppet', '--title', '']);
  expect(updated).toMatchObject({ thread_id: id, agent_id: 'puppet', title: null });

  expect((await garyx(['thread', 'delete', id])).stderr).toContain(`kept: ${join(cwd, 'app')}`);
  expect(await garyx(['thread', 'get', id])).toMatchObject({ code: 1, stdout: '' });
});

test('an empty or ambiguous start deletes nothing', async () => {
  // Seventeen ids must share a first hex digit somewhere.
  const threads = await Promise.all([...Array(17)].map(() => gateway.client.threads.create()));
  const digits = threads.map((thread) => thread.thread_id['thread::'.length]);
  const shared = digits.find((digit, index) => digits.indexOf(digit) !== index);
  const { total } = (await gateway.client.status()).threads;

  expect((await garyx(['thread', 'delete', shared])).stderr).toContain('Give more of it');
  expect((await garyx(['thread', 'delete', ''])).stderr).toContain('No thread has the id');
  expect((await gateway.client.status()).threads.total).toBe(total);
  expect((await garyx(['usage', '--thread', ''])).stderr).toContain('No thread has the id');
});

test('--worktree alone branches from the current folder', async () => {
  const cwd = scratchDir();
  const git = (...args) => execFileSync('git', args, { cwd, env: gateway.env, stdio: 'pipe' });
  writeFileSync(join(cwd, 'kept'), '');
  git('init');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Start');

  const thread = await json(['thread', 'create', '--worktree'], { cwd });
  expect(thread.workspace_kind).toBe('worktree');
  expect(existsSync(join(thread.workspace_dir, 'kept'))).toBe(true);
});

test('follow-ups are listed and cancelled', async () => {
  const { thread_id } = await gateway.client.threads.create();
  await gateway.ask(thread_id, 'later 7200 check build 412');

  const { stdout } = await garyx(['followup', 'list', '--thread', thread_id]);
  const [, id] = /^(\S+) .*\(in (2 h|1 h 59 min)\) +check build 412$/m.exec(stdout);
  expect((await garyx(['followup', 'cancel', shortId(id)])).stdout).toBe(`Cancelled ${id}\n`);
  expect((await garyx(['followup', 'cancel', id])).stderr).toContain('is pending');
  expect(await json(['followup', 'list'])).toEqual({ followups: [] });
});

describe('history', () => {
  let threadId;
  beforeAll(async () => {
    threadId = (await gateway.client.threads.create({ agent_id: 'probe' })).thread_id;
    await gateway.ask(threadId, 'status');
    await gateway.client.threads.update(threadId, { agent_id: 'puppet' });
    for (const text of ['say C++ (quince', 'say plum', 'fail']) await gateway.ask(threadId, text);
  });
  const entries = (stdout) => [...stdout.matchAll(/^#\d+ \S+ \S+ {2}(.*)$/gm)].map(([, e]) => e);

  test("shows an agent its own thread's conversation and tool calls", async () => {
    const env = { ...gateway.env, GARYX_THREAD_ID: threadId };
    expect(entries((await runCli(env, ['thread', 'history'])).stdout)).toEqual([
      'user: status',
      '→ garyx.status {}',
      expect.stringMatching(/^← ok in /),
      expect.stringMatching(/^agent: /),
      'user: say C++ (quince',
      'agent: C++ (quince',
      'user: say plum',
      'agent: plum',
      'user: fail',
      expect.stringMatching(/^Failed: /),
    ]);
    expect((await garyx(['thread', 'history'])).stderr).toContain('GARYX_THREAD_ID');
  });

  test('pages back from the newest by the command that it prints', async () => {
    const pages = [];
    let args = ['thread', 'history', threadId, '--limit', '4'];
    while (args) {
      const { stdout, stderr } = await garyx(args);
      pages.unshift(stdout);
      args = /^Earlier entries: \.\/bin\.js (.*)$/m.exec(stderr)?.[1].split(' ');
    }
    expect(pages.map((page) => entries(page).length)).toEqual([2, 4, 4]);
    expect(pages.join('')).toBe((await garyx(['thread', 'history', threadId])).stdout);
  });

  test.each([
    ['c++ (Q', ['user: say C++ (quince', 'agent: C++ (quince']],
    ['^agent: (plum|c)', ['agent: C++ (quince', 'agent: plum']],
  ])('--grep %s looks beyond the newest page', async (pattern, found) => {
    const args = ['thread', 'history', threadId, '--limit', '2', '--grep', pattern];
    expect(entries((await garyx(args)).stdout)).toEqual(found);
  });

  test('--json has every stored event', async () => {
    const { events } = await gateway.client.threads.events(threadId);
    expect(await json(['thread', 'history', threadId])).toEqual({ events, next_before: null });
  });
});

test('`thread open` gives the CLI the secret in its arguments, which the API hides', async () => {
  const TOKEN = 'canary-in-the-mine';
  // For the gateway it names a session and ends. In a terminal it prints its arguments.
  const init = JSON.stringify({ type: 'system', subtype: 'init', session_id: 'first' });
  const script = `if [ "$2" = --resume ]; then echo "$@"; else read _; echo '${init}'; fi`;
  const args = ['-c', script, 'sh', `--key=${TOKEN}`];
  const agents = { keyed: { provider_type: 'claude_code', command: 'sh', args } };
  const mcp_servers = { off: { command: 'off', enabled: false, env: { TOKEN } } };
  const gateway = await startTestGateway({ config: { agents, mcp_servers } });
  const thread = await gateway.newThread('keyed');
  await gateway.ask(thread, 'hello');

  expect((await gateway.client.threads.terminal(thread)).args).toContain('--key=[redacted]');
  const { stdout } = await runCli(gateway.env, ['thread', 'open', thread]);
  expect(stdout.split(' --mcp-config=')[0]).toBe(`--key=${TOKEN} --resume first`);
});
