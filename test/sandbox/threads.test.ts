// A thread keeps its sandbox, whatever is done with it.

import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { inWorktree, newRepository, runScript, shellAgent } from '../core/files/support.ts';
import { startTestGateway } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';
import { SMALL_AGENT } from '../support/storage.ts';
import { writeFile, writeScript } from './support.ts';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

describe.runIf(process.platform === 'linux')('on Linux', () => {
  let gateway;
  let threads;
  let peek;
  beforeAll(async () => {
    peek = `cat ${writeFile(join(scratchDir(), 'secret'))} || echo confined`;
    // For the gateway it names a session and ends. In a terminal it tries the canary.
    const init = JSON.stringify({ type: 'system', subtype: 'init', session_id: 'first' });
    const script = `if [ "$1" = --resume ]; then ${peek}; echo " $ANTHROPIC_API_KEY"; exit 7; fi; read _; echo '${init}'`;
    const command = writeScript(join(scratchDir(), 'cli'), script);
    const cli = {
      provider_type: 'claude_code',
      command,
      env: { ANTHROPIC_API_KEY: 'made-up-model-key' },
    };
    // It meets a usage limit at once, and its fallback has no sandbox of its own.
    const spent = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT] };
    const agents = {
      open: shellAgent(),
      boxed: shellAgent({ sandbox: true }),
      cli,
      heir: { provider_type: 'command', command: 'sh', args: ['-c', peek] },
      spent: { ...spent, fallback_agent: 'heir' },
      'boxed-spent': { ...spent, fallback_agent: 'heir', sandbox: { read: [PROJECT] } },
    };
    gateway = await startTestGateway({ config: { agents } });
    threads = gateway.client.threads;
  });
  const run = (thread, script) => runScript(gateway, thread, script);
  const say = (thread, text) => threads.send(thread.thread_id, { text });

  test('it is kept through /agent, /newthread and a new folder, until the user says otherwise', async () => {
    const thread = await threads.create({ agent_id: 'open', workspace_dir: scratchDir() });
    expect(await run(thread, peek)).toBe('canary');
    await say(thread, '/agent boxed');
    expect(await run(thread, peek)).toBe('confined');
    await expect(threads.update(thread.thread_id, { sandboxed: false })).rejects.toThrow(
      'always runs in a sandbox',
    );

    expect((await say(thread, '/agent open')).reply).toContain("in this thread's sandbox");
    expect(await run(thread, peek)).toBe('confined');
    expect(await run(await say(thread, '/newthread'), peek)).toBe('confined');
    await threads.update(thread.thread_id, { workspace_dir: scratchDir() });
    expect(await run(thread, peek)).toBe('confined');

    await runCli(gateway.env, ['thread', 'update', thread.thread_id, '--no-sandbox']);
    expect(await run(thread, peek)).toBe('canary');
  });

  test.each([
    ['spent', 'canary'],
    ['boxed-spent', 'confined'],
  ])('the fallback_agent of %s says %s', async (agentId, seen) => {
    const threadId = await gateway.newThread(agentId);
    await gateway.ask(threadId, 'limit');
    const heir = await gateway.ended((await gateway.runs(threadId))[1].run_id);
    expect([heir.agent_id, heir.text.trim()]).toEqual(['heir', seen]);
  });

  test('`thread open` is confined and has no key, as is the command that the API gives', async () => {
    const { thread_id } = await threads.create({ agent_id: 'cli' });
    await gateway.ask(thread_id, 'hello');
    expect((await runCli(gateway.env, ['thread', 'open', thread_id])).stdout).toBe(
      'canary made-up-model-key\n',
    );

    await threads.update(thread_id, { sandboxed: true });
    await gateway.ask(thread_id, 'hello');
    const { command, args, cwd } = await threads.terminal(thread_id);
    const { code, stdout } = await promisify(execFile)(command, args, {
      cwd,
      env: gateway.env,
    }).catch((error) => error);
    expect([code, stdout]).toEqual([7, expect.stringMatching(/^confined\n/)]);
    expect(stdout).not.toContain('made-up-model-key');
  });

  test('a folder that the sandbox refuses is not taken for one that an agent has changed', async () => {
    const refused = await threads.create({ agent_id: 'boxed', workspace_dir: '~' });
    await expect(run(refused, 'true')).rejects.toThrow('The sandbox cannot have the workspace');
    const other = await threads.create({ agent_id: 'open' });
    await run(other, 'true');
    expect(await gateway.events(other.thread_id, 'notice')).toEqual([]);
  });
});

test('where no sandbox can start, a sandboxed worktree is refused and leaves nothing', async () => {
  const config = { agents: { boxed: shellAgent({ sandbox: true }) } };
  const gateway = await startTestGateway({ config, env: { GARYX_TEST_BWRAP: 'no-such-program' } });
  const { root, git } = newRepository(gateway);
  await expect(inWorktree(gateway, 'boxed', root)).rejects.toThrow(/bubblewrap|Linux/);
  expect(git('branch', '--list', 'garyx/*')).toBe('');
  expect(readdirSync(gateway.home.workspaces)).toEqual([]);
});
