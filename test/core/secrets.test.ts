import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { FOREIGN, FREE_TEXT } from '../../src/base/redactor/free-text.ts';
import { HIDDEN_FROM_AGENT, SENT_AS_IT_IS } from '../../src/base/redactor/markers.ts';
import { ApprovalRequests } from '../../src/core/tools/approvals/requests.ts';
import { auditOf, check, noticesOf, say, toolNames, unruly } from '../mcp/support.ts';
import { TestClock } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { heldRun, holdRun, wokenRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';
import { waitUntil } from '../support/wait.ts';

const TOKEN = 'a/b+c/schlüssel-42';
const KNOWS_TOKEN = { mcp_servers: { off: { command: 'off', enabled: false, env: { TOKEN } } } };
const inputSchema = { type: 'object', properties: {} };

/** Its server `up` echoes, and a disabled one holds the secrets. */
async function gatewayWith(env, up = unruly(), options = {}) {
  const mcp_servers = { up, off: { command: 'off', enabled: false, env } };
  const gateway = await startTestGateway({ config: { mcp_servers }, ...options });
  await check(gateway, 'up');
  return gateway;
}

function automate(gateway, fields) {
  const schedule = { kind: 'interval', every_hours: 24 };
  const automation = { label: 'Nightly', agent_id: 'held', schedule, ...fields };
  return gateway.client.automations.create(automation);
}

describe('a token that an agent has read through a server', () => {
  test('is not written over, in that run or after a restart, though the plain word may be written', async () => {
    const gateway = await gatewayWith({ API_TOKEN: TOKEN });
    const run = await holdRun(gateway);
    await say(run, 'set', { value: `TOKEN=${TOKEN}\nPORT=1` });
    const value = (await say(run, 'get')).replace('PORT=1', 'PORT=2');
    expect(value).toBe(`TOKEN=${HIDDEN_FROM_AGENT}\nPORT=2`);

    const refusal = { isError: true, text: expect.stringContaining('stands for a secret') };
    expect(await callTool(run, 'set', { value }, 'up')).toMatchObject(refusal);
    expect(await say(run, 'get')).toContain('PORT=1');
    expect(await auditOf(gateway, run)).toMatchObject([{}, {}, { outcome: 'denied' }, {}]);

    await gateway.restart();
    const later = await holdRun(gateway);
    expect(await callTool(later, 'set', { value }, 'up')).toMatchObject(refusal);
    await say(later, 'set', { value: 'TOKEN=[redacted]' });
    expect(await say(later, 'get')).toBe('TOKEN=[redacted]');
  });

  test("is not written over by a CLI's own tool that asks first", async () => {
    const write = { server: null, tool: 'Write', arguments: { content: HIDDEN_FROM_AGENT } };
    expect(await new ApprovalRequests({}).request({}, write)).toEqual({
      approvalId: null,
      refusal: expect.stringContaining('stands for a secret'),
    });
  });

  test('is hidden when the server spells it for a URL or for JSON', async () => {
    const run = await holdRun(await gatewayWith({ API_TOKEN: TOKEN }));
    await say(run, 'set', { value: '?k=a/b%2Bc/schl%C3%BCssel-42 "a/b+c/schl\\u00fcssel-42"' });
    expect(await say(run, 'get')).toBe(`?k=${HIDDEN_FROM_AGENT} "${HIDDEN_FROM_AGENT}"`);
  });
});

test('a tool keeps its name and its rule, whatever secret is part of that name', async () => {
  const names = ['query_bookshop', 'drop_shop-2024', 'list_shop-2024'];
  const tools = names.map((name) => ({ name, inputSchema }));
  const rules = { query_bookshop: 'deny', 'drop_shop-2024': 'deny' };
  const env = { DB: 'postgresql://bookshop:bookshop@localhost/bookshop', PASSWORD: 'shop-2024' };
  const run = await holdRun(await gatewayWith(env, unruly({ tools }, { tools: rules })));

  expect(await toolNames(run)).toEqual(['list_shop-2024']);
  const result = await say(run, 'list_shop-2024', { code: 'from bookshop import models', ...env });
  expect(JSON.parse(result).args).toEqual({
    code: 'from bookshop import models',
    DB: `postgresql://bookshop:${HIDDEN_FROM_AGENT}@localhost/bookshop`,
    PASSWORD: HIDDEN_FROM_AGENT,
  });
});

test('passwords that are parts of our own keys, enums and ids damage no automation or event', async () => {
  const gateway = await gatewayWith({ DB_PASSWORD: 'automation', TOKEN: 'automation::' });
  const { automation_id } = await automate(gateway, { prompt: 'Check the automation.' });
  const activity = await gateway.client.automations.run(automation_id);
  const run = await heldRun(gateway, activity);
  await run.finish();

  expect(activity.automation_id).toMatch(/^automation::/);
  expect(run.prompt).toContain('Check the automation.');
  expect(await gateway.events(run.threadId, 'run_queued')).toMatchObject([
    { origin: 'automation' },
  ]);
});

test('events that the first release damaged are made again or named, and their page opens', async () => {
  const gateway = await startTestGateway();
  const { automation_id } = await automate(gateway, { prompt: 'Check.' });
  const run = await heldRun(gateway, await gateway.client.automations.run(automation_id));
  await run.finish();
  const [queued, started, ...rest] = await gateway.events(run.threadId);
  await gateway.stop();
  const database = new DatabaseSync(gateway.home.database);
  const damage = database.prepare(`update events set event = replace(event, ?, '[redacted]')`);
  for (const password of ['automation', 'run_started']) damage.run(password);
  database.close();

  await gateway.start();
  const { thread_id, run_id, seq, at } = started;
  const message = expect.stringContaining('"agent_id":"held"');
  const notice = { thread_id, run_id, seq, at, type: 'notice', code: 'damaged_event', message };
  expect(await gateway.events(run.threadId)).toEqual([queued, notice, ...rest]);
});

test('a person whose message holds a secret is told that the agent does not get it', async () => {
  const gateway = await startTestGateway({ config: KNOWS_TOKEN });
  const run = await holdRun(gateway, { text: `Put ${TOKEN} in .env` });
  expect(run.prompt).toBe(`Put ${HIDDEN_FROM_AGENT} in .env`);
  expect(await noticesOf(gateway, run)).toEqual([expect.stringContaining('attach it in a file')]);
  expect(await noticesOf(gateway, await holdRun(gateway, { text: 'a [redacted] b' }))).toEqual([]);
});

test("an automation's prompt is kept whole, also when an editor sends back what it was shown", async () => {
  const gateway = await startTestGateway({ config: KNOWS_TOKEN });
  const { automations } = gateway.client;
  const { automation_id, prompt } = await automate(gateway, { prompt: `Use ${TOKEN}.` });
  expect(prompt).toBe('Use [redacted].');
  await automations.update(automation_id, { label: 'Daily', prompt });
  await expect(automations.update(automation_id, { prompt: `${prompt} Now.` })).rejects.toThrow(
    'stands for a secret',
  );
  const run = await heldRun(gateway, await automations.run(automation_id));
  expect(run.prompt).toContain(`Use ${HIDDEN_FROM_AGENT}.`);

  await gateway.writeConfig({});
  await gateway.restart();
  expect((await gateway.client.automations.get(automation_id)).prompt).toBe(`Use ${TOKEN}.`);
});

test('a watch polls with the arguments that it was given, and shows them without their secret', async () => {
  const clock = new TestClock();
  const up = unruly({}, { read_only_tools: ['set'] });
  const gateway = await gatewayWith({ API_TOKEN: TOKEN }, up, { clock });
  const run = await holdRun(gateway);
  const watch = { server: 'up', tool: 'set', arguments: { value: TOKEN }, every_seconds: 5 };
  await callTool(run, 'schedule_followup', { delay_seconds: 60, prompt: `See ${TOKEN}`, watch });
  const { followups } = await gateway.client.followups.list();
  expect(followups).toMatchObject([{ watch: { arguments: { value: '[redacted]' } } }]);

  await say(run, 'set', { value: 'something else' });
  clock.advance(5000);
  await waitUntil(async () => (await auditOf(gateway, run)).some((call) => call.schedule_id));
  // Only the real token comes back as this marker.
  expect(await say(run, 'get')).toBe(HIDDEN_FROM_AGENT);

  await run.finish();
  clock.advance(60_000);
  expect((await wokenRun(gateway, run.threadId)).prompt).toContain(`See ${HIDDEN_FROM_AGENT}`);
});

test('an approval tells a secret that will be sent from the word that stands for one', async () => {
  const gateway = await gatewayWith({ API_TOKEN: TOKEN }, unruly({}, { tools: { echo: 'ask' } }));
  const { approvals } = gateway.client;
  const echoed = say(await holdRun(gateway), 'echo', { real: TOKEN, word: '[redacted]' });
  const approval = await gateway.nextApproval();
  expect(approval.arguments).toEqual({ real: SENT_AS_IT_IS, word: '[redacted]' });

  await approvals.answer(approval.approval_id, 'allow');
  expect(JSON.parse(await echoed)).toEqual({ real: HIDDEN_FROM_AGENT, word: '[redacted]' });
});

test('a secret that is learnt later is hidden in the pages and streams of older events', async () => {
  const gateway = await startTestGateway();
  const { threadId } = await holdRun(gateway, { text: `Use ${TOKEN}` });
  await gateway.writeConfig(KNOWS_TOKEN);
  expect(await gateway.events(threadId, 'run_queued')).toMatchObject([
    { prompt: 'Use [redacted]' },
  ]);

  const headers = { accept: 'text/event-stream' };
  const { body } = await gateway.fetch(`/api/threads/${threadId}/events`, { headers });
  let streamed = '';
  for await (const piece of body.pipeThrough(new TextDecoderStream())) {
    streamed += piece;
    if (streamed.includes('run_started')) break;
  }
  expect(streamed).toContain('"prompt":"Use [redacted]"');
});

/** Fields that name something. They are read back, and so are never redacted. */
const NAMES =
  /(^|_)(ids?|dir|path|cursor|name|code|type|url|version|token|secret|sender|channel|account|chat|server|tools?|alias|bot|agents?|timezone|expression|at|command|cwd|repository|branch|base|transport|scope|key|day|data|model|efforts?|digest|runs_later|tools_called)$/;

test('every string in a reply of the API is known to be free text or a name', async () => {
  const description = await (await (await startTestGateway()).fetch('/api/openapi.json')).json();
  const isPlainString = (schema) =>
    schema.anyOf?.some(isPlainString) ||
    (schema.items && isPlainString(schema.items)) ||
    ([schema.type].flat().includes('string') &&
      !schema.enum &&
      !schema.const &&
      !schema.format &&
      !schema.pattern);
  const fields = new Set<string>();
  const collect = (key, value) => {
    if (key === 'requestBody' || key.endsWith('Input')) return undefined;
    for (const [name, schema] of Object.entries(key === 'properties' ? value : {})) {
      if (isPlainString(schema)) fields.add(name);
    }
    return value;
  };
  JSON.stringify(description, collect);

  expect(fields).toContain('prompt');
  const isKnown = (name) => FREE_TEXT.has(name) || FOREIGN.has(name) || NAMES.test(name);
  expect([...fields].filter((name) => !isKnown(name))).toEqual([]);
});
