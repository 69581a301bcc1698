import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { check, connect, say } from '../../mcp/support.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';

function server(name, ...args) {
  const program = new URL(
    `../node_modules/@modelcontextprotocol/${name}/dist/index.js`,
    import.meta.url,
  );
  return { command: 'node', args: [fileURLToPath(program), ...args] };
}

let gateway;
let details;

beforeAll(async () => {
  const mcp_servers = {
    everything: server('server-everything'),
    files: server('server-filesystem', '${workspaceFolder}'),
    rooted: server('server-filesystem'),
  };
  gateway = await startTestGateway({ config: { mcp_servers } });
  details = await check(gateway, ...Object.keys(mcp_servers));
});

test('nothing of theirs needs repair, and only the tool that is a task is withheld', () => {
  expect(details.flatMap((it) => it.tool_changes)).toMatchObject([
    { tool: 'simulate-research-query', change: 'withheld' },
  ]);
});

test('a file that holds a token is not written back without it, but its other lines can be edited', async () => {
  const workspace_dir = scratchDir();
  const path = join(workspace_dir, '.env');
  writeFileSync(path, `TOKEN=${gateway.token}\nPORT=1\n`);
  const threadId = await gateway.newThread('held', { workspace_dir });
  const run = await holdRun(gateway, { threadId });

  const content = (await say(run, 'read_text_file', { path }, 'files')).replace('PORT=1', 'PORT=2');
  expect(await say(run, 'write_file', { path, content }, 'files')).toContain('stands for a secret');
  await say(run, 'edit_file', { path, edits: [{ oldText: 'PORT=1', newText: 'PORT=3' }] }, 'files');
  expect(readFileSync(path, 'utf8')).toBe(`TOKEN=${gateway.token}\nPORT=3\n`);
  await run.finish();
});

describe.each(['legacy', 'modern'])('a %s client', (era) => {
  test('uses server-everything', async () => {
    const client = await connect(await holdRun(gateway), 'everything', era, {
      sampling: {},
      elicitation: {},
    });
    const content = { type: 'text', text: 'A pear.' };
    client.setRequestHandler('sampling/createMessage', () => ({
      role: 'assistant',
      model: 'none',
      content,
    }));
    client.setRequestHandler('elicitation/create', () => ({
      action: 'accept',
      content: { name: 'Quince' },
    }));
    const call = async (name, args = {}, options?) =>
      JSON.stringify(await client.callTool({ name, arguments: args }, options));

    await client.listTools();
    expect(await call('get-sum', { a: 2, b: 3 })).toContain('is 5');
    expect(await call('get-tiny-image')).toContain('image/png');
    expect(await call('get-structured-content', { location: 'Chicago' })).toContain(
      'structuredContent',
    );
    expect(await call('trigger-sampling-request', { prompt: 'A fruit?' })).toContain('A pear.');
    expect(await call('trigger-elicitation-request')).toContain('Quince');
    expect(await call('get-roots-list')).toContain(gateway.home.workspaces);

    const steps = [];
    const onprogress = ({ progress }) => steps.push(progress);
    await call('trigger-long-running-operation', { duration: 0.2, steps: 2 }, { onprogress });
    expect(steps).toEqual([1, 2]);

    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].text).toMatch(/\w/);
    const prompt = await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Brno' } });
    expect(prompt.messages[0].content.text).toContain('Brno');
    const ref = { type: 'ref/prompt', name: 'completable-prompt' };
    const { completion } = await client.complete({
      ref,
      argument: { name: 'department', value: 'E' },
    });
    expect(completion.values).toEqual(['Engineering']);
  });
});

test.each(['files', 'rooted'])(
  "server-filesystem (%s) keeps to each thread's workspace",
  async (name) => {
    const [mine, theirs] = [scratchDir(), scratchDir()];
    const runIn = async (workspace_dir) =>
      holdRun(gateway, { threadId: await gateway.newThread('held', { workspace_dir }) });
    const path = join(mine, 'note.txt');

    expect(await say(await runIn(mine), 'write_file', { path, content: 'plum' }, name)).toContain(
      'Success',
    );
    expect(readFileSync(path, 'utf8')).toBe('plum');
    expect(await say(await runIn(theirs), 'read_text_file', { path }, name)).toContain(
      'Access denied',
    );
  },
);
