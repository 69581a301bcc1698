import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkNode } from '../../src/ops/doctor/machine.ts';
import { shortId } from '../../src/protocol/ids.ts';
import { Discord } from '../channels/support/discord.ts';
import { startChat } from '../channels/support/rig.ts';
import { Slack } from '../channels/support/slack.ts';
import { Telegram } from '../channels/support/telegram.ts';
import { runCli } from '../cli/harness.ts';
import { fixture } from '../mcp/support.ts';
import { echo, startTestGateway } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';
import {
  addProgram,
  addServiceManager,
  doctor,
  newUser,
  takenPort,
  writeConfig,
} from './support.ts';

const SERVERS = {
  good: { command: 'node', args: [fixture('toolbox.mjs'), 'modern'] },
  missing: { command: 'no-such-server' },
  dying: {
    command: 'sh',
    args: ['-c', 'echo "bad key $API_KEY" >&2; exit 1'],
    env: { API_KEY: 'canary-server-key' },
  },
  off: { command: 'no-such-server', enabled: false },
};

const failed = (detail, fix) => ({
  status: 'failed',
  detail: expect.stringMatching(detail),
  fix: expect.stringMatching(fix),
});

const SERVER_CHECKS = {
  'mcp good': { status: 'ok', detail: expect.stringMatching(/^\d+ tools$/) },
  'mcp missing': failed(/no-such-server.*not found/, /mcp_servers.missing/),
  'mcp dying': failed(/bad key \[redacted\]/, /mcp remove dying/),
  'mcp off': { status: 'skipped' },
};

test('a newcomer with nothing set up is told what to do next, and nothing is made', async () => {
  const env = newUser();
  const { code, stdout } = await runCli(env, ['doctor']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ok +node +\d+\./);
  expect(stdout).toMatch(/^warn +gateway +It is not running.\n +Fix: Run `.\/bin.js gateway run`/m);
  expect(stdout).toMatch(/agent claude +Not installed.*npm install -g @anthropic-ai\/claude-code/);
  expect(stdout).toMatch(/^warn +agents +Only the probe/m);
  expect(readdirSync(env.GARYX_HOME)).toEqual(['garyx.json']);
});

test.each([
  ['ok', ['20.19.0', '22.12.0', '23.0.0', '24.1.0']],
  ['warning', ['20.18.3', '21.20.0', '22.9.0']],
])('the Node versions that are %s', (status, versions) => {
  for (const version of versions) expect(checkNode(version), version).toMatchObject({ status });
});

test('a Node that is too old to load the program is told so', async () => {
  const NODE_OPTIONS = '--import="data:text/javascript,delete process.getBuiltinModule"';
  const { code, stderr } = await runCli(newUser({ env: { NODE_OPTIONS } }), ['doctor']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^Garyx needs Node .* newer Node.\n$/)]);
});

test('it says which secret is an ordinary word, without saying the word', async () => {
  const db = { command: 'db', enabled: false, env: { DB_PASSWORD: 'canaryseed' } };
  const { checks } = await doctor(newUser({ config: { mcp_servers: { db } } }));
  expect(checks.secrets).toMatchObject({
    status: 'warning',
    detail: expect.stringMatching(/in mcp_servers.db.env.DB_PASSWORD is an ordinary word/),
  });
});

test('with the gateway down, it finds every fault at once and gives each a fix', async () => {
  const env = newUser({
    config: {
      gateway: { port: await takenPort(), prot: 1 },
      default_agent: 'codex',
      agents: { mine: { provider_type: 'acp', command: 'no-such-agent', workspace_dir: '~/gone' } },
      mcp_servers: SERVERS,
    },
  });
  addProgram(env, 'claude', 'echo "cannot load a library" >&2; exit 1');
  writeFileSync(join(env.GARYX_HOME, 'garyx.db'), 'not a database');
  chmodSync(env.GARYX_HOME, 0o755);

  const { code, checks } = await doctor(env);
  expect(code).toBe(1);
  expect(checks).toMatchObject({
    home: { status: 'warning', fix: expect.stringContaining('chmod 700') },
    config: { status: 'warning', detail: expect.stringMatching(/prot.*port/) },
    port: failed(/is taken/, /config set gateway.port/),
    database: failed(/not a database/, /backup restore/),
    workspace: { status: 'warning', fix: expect.stringContaining('agents.mine.workspace_dir') },
    'agent claude': { status: 'warning', detail: expect.stringContaining('cannot load a library') },
    'agent codex': failed(/not found/, /npm install -g @openai\/codex/),
    'agent gemini': { status: 'skipped' },
    'agent mine': failed(/no-such-agent/, /agents.mine.command/),
    ...SERVER_CHECKS,
  });
  expect(readdirSync(join(env.GARYX_HOME, 'run/children'))).toEqual([]);

  writeConfig(env, '{\n"gateway": ');
  expect((await doctor(env)).checks.config).toMatchObject(failed(/line 2/, /config path/));
});

