// The real CLIs, started as a person starts them, with Garyx as one of their own servers.
import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runCli } from '../../cli/harness.ts';
import { unruly } from '../../mcp/support.ts';
import { scratchDir } from '../../support/scratch.ts';
import { claude, codex, gemini } from '../support/clis.ts';
import { NOTES, startRig } from '../support/rig.ts';

const SHOUT = 'CALL garyx notes_shout {"text": "by hand"}';

function start({ gateway, model }, cli, command, args, cwd = scratchDir()) {
  // A client finds the gateway by what was printed for it, and by nothing else.
  const { GARYX_HOME: _home, ...plain } = gateway.env;
  const env = { ...plain, ...cli.env(model.url), ...cli.login(model.url) };
  const running = promisify(execFile)(command, args, { env, cwd });
  running.child.stdin.end();
  return running;
}

const ADD = {
  claude: (rig, printed) =>
    start(rig, claude, 'sh', ['-c', printed.replace(/^claude/m, claude.command)]),
  codex: (rig, printed) => appendFileSync(join(rig.home, '.codex/config.toml'), printed),
};
const ONCE = {
  claude: ['--allowedTools=mcp__garyx', '--print', SHOUT],
  codex: [
    '--config',
    'mcp_servers.garyx.default_tools_approval_mode="approve"',
    '--config',
    'mcp_optional_startup_grace_ms=0',
    SHOUT,
  ],
};
const EXEC = { claude: [], codex: ['exec', '--skip-git-repo-check'] };

test.each([
  [claude, 'mcp:claude-code'],
  [codex, 'mcp:codex-mcp-client'],
])(
  '$0.id calls a brokered tool, waits for its approval, and is in the audit',
  async (cli, channel) => {
    const rig = await startRig({
      clis: [cli],
      mcpServers: { notes: { ...NOTES, tools: { shout: 'ask' } } },
    });
    const { client, env, home } = rig.gateway;
    const printed = await runCli(env, ['mcp', 'serve', '--agent', 'held', '--print', cli.id]);
    expect(printed.stdout).toContain(home.root);
    await ADD[cli.id](rig, printed.stdout);

    const workspace = scratchDir();
    const running = start(rig, cli, cli.command, [...EXEC[cli.id], ...ONCE[cli.id]], workspace);
    const waiting = async () => (await client.approvals.list()).approvals;
    await Promise.race([running, expect.poll(waiting).toHaveLength(1)]);
    const [{ approval_id, thread_id }] = await waiting();
    await client.approvals.answer(approval_id, 'allow');

    expect((await running).stdout).toContain('BY HAND');
    expect((await client.toolCalls.list()).tool_calls).toMatchObject([
      { channel, server: 'notes', tool: 'shout', outcome: 'ok', approval_id },
    ]);
    expect((await client.threads.get(thread_id)).workspace_dir).toBe(workspace);
  },
);

test.each([claude, codex])(
  'a thread of $id keeps its tools when it is opened in a terminal',
  async (cli) => {
    const rig = await startRig({ clis: [cli] });
    const thread_id = await rig.gateway.newThread(cli.id);
    await rig.say(thread_id, 'Hello.');
    const { command, args, cwd } = await rig.gateway.client.threads.terminal(thread_id);

    // Only the interactive Codex has a daemon.
    const resume = args.filter((arg) => arg !== '--no-daemon');
    const { stdout } = await start(
      rig,
      cli,
      command,
      [...EXEC[cli.id], ...resume, ...ONCE[cli.id]],
      cwd,
    );
    expect(stdout).toContain('BY HAND');
    const { tool_calls } = await rig.gateway.client.toolCalls.list({ thread_id });
    expect(tool_calls).toMatchObject([{ tool: 'shout', agent_id: cli.id }]);
  },
);

test('Gemini CLI is sent two tools in place of 600, and reaches one of those', async () => {
  const tools = Array.from({ length: 600 }, (_, n) => ({
    name: `tool_${n}`,
    inputSchema: { type: 'object' },
  }));
  const { gateway, model, say, toolCalls } = await startRig({
    clis: [gemini],
    mcpServers: { many: unruly({ tools }) },
  });
  const thread = await gateway.newThread('gemini');
  expect(await say(thread, 'CALL garyx-tools find_tools {"query": "tool 599"}')).toContain(
    'many_tool_599',
  );
  expect(model.requests[0].json).not.toContain('tool_599');

  const run = await gateway.ask(
    thread,
    'CALL garyx-tools call_tool {"name": "many_tool_599", "arguments": {"a": 1}}',
  );
  expect(await toolCalls(run)).toMatchObject([
    { server: 'many', tool: 'tool_599', arguments: { a: 1 }, outcome: 'ok' },
  ]);
  expect(await gateway.events(thread, 'tool_started')).toMatchObject([{ tool: 'tool_599' }]);
});
