// The provider contract, part 6: a person answers for the CLI's own tools and for `ask` tools alike.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { CLIS } from '../support/clis.ts';
import { NOTES, startRig } from '../support/rig.ts';

/** The names that "allow for the thread" goes by. */
const OWN_TOOLS = {
  claude: { shell: 'Bash', edit: 'Write' },
  codex: { shell: 'shell', edit: 'apply_patch' },
  gemini: { shell: 'run_shell_command', edit: 'write_file' },
};

let rig;
beforeAll(async () => {
  rig = await startRig({ mcpServers: { notes: { ...NOTES, tools: { wait: 'ask' } } } });
});

describe.each(CLIS)('$id', (cli) => {
  let thread;
  let workspace;
  beforeAll(async () => {
    workspace = scratchDir();
    thread = await rig.gateway.newThread(cli.id, { workspace_dir: workspace });
  });

  const outcomesOf = async ({ run_id }) =>
    (await rig.gateway.events(thread, 'tool_ended'))
      .filter((event) => event.run_id === run_id)
      .map(({ outcome }) => outcome);

  test("heeds the user's own allow rules", async () => {
    await rig.say(thread, 'SHELL touch touched');
    expect(existsSync(join(workspace, 'touched'))).toBe(true);
  });

  // Each of these leaves something at `path`. As they share a thread, each also shows that
  // allowing one tool for the thread allows no other.
  describe.each([
    {
      kind: 'a command',
      subject: { server: null, tool: OWN_TOOLS[cli.id].shell },
      make: (path) => cli.change(`mkdir ${path} # ${'of damsons '.repeat(60)}and a quince`),
    },
    {
      kind: 'an edit',
      subject: { server: null, tool: OWN_TOOLS[cli.id].edit },
      make: (path) => cli.write(path, 'a quince'),
    },
    {
      kind: 'an `ask` tool',
      subject: { server: 'notes', tool: 'wait' },
      make: (log) => `CALL notes wait ${JSON.stringify({ seconds: 0, log, note: 'a quince' })}`,
    },
  ])('$kind', ({ subject, make }) => {
    const newPath = () => join(workspace, crypto.randomUUID());

    async function ask() {
      const path = newPath();
      const run = await rig.gateway.client.threads.send(thread, { text: make(path) });
      const approval = await rig.untilEvent(run, 'approval_requested');
      const answer = (decision) =>
        rig.gateway.client.approvals.answer(approval.approval_id, decision);
      return { path, run, approval, answer, ended: () => rig.gateway.ended(run.run_id) };
    }

    test('is shown whole, waits, and runs once allowed', async () => {
      const { path, run, approval, answer, ended } = await ask();
      expect(approval).toMatchObject({ ...subject, agent_id: cli.id, run_id: run.run_id });
      expect(JSON.stringify(approval.arguments)).toContain(path);
      expect(JSON.stringify(approval.arguments)).toContain('a quince');
      expect(existsSync(path)).toBe(false);

      await answer('allow');
      expect((await ended()).status).toBe('completed');
      expect(existsSync(path)).toBe(true);
      expect(await rig.gateway.events(thread, 'tool_ended')).toContainEqual(
        expect.objectContaining({ call_id: approval.call_id, outcome: 'ok' }),
      );
    });

    test('is asked about again, and not done when denied', async () => {
      const { path, run, answer, ended } = await ask();
      await answer('deny');
      expect((await ended()).status).toBe('completed');
      expect(existsSync(path)).toBe(false);
      expect(await outcomesOf(run)).toEqual(['denied']);
    });

    test('is withdrawn by an interrupt, which leaves the CLI warm', async () => {
      const { path, run, answer, ended } = await ask();
      const { pid } = rig.processOf(thread);
      await rig.gateway.client.threads.interrupt(thread);
      expect((await ended()).status).toBe('interrupted');
      await expect(answer('allow')).rejects.toThrow('it was cancelled');
      expect(await outcomesOf(run)).toEqual(['cancelled']);

      expect(await rig.say(thread, 'still there?')).toBe('ECHO still there?');
      expect(rig.processOf(thread).pid).toBe(pid);
      expect(existsSync(path)).toBe(false);
    });

    test('needs no more asking once allowed for the thread', async () => {
      const { path, answer, ended } = await ask();
      await answer('allow_for_thread');
      await ended();

      const next = newPath();
      await rig.say(thread, make(next));
      expect([path, next].map((made) => existsSync(made))).toEqual([true, true]);
    });
  });
});
