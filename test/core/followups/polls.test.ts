// How watches share servers and processes with one another, and with runs.
import { expect, test } from 'vitest';
import { say, startLog, unruly } from '../../mcp/support.ts';
import { TestClock } from '../../support/clock.ts';
import { startDesk } from '../../support/desk.ts';
import { spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';

/** Sets a watch on a new thread, whose run then ends. */
async function watchOn(gateway, server, tool = 'read', every_seconds = 10) {
  const run = await holdRun(gateway);
  const watch = { server, tool, every_seconds };
  const args = { delay_seconds: 86_400, prompt: 'Report.', watch };
  const { structuredContent } = await callTool(run, 'schedule_followup', args);
  await run.finish();
  return { threadId: run.threadId, scheduleId: structuredContent.schedule_id };
}

async function pollsOf(gateway, server) {
  const tool_calls = await gateway.toolCalls({ server });
  return tool_calls.filter((call) => call.schedule_id);
}

/** Moves the clock until there are that many polls, which takes more time than one interval. */
function untilPolled(gateway, clock, server, count) {
  const countNow = async () => {
    clock.advance(1000);
    return (await pollsOf(gateway, server)).length;
  };
  return expect.poll(countNow).toBeGreaterThanOrEqual(count);
}

const stdioServer = (starts) =>
  unruly({ starts: starts.path }, { read_only_tools: ['get'], timeout_seconds: 86_400 });

test('a server that hangs under many watches delays no other', async () => {
  const [hung, healthy] = [await startDesk(), await startDesk()];
  const clock = new TestClock();
  const mcp_servers = {
    hung: { url: hung.url, timeout_seconds: 86_400 },
    healthy: { url: healthy.url },
  };
  const gateway = await startTestGateway({ clock, config: { mcp_servers } });
  for (let watches = 0; watches < 66; watches += 6) {
    await Promise.all(Array.from({ length: 6 }, () => watchOn(gateway, 'hung')));
  }
  await watchOn(gateway, 'healthy', 'read', 11);

  Object.assign(hung, { hangs: true, calls: [] });
  await untilPolled(gateway, clock, 'healthy', 3);
  await expect.poll(() => hung.calls.length).toBe(8);
});

test('more watches than processes leave a live run its server, and most of them theirs', async () => {
  const starts = startLog();
  const clock = new TestClock();
  const config = { gateway: { max_mcp_processes: 4 }, mcp_servers: { up: stdioServer(starts) } };
  const gateway = await startTestGateway({ clock, config });
  for (let n = 0; n < 4; n++) {
    await watchOn(gateway, 'up', 'get', 100);
    clock.advance(20_000);
  }
  const run = await holdRun(gateway);
  await say(run, 'set', { value: 'remembered' });

  const before = starts.read().length;
  for (let count = 1; count <= 12; count++) {
    // The watches fall due 20 s apart, in rounds of 100 s. The clock stands while each is polled.
    clock.advance(count > 1 && count % 4 === 1 ? 40_000 : 20_000);
    await expect.poll(() => pollsOf(gateway, 'up')).toHaveLength(count);
  }
  expect(await say(run, 'get')).toBe('remembered');
  // Ending the idlest process each time would start one for every poll.
  expect(starts.read().length - before).toBeLessThanOrEqual(6);
});

test('a watch that finds every process in use by runs waits on, and keeps none of them out', async () => {
  const clock = new TestClock();
  const config = {
    gateway: { max_mcp_processes: 1 },
    mcp_servers: { up: stdioServer(startLog()) },
  };
  const gateway = await startTestGateway({ clock, config });
  const { threadId } = await watchOn(gateway, 'up', 'get', 1);
  const run = await holdRun(gateway);
  const pid = await say(run, 'pid');

  await untilPolled(gateway, clock, 'up', 6);
  expect((await pollsOf(gateway, 'up')).at(-1).error).toContain('max_mcp_processes');
  expect(await say(run, 'pid')).toBe(pid);
  expect(await gateway.runs(threadId)).toHaveLength(1);
  await run.finish();
  expect(await say(await holdRun(gateway, { threadId }), 'get')).toBe('nothing');
});

test('a poll that a crash cut off is in the audit, with its outcome unknown', async () => {
  const desk = await startDesk();
  const gateway = await spawnTestGateway({ config: { mcp_servers: { desk: { url: desk.url } } } });
  const { scheduleId } = await watchOn(gateway, 'desk', 'read', 1);
  Object.assign(desk, { hangs: true, calls: [] });
  await expect.poll(() => desk.calls).toHaveLength(1);
  await gateway.kill();

  await gateway.start();
  expect((await pollsOf(gateway, 'desk')).at(-1)).toMatchObject({
    schedule_id: scheduleId,
    outcome: 'error',
    error: expect.stringContaining('outcome is unknown'),
  });
});
