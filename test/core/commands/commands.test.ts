import { beforeAll, expect, test } from 'vitest';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun, wokenRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';

const commands = [
  { name: '/Summary', description: 'Sum up', prompt: 'Summarise this. $ARGUMENTS' },
  { name: 'halt', prompt: '/stop' },
  { name: 'stop', prompt: 'Taken.' },
  { name: 'empty', prompt: null },
];

let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ config: { commands, agents: { echo } } });
});

const send = (threadId, text) => gateway.client.threads.send(threadId, { text });
const say = async (threadId, text) => (await send(threadId, text)).reply;

test('one catalogue serves /help and the API, and a bad shortcut costs only itself', async () => {
  const names = (await gateway.client.commands.list()).commands.map((command) => command.name);
  expect(names.join(' ')).toBe(
    'help status stop steer newthread threads bindthread agent model effort compact diff undo redo followups cancel approve deny answer allowed revoke summary halt',
  );
  const threadId = await gateway.newThread();
  const response = await gateway.fetch(`/api/threads/${threadId}/messages`, {
    method: 'POST',
    body: '{"text": " /HELP\\n"}',
  });
  expect(response.status).toBe(200);
  expect((await response.json()).reply.match(/(?<=^\/)\w+/gm)).toEqual(names);
  expect(await gateway.runs(threadId)).toEqual([]);
  expect((await gateway.client.status()).config.warnings).toEqual([
    expect.stringContaining('/stop is already a command'),
    expect.stringMatching(/commands\[3\].prompt.* is missing/),
  ]);
});

test.each([
  ['/summary in $& three\nlines', 'Summarise this. in $& three\nlines'],
  ['/halt', '/stop'],
  ['/halt now', '/stop\n\nnow'],
  ['/status/page.html is broken', '/status/page.html is broken'],
  ['/etc is full ', '/etc is full '],
  ['/constructor', '/constructor'],
  ['please /stop', 'please /stop'],
])('%j reaches the agent as %j', async (typed, prompt) => {
  const run = await gateway.ask(await gateway.newThread('echo'), typed);
  expect([run.prompt, run.text]).toEqual([prompt, prompt.trim()]);
});

test('/stop skips the queue, and nothing in it vanishes', async () => {
  const first = await holdRun(gateway);
  const { threadId } = first;
  const queued = [];
  for (let count = 2; count <= 12; count++) queued.push(await send(threadId, `message ${count}`));
  expect(await say(threadId, '/status')).toMatch(/\(held, running\).*Queued runs: 11/s);

  expect(await say(threadId, '/stop')).toMatch(
    /^Stopped 1 run\. 11 queued messages will still run/,
  );
  expect((await heldRun(gateway, queued[0])).prompt).toBe('message 2');
  const statuses = async () => (await gateway.runs(threadId)).map((run) => run.status);
  expect(await statuses()).toEqual(['interrupted', 'running', ...Array(10).fill('queued')]);

  expect(await say(threadId, '/stop all')).toBe('Stopped 11 runs.');
  expect(await statuses()).toEqual(Array(12).fill('interrupted'));
  expect(await say(threadId, '/stop')).toBe('Nothing was running.');
});

test('/newthread, /threads, /bindthread and /agent move a person around', async () => {
  const workspace_dir = scratchDir();
  const first = await gateway.newThread('echo', { workspace_dir, title: 'The first' });
  const { thread_id: second } = await send(first, '/newthread');
  expect(second).not.toBe(first);
  expect(await gateway.client.threads.get(second)).toMatchObject({
    agent_id: 'echo',
    workspace_dir,
  });

  const [newest, older] = (await say(second, '/threads')).split('\n');
  expect([newest, older]).toEqual([
    expect.stringContaining('(this one)'),
    expect.stringContaining('The first'),
  ]);
  expect((await send(second, `/bindthread ${older.split(' ')[0]}`)).thread_id).toBe(first);
  expect(await send(second, '/bindthread %')).toEqual({
    reply: 'There is no thread "%".',
    thread_id: second,
  });

  expect(await say(second, '/agent nobody')).toContain('There is no agent "nobody"');
  await say(second, '/agent probe');
  expect(await say(second, '/agent')).toContain("This thread's agent is probe");
});

test("/followups and /cancel reach this thread's alone, and an agent cannot run a command", async () => {
  const [run, other] = [await holdRun(gateway), await holdRun(gateway)];
  const later = { delay_seconds: 600, prompt: 'Check.', reason: 'the build' };
  const { schedule_id } = (await callTool(run, 'schedule_followup', later)).structuredContent;
  expect(await say(run.threadId, '/followups')).toMatch(/in (9|10) min.*: the build$/);
  expect(await say(other.threadId, `/cancel ${schedule_id}`)).toContain(
    'There is no pending follow-up',
  );
  expect(await say(run.threadId, '/cancel')).toMatch(/^Cancelled: /);

  await callTool(run, 'schedule_followup', { delay_seconds: 1, prompt: '/agent probe' });
  await run.finish('/agent probe');
  expect((await wokenRun(gateway, run.threadId)).prompt).toMatch(/\/agent probe$/);
  expect((await gateway.client.threads.get(run.threadId)).agent_id).toBe('held');
});

test('/steer sends its text as a message, and alone says how it is used', async () => {
  const threadId = await gateway.newThread('echo');
  expect((await gateway.ask(threadId, '/steer /stop the import')).text).toBe('/stop the import');
  expect(await say(threadId, '/steer')).toContain('Write the correction after it');
});

test("a user's shortcut takes the place of a command whose name is not reserved", async () => {
  const agents = { echo };
  const config = { agents, commands: [{ name: 'steer', prompt: 'Plot a course' }] };
  const own = await startTestGateway({ config });
  expect((await own.ask(await own.newThread('echo'), '/steer')).text).toBe('Plot a course');
  const listed = (await own.client.commands.list()).commands.filter(({ name }) => name === 'steer');
  expect(listed).toMatchObject([{ prompt: 'Plot a course' }]);
});