test('with the gateway up, it reports what the gateway sees', async () => {
  const gateway = await startTestGateway({
    config: { mcp_servers: SERVERS, agents: { mine: { provider_type: 'acp', command: 'mine' } } },
  });
  const shell = newUser();
  addProgram(shell, 'mine', 'exit 1');
  const { checks } = await doctor({ ...gateway.env, PATH: shell.PATH });
  expect(checks).toMatchObject({
    gateway: { status: 'ok', detail: expect.stringContaining(gateway.url) },
    database: { status: 'ok' },
    'agent mine': failed(/gateway's PATH/, /gateway install/),
    ...SERVER_CHECKS,
  });
});

test('it notices a variable that the service lacks, and uses those that it has', async () => {
  const env = newUser({ config: { gateway: { auth_token: '${ADMIN_TOKEN}' } } });
  addServiceManager(env, 'systemctl');
  await runCli({ ...env, ADMIN_TOKEN: 'canary-admin' }, ['gateway', 'install', '--no-start']);
  expect((await doctor({ ...env, GEMINI_API_KEY: 'canary-search' })).checks).toMatchObject({
    config: { status: 'ok' },
    service: { status: 'warning', detail: "It does not have this shell's GEMINI_API_KEY." },
  });
});

test.each(Object.entries({ Telegram, Discord, Slack }))(
  "it tries each account's token on %s",
  async (_name, Service) => {
    const { platform, config } = await new Service().start();
    const withToken = (token) => ({ config: { ...config, token } });
    const accounts = {
      good: { config, workspace_dir: '~/gone' },
      bad: withToken(`${config.token}0`),
      unset: withToken('${NONE}'),
    };
    const { checks } = await doctor(
      newUser({ config: { channels: { [platform]: { accounts } } } }),
    );
    expect(checks).toMatchObject({
      [`channel ${platform}:good`]: { status: 'ok', detail: expect.stringMatching(/garyx/i) },
      workspace: { fix: expect.stringContaining(`${platform}.accounts.good.workspace_dir`) },
      [`channel ${platform}:bad`]: failed(/token/, /accounts.bad/),
      [`channel ${platform}:unset`]: failed(/NONE is not set/, /config/),
    });
  },
);

test('it suggests approvers to a shared account that has not named any', async () => {
  const { config } = await new Telegram().start();
  const shared = { config, owners: ['1'], allow_from: ['2'] };
  const checksWith = async (main) =>
    (await doctor(newUser({ config: { channels: { telegram: { accounts: { main } } } } }))).checks;
  expect((await checksWith(shared))['members of telegram:main']).toMatchObject({
    status: 'warning',
    fix: expect.stringContaining('config set channels.telegram.accounts.main.approvers owners'),
  });
  expect(await checksWith({ ...shared, approvers: 'owners' })).not.toHaveProperty([
    'members of telegram:main',
  ]);
});

test('in team mode it tries Postgres, without showing the password', async () => {
  const database_url = `postgres://user:canary-password@127.0.0.1:${await takenPort()}/garyx`;
  const { checks } = await doctor(newUser({ config: { gateway: { database_url } } }));
  expect(checks.database).toMatchObject(failed(/Postgres cannot be reached/, /database_url/));
});

test('all that points at a missing folder is named, with the gateway up or down', async () => {
  const workspace_dir = scratchDir();
  const { gateway, ann, ask, threadOf, configOf } = await startChat('telegram', { workspace_dir });
  await ask(ann, 'Hello');
  const thread_id = await threadOf(ann);
  const agents = { placed: { ...echo, workspace_dir } };
  await gateway.writeConfig(configOf({}, { agents: { ...configOf().agents, ...agents } }));
  const schedule = { kind: 'interval', every_hours: 8760 };
  const targets = { own: { workspace_dir }, thread: { thread_id }, agent: { agent_id: 'placed' } };
  for (const [label, target] of Object.entries({ ...targets, sound: { workspace_dir: '~' } })) {
    await gateway.client.automations.create({ label, prompt: 'Go', schedule, ...target });
  }
  rmSync(workspace_dir, { recursive: true });

  const { code, checks } = await doctor(gateway.env);
  expect([code, checks.workspace.status]).toEqual([1, 'failed']);
  expect(checks.workspace.detail.split('\n')).toEqual([
    expect.stringContaining(workspace_dir),
    expect.stringContaining('agents.placed.workspace_dir'),
    expect.stringContaining('telegram.accounts.main.workspace_dir'),
    ...Object.keys(targets).map((label) => expect.stringMatching(`automation \\w+ "${label}"`)),
    expect.stringContaining(`chat ${ann} of telegram:main`),
    expect.stringContaining(`thread ${shortId(thread_id)}`),
  ]);
  await gateway.stop();
  expect((await doctor(gateway.env)).checks.workspace).toEqual(checks.workspace);
});

test('a missing folder that only a thread uses is a warning', async () => {
  const gateway = await startTestGateway();
  const workspace_dir = scratchDir();
  await gateway.newThread('probe', { workspace_dir, title: 'Old work' });
  rmSync(workspace_dir, { recursive: true });
  expect((await doctor(gateway.env)).checks.workspace).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('"Old work"'),
  });
});

test('it says what takes the space, largest first', async () => {
  const gateway = await startTestGateway();
  const attachments = [{ name: 'a.bin', data: Buffer.alloc(3 * 2 ** 20).toString('base64') }];
  const threadId = await gateway.newThread();
  await gateway.ended(
    (await gateway.client.threads.send(threadId, { text: 'status', attachments })).run_id,
  );
  writeFileSync(join(gateway.home.workspaces, 'work.bin'), Buffer.alloc(5 * 2 ** 20));
  await gateway.stop();
  const { status, detail } = (await doctor(gateway.env)).checks.space;
  expect(status).toBe('ok');
  expect(detail).toMatch(/^Database 3\.\d MiB: files 3 MiB, .*conversations \d+ KiB/);
  expect(detail).toMatch(/\nFolders: workspaces 5 MiB, attachments 3 MiB, logs /);
});
