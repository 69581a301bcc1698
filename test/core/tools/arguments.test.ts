import { expect, test } from 'vitest';
import { RawJson } from '../../../src/base/raw-json.ts';
import { loadConfig } from '../../../src/config/load.ts';
import { argumentReader } from '../../../src/core/tools/arguments.ts';
import { checkReadOnlyAgents } from '../../../src/ops/doctor/rules.ts';
import { runCli } from '../../cli/harness.ts';
import { connect } from '../../mcp/support.ts';
import { startDesk } from '../../support/desk.ts';
import { heldAgent, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';

const BRANCH = { unless: { branch: ['feature/*', 'fix/*'] } };
const FORCE = { when: { force: true } };
const SYSTEM = { when: { 'target.paths.0': '/etc/*' } };

test.each([
  [BRANCH, '{"branch":"feature/a"}', false],
  [BRANCH, '{"branch":"fix/a..b"}', false],
  [BRANCH, '{"br\\u0061nch":"fix\\/a"}', false],
  [BRANCH, '{"branch":"main"}', true],
  [BRANCH, '{"branch":"./feature/a"}', true],
  [BRANCH, '{}', 'is missing, null or ambiguous'],
  [BRANCH, '{"branch":null}', 'is missing, null or ambiguous'],
  [BRANCH, '{"branch":["feature/a"]}', 'a list or an object'],
  [BRANCH, '{"branch":{"name":"feature/a"}}', 'a list or an object'],
  [BRANCH, '{"branch":"feature/../main"}', 'a path with ".."'],
  [BRANCH, '{"branch":"feature/%2E%2e%2fmain"}', 'a path with ".."'],
  [BRANCH, '{"branch":"feature/a\\\\..\\\\b"}', 'a path with ".."'],
  [BRANCH, '{"branch":"main","branch":"feature/a"}', 'given twice'],
  [BRANCH, '{"branch":"feature/a","Branch":"main"}', 'is missing, null or ambiguous'],
  [FORCE, '{"force":false}', false],
  [FORCE, '{"force":true}', true],
  [FORCE, '{"force":"yes"}', 'another type'],
  [FORCE, '{"force":1}', 'another type'],
  [FORCE, '{}', 'is missing, null or ambiguous'],
  [SYSTEM, '{"target":{"paths":["/home/a"]}}', false],
  [SYSTEM, '{"target":{"paths":["/.//etc/passwd"]}}', true],
  [SYSTEM, '{"target":{"paths":["/home/../etc/passwd"]}}', 'a path with ".."'],
  [{ when: { port: 22 } }, '{"port":2.2e1}', true],
  [{ when: { port: 22 } }, '{"port":80}', false],
  [{ unless: { id: '1234567890123456789' } }, '{"id":1234567890123456789}', false],
  [{ unless: { id: '1234567890123456789' } }, '{"id":1234567890123456788}', true],
  [{ when: { a: 1, b: 2 } }, '{"a":0}', false],
  [{ unless: { a: 1, b: 2 } }, '{"a":1,"b":3}', true],
  [{ unless: { constructor: '*' } }, '{}', 'is missing, null or ambiguous'],
])('the rule %j, on %s, holds: %s', (conditions, args, holds) => {
  const expected = { true: [], false: undefined };
  expect(argumentReader(new RawJson(args))({ rule: 'ask', ...conditions })).toEqual(
    typeof holds === 'string' ? [expect.stringContaining(holds)] : expected[holds],
  );
});

async function setUp(tools, agent = {}) {
  const desk = await startDesk();
  const gateway = await startTestGateway({
    config: {
      mcp_servers: { desk: { url: desk.url, read_only_tools: ['peek'], tools } },
      agents: { held: heldAgent(agent), apart: heldAgent({ mcp_servers: [] }) },
    },
  });
  return { desk, gateway };
}

test('one push passes, another asks, and a forced one is denied by a rule that is named', async () => {
  const { desk, gateway } = await setUp({
    publish: [
      { rule: 'ask', ...BRANCH },
      { rule: 'deny', ...FORCE },
    ],
  });
  const run = await holdRun(gateway);
  const { tools } = await (await connect(run, 'desk')).listTools();
  expect(tools.map(({ name }) => name)).toContain('publish');
  const push = (branch, force) => callTool(run, 'publish', { branch, force }, 'desk');

  expect((await push('feature/a', false)).text).toBe('queued');
  expect((await push('feature/a', true)).text).toContain(
    'The rule is "deny publish when force is true", in mcp_servers.desk.tools.',
  );
  expect((await push('feature/a', undefined)).text).toContain(
    'force is missing, null or ambiguous',
  );

  const asking = push('main', false);
  await expect.poll(async () => (await gateway.client.approvals.list()).approvals).toHaveLength(1);
  expect(desk.calls).toHaveLength(1);
  const [{ approval_id }] = (await gateway.client.approvals.list()).approvals;
  await gateway.client.approvals.answer(approval_id, 'allow');
  expect((await asking).text).toBe('queued');
});

test('one line covers every tool that writes, and `mcp list` shows whom each rule binds', async () => {
  const { gateway } = await setUp(
    { publish: { rule: 'ask', ...BRANCH } },
    { tools: { '*': { rule: 'deny', read_only: false }, 'garyx.search': 'deny' } },
  );
  await gateway.client.mcpServers.check('desk');
  const run = await holdRun(gateway);
  const listed = async (server) =>
    (await (await connect(run, server)).listTools()).tools.map(({ name }) => name);
  expect(await listed('desk')).toEqual(['read', 'peek']);
  expect(await listed('garyx')).toEqual(['status', 'schedule_followup']);
  expect((await callTool(run, 'publish', {}, 'desk')).text).toContain('in agents.held.tools');

  const { stdout } = await runCli(gateway.env, ['mcp', 'list']);
  expect(stdout.match(/For .*/g)).toEqual([
    'For every agent: ask for publish unless branch is feature/* or fix/*',
    'For held: deny * if it is not read-only',
    'For apart: not given this server',
  ]);
});

test('doctor suggests that line for a read_only agent, until it is there', async () => {
  const checks = async (agent) => {
    const { gateway } = await setUp({}, { permission_mode: 'read_only', ...agent });
    return checkReadOnlyAgents(loadConfig(gateway.home, gateway.env).config);
  };
  const [{ fix }] = await checks({});
  const tools = JSON.parse(`{${/"\*".*\}/.exec(fix)[0]}}`);
  expect(await checks({ tools })).toEqual([]);
});

test.each([
  ['aks', 'tools.publish (line 1): must be one of allow, ask, deny. Did you mean "ask"?'],
  [{ when: { a: 1 } }, 'tools.publish.rule'],
  [[{ rule: 'ask', unless: { a: { b: 1 } } }], 'unless.a (line 1): must be a glob'],
  [{ rule: 'ask', unles: { a: 1 } }, 'Did you mean "unless"?'],
  [{ rule: 'allow', when: { a: 1 } }, 'give the "ask" or "deny" rule an "unless"'],
])('the rule %j is explained', async (publish, message) => {
  const { gateway } = await setUp({ publish });
  expect((await gateway.client.status()).config.warnings.join()).toContain(message);
});
