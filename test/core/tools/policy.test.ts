import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesGlob } from '../../../src/base/glob.ts';
import { connect } from '../../mcp/support.ts';
import { startDesk } from '../../support/desk.ts';
import { heldAgent, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';

async function setUp(server, agent = {}) {
  const desk = await startDesk();
  const configOf = (more) => ({
    mcp_servers: { desk: { url: desk.url, ...server, ...more } },
    agents: { held: heldAgent(agent), other: heldAgent() },
  });
  const gateway = await startTestGateway({ config: configOf() });
  await gateway.client.mcpServers.check('desk');
  return { desk, gateway, configOf, run: await holdRun(gateway) };
}

async function listed(run, server = 'desk') {
  const { tools } = await (await connect(run, server)).listTools();
  return tools.map((tool) => tool.name);
}

test.each([
  ['its own name', () => 'delete.*'],
  ['the name that agents see', (alias) => alias],
])('a tool denied by %s is hidden, and refused under both names', async (_by, globOf) => {
  const { desk, gateway, configOf, run } = await setUp({});
  const alias = (await listed(run)).at(-1);
  expect(alias).not.toBe('delete.page');
  await gateway.writeConfig(configOf({ tools: { [globOf(alias)]: 'deny' } }));

  expect(await listed(run)).toEqual(['read', 'peek', 'publish']);
  for (const name of [alias, 'delete.page']) {
    expect(await callTool(run, name, {}, 'desk')).toMatchObject({
      isError: true,
      text:
        "The user's rules deny desk.delete.page. It was not called. " +
        `The rule is "deny ${globOf(alias)}", in mcp_servers.desk.tools.`,
    });
  }
  expect(desk.calls).toEqual([]);
  const { tool_calls } = await gateway.client.toolCalls.list({ outcome: 'denied' });
  expect(tool_calls.map((call) => call.tool)).toEqual(['delete.page', 'delete.page']);
});

test("the strictest match wins, and an agent's rules only tighten, for that agent alone", async () => {
  const { gateway, run } = await setUp(
    { tools: { 'p*': 'allow', publish: 'deny', '*': 'allow' } },
    { tools: { 'desk.publish': 'allow', '*.peek': 'deny', 'garyx.s*h': 'deny' } },
  );
  const other = await holdRun(gateway, { agentId: 'other' });
  expect((await listed(run)).slice(0, -1)).toEqual(['read']);
  expect((await listed(other)).slice(0, -1)).toEqual(['read', 'peek']);

  expect(await listed(run, 'garyx')).toEqual(['status', 'schedule_followup']);
  expect((await callTool(run, 'search', { query: 'x' })).text).toContain('deny garyx.search');
  expect(await listed(other, 'garyx')).toContain('search');
});

test.each([
  [{ includeTools: ['read', 'peek'], excludeTools: ['peek'] }, ['read']],
  [{ enabled_tools: [] }, []],
  [{ only_tools: ['p*'], disabled_tools: ['peek'], tools: { peek: 'allow' } }, ['publish']],
])('tool lists pasted as %j are enforced', async (pasted, names) => {
  const { desk, run } = await setUp(pasted);
  expect(await listed(run)).toEqual(names);
  expect((await callTool(run, 'peek', {}, 'desk')).isError).toBe(true);
  expect(desk.calls).toEqual([]);
});

test('an agent that is removed in mid-run does not shed its rules', async () => {
  const { desk, gateway, configOf } = await setUp({});
  const run = await holdRun(gateway, { agentId: 'other' });
  await gateway.writeConfig({ ...configOf(), agents: {} });
  expect((await callTool(run, 'publish', {}, 'desk')).isError).toBe(true);
  expect(desk.calls).toEqual([]);
});

test('a rule that could protect nothing is an error or a warning, never silence', async () => {
  const { gateway, configOf } = await setUp({});
  const withRules = (tools, more) => ({
    ...configOf(more),
    agents: { held: heldAgent({ tools }) },
  });
  const warnings = async () => (await gateway.client.status()).config.warnings.join('\n');

  await expect(gateway.writeConfig(withRules({ publish: 'deny' }))).rejects.toThrow(
    '<server>.<tool>',
  );
  await gateway.writeConfig(withRules({ 'desc.publish': 'deny' }));
  expect(await warnings()).toMatch(/no server "desc".*"desk"/);
  await gateway.writeConfig(withRules({ 'desk.publish': 'deny' }, { direct: true }));
  expect(await warnings()).toContain('has no effect');
  await gateway.writeConfig(configOf({ direct: true, tools: { publish: 'ask' } }));
  expect(await warnings()).toMatch(/bypass its tool rules.*The server is off/);
});

test('a glob matches as the obvious regular expression would', () => {
  const text = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  const property = fc.property(text('a', 'b', '*'), text('a', 'b'), (glob, name) => {
    expect(matchesGlob(glob, name)).toBe(new RegExp(`^${glob.replaceAll('*', '.*')}$`).test(name));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
