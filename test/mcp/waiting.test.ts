// A call that waits for a person must outlast its client's patience, or else not be done.
import { describe, expect, test } from 'vitest';
import { TestClock } from '../support/clock.ts';
import { heldAgent, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { auditOf, connect, httpToolbox } from './support.ts';

async function setUp() {
  const clock = new TestClock();
  const config = {
    mcp_servers: { up: { url: (await httpToolbox('modern')).url } },
    agents: { held: heldAgent({ tools: { '*': 'ask' } }) },
  };
  const gateway = await startTestGateway({ config, clock });
  const { approvals } = gateway.client;
  return { gateway, clock, approvals, run: await holdRun(gateway) };
}

describe.each(['legacy', 'modern'])('a %s client', (era) => {
  test.each([
    ['up', 'progress'],
    ['garyx', 'status'],
  ])('hears rising progress while %s.%s waits, and then the result', async (server, name) => {
    const { gateway, clock, approvals, run } = await setUp();
    const client = await connect(run, server, era);
    const reports = [];
    const result = client.callTool({ name }, { onprogress: (report) => reports.push(report) });
    const { approval_id } = await gateway.nextApproval();

    clock.advance(900_000);
    await expect.poll(() => reports.length).toBeGreaterThanOrEqual(90);
    expect(reports[0].message).toBe('Waiting for approval');
    await approvals.answer(approval_id, 'allow');
    expect((await result).isError).toBeFalsy();

    const values = reports.map(({ progress }) => progress);
    expect(values).toEqual([...new Set(values)].sort((a, b) => a - b));
    expect(values.at(-1) > 0).toBe(server === 'up');
  });

  test('that gives up withdraws the question, so a late answer runs nothing', async () => {
    const { gateway, approvals, run } = await setUp();
    const client = await connect(run, 'up', era);
    const patience = new AbortController();
    const result = client.callTool({ name: 'echo' }, { signal: patience.signal });
    const { approval_id } = await gateway.nextApproval();

    patience.abort(new Error('Timed out.'));
    await expect(result).rejects.toThrow('Timed out.');
    await expect.poll(() => auditOf(gateway, run)).toMatchObject([{ outcome: 'cancelled' }]);
    await expect(approvals.answer(approval_id, 'allow')).rejects.toThrow('it was cancelled');
  });
});
