import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { sendUntilFirstWords } from '../support/first-words.ts';
import { startTestGateway } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/status-agent.mjs', import.meta.url));

const program = (command, ...args) => ({ provider_type: 'command', command, args });

let gateway;
beforeAll(async () => {
  const agents = {
    example: program('node', EXAMPLE),
    cat: program('cat'),
    // Runs its prompt, with the path of its MCP config as $1.
    sh: program('sh', '-s', '{mcp_config}'),
    missing: program('no-such-program'),
    inert: program(fileURLToPath(import.meta.url)),
  };
  gateway = await startTestGateway({ config: { agents } });
});

const ask = async (agent, text) => gateway.ask(await gateway.newThread(agent), text);

test('the example calls a tool and finds its attachments', async () => {
  const message = { text: 'hello', attachments: [{ name: 'a.txt', data: btoa('pear') }] };
  const { run_id } = await gateway.client.threads.send(await gateway.newThread('example'), message);
  expect((await gateway.ended(run_id)).text).toBe(
    `You said: hello\nThis is run ${run_id}.\nYou attached a.txt (4 bytes).`,
  );
});

test('a long prompt comes back whole, with no character split', async () => {
  const text = '🍐ü\u2028x'.repeat(50_000);
  expect((await ask('cat', text)).text).toBe(text);
});

test('a program may leave its prompt unread', async () => {
  expect(await ask('sh', `echo done; exit\n${'#'.repeat(500_000)}`)).toMatchObject({
    status: 'completed',
    text: 'done',
  });
});

test('the MCP config is private, in the documented form, and gone after the run', async () => {
  const run = await ask('sh', 'echo "$1"; echo "$GARYX_MCP_CONFIG"; ls -l "$1"; cat "$1"');
  const [argument, variable, listing, ...json] = run.text.split('\n');
  expect(argument).toBe(variable);
  expect(listing).toMatch(/^-rw-------/);
  expect(existsSync(variable)).toBe(false);
  expect(JSON.parse(json.join('')).mcpServers).toEqual({
    garyx: {
      type: 'http',
      url: `${gateway.url}/mcp/${run.thread_id}/${run.run_id}`,
      headers: {
        Authorization: expect.stringMatching(/^Bearer /),
        'X-Run-Id': run.run_id,
        'X-Thread-Id': run.thread_id,
        'X-Session-Key': run.thread_id,
      },
    },
  });
});

test('output streams, and an interrupt ends the program and its children', async () => {
  const thread = await gateway.newThread('sh');
  const run = await sendUntilFirstWords(gateway, thread, 'sleep 600 & echo $!; wait');
  await gateway.client.threads.interrupt(thread);
  const { status, text } = await gateway.ended(run.run_id);
  expect(status).toBe('interrupted');
  expect(text).toMatch(/^\d+/);
  await expect.poll(() => isAlive(Number.parseInt(text, 10))).toBe(false);
});

test('a failure keeps the output, and shows the end of stderr', async () => {
  expect(await ask('sh', 'echo half; echo "no luck" >&2; exit 3')).toMatchObject({
    text: 'half',
    error: { code: 'agent_error', message: '`sh` exited with code 3:\nno luck' },
  });
});

test.each([
  ['sh', 'kill -9 $$', 'crashed', 'killed by SIGKILL'],
  ['sh', 'cat /dev/zero | head -c 5000000', 'agent_error', 'limit of 4 MiB'],
  ['missing', 'hello', 'not_installed', 'agents.missing.command'],
  ['inert', 'hello', 'not_installed', 'not executable'],
])('%s, told "%s", fails as %s', async (agent, text, code, message) => {
  expect((await ask(agent, text)).error).toEqual({
    code,
    message: expect.stringContaining(message),
  });
});
