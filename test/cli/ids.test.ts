import { expect, test, vi } from 'vitest';
import { resolveThreadId } from '../../src/cli/shared/ids.ts';
import { shortId } from '../../src/protocol/ids.ts';
import { startDesk } from '../support/desk.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';

test('a short thread id is looked up by the gateway, which sends no other thread', async () => {
  const gateway = await startTestGateway();
  const [wanted] = [await gateway.newThread(), await gateway.newThread()];
  const list = vi.spyOn(gateway.client.threads, 'list');
  expect(await resolveThreadId(gateway.client, shortId(wanted))).toBe(wanted);
  expect(list.mock.settledResults).toMatchObject([{ value: { threads: [{ thread_id: wanted }] } }]);
});

test('approvals, follow-ups and automations can be listed by the start of an id', async () => {
  const desk = { url: (await startDesk()).url, tools: { peek: 'ask' } };
  const gateway = await startTestGateway({ config: { mcp_servers: { desk } } });
  const { client } = gateway;
  for (const run of [await holdRun(gateway), await holdRun(gateway)]) {
    await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: 'later' });
    callTool(run, 'peek', {}, 'desk').catch(() => {});
    const schedule = { kind: 'interval', every_hours: 24 };
    await client.automations.create({ label: 'a', prompt: 'b', schedule });
  }

  const keys = { approvals: 'approval_id', followups: 'schedule_id', automations: 'automation_id' };
  for (const [name, key] of Object.entries(keys)) {
    const ids = async (query) => (await client[name].list(query))[name].map((item) => item[key]);
    await expect.poll(ids).toHaveLength(2);
    const [, wanted] = await ids();
    expect(await ids({ id_prefix: wanted.slice(0, -20) })).toEqual([wanted]);
  }
});
