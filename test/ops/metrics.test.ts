import { expect, test } from 'vitest';
import { startDesk } from '../support/desk.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';

test('metrics count from the start, need the token, and name nothing that an agent chose', async () => {
  const desk = await startDesk();
  const gateway = await startTestGateway({
    config: {
      mcp_servers: { desk: { url: desk.url, tools: { publish: 'deny', peek: 'ask' } } },
      agents: { broken: { provider_type: 'command', command: 'sh', args: ['-c', 'exit 1'] } },
    },
  });
  await gateway.ask(await gateway.newThread('broken'), 'hello');
  const run = await holdRun(gateway);
  for (const tool of ['read', 'read', 'publish', 'made_up']) await callTool(run, tool, {}, 'desk');
  const asking = callTool(run, 'peek', {}, 'desk');
  await expect.poll(async () => (await gateway.client.approvals.list()).approvals).toHaveLength(1);
  await gateway.client.threads.send(run.threadId, { text: 'waits' });

  const response = await gateway.fetch('/api/metrics');
  expect(response.headers.get('content-type')).toContain('text/plain; version=0.0.4');
  const text = await response.text();
  const samples = text.match(/^\w.*$/gm).map((line) => line.split(/ (?=\S+$)/));
  expect(Object.fromEntries(samples)).toMatchObject({
    'garyx_runs_queued_total{origin="message"}': '3',
    'garyx_runs_ended_total{agent="broken",status="failed",error="agent_error"}': '1',
    'garyx_run_duration_seconds_count{agent="broken"}': '1',
    'garyx_tool_calls_total{server="desk",outcome="ok"}': '2',
    'garyx_tool_calls_total{server="desk",outcome="denied"}': '1',
    'garyx_mcp_server_state{server="desk",state="ready"}': '1',
    garyx_threads: '2',
    garyx_runs_running: '1',
    garyx_threads_waiting: '1',
    garyx_approvals_pending: '1',
    garyx_config_valid: '1',
  });
  expect(text).not.toMatch(/made_up|thread::|run::/);

  for (const headers of [{}, { authorization: run.servers.garyx.headers.Authorization }]) {
    expect((await fetch(`${gateway.url}/api/metrics`, { headers })).status).toBe(401);
  }
  const [{ approval_id }] = (await gateway.client.approvals.list()).approvals;
  await gateway.client.approvals.answer(approval_id, 'deny');
  await asking;
});

test("the event loop's delay is sampled from the first scrape on", async () => {
  const gateway = await startTestGateway();
  const samples = async () => {
    const text = await (await gateway.fetch('/api/metrics')).text();
    return Number(/^garyx_event_loop_delay_seconds_count (\d+)$/m.exec(text)[1]);
  };
  expect(await samples()).toBe(0);
  await expect.poll(samples).toBeGreaterThan(0);
});
