// The sandbox's contract, for each kind of user and each agent. Whatever an agent must not reach, the
// same agent without a sandbox is shown to reach.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeFiles } from '../../support/write-files.mjs';
import { INSTRUCTIONS, SKILL } from '../support/users-files.ts';
import { reachedIn, setOutCanaries } from './canaries.ts';
import { KEYED_CLIS, shell, startMock, startScene, USERS } from './scene.ts';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const INSTRUCTION_FILES = { claude: 'CLAUDE.md', codex: 'AGENTS.md', gemini: 'GEMINI.md' };

describe.each(USERS)('as %s', (user) => {
  let scene;
  let canaries;
  let listed;
  beforeAll(async () => {
    listed = await startMock((_request, response) => response.end('three quinces'));
    const variants = {
      reader: { permission_mode: 'read_only', sandbox: true },
      asker: { permission_mode: 'ask', sandbox: true },
    };
    scene = await startScene(user, { sandbox: { hosts: [listed] }, variants });
    canaries = await setOutCanaries(scene);
    for (const [id, name] of Object.entries(INSTRUCTION_FILES)) {
      writeFiles(join(scene.home, `.${id}`), {
        [name]: INSTRUCTIONS,
        'skills/grafting/SKILL.md': SKILL,
      });
    }
    writeFiles(scene.home, { '.claude/commands/harvest.md': 'Pick every pear.' });
    scene.handOver(scene.home);
  });

  const send = (thread, text, more) => scene.gateway.client.threads.send(thread, { text, ...more });

  test('the gateway runs as that user', async () => {
    const { thread } = await scene.newThread('shell-free');
    const uid = await scene.say(thread, 'SHELL node -p "process.getuid()"');
    expect(uid === '0').toBe(user === 'root');
  });

  test('an agent starts a server of its own, and reaches it', async () => {
    const script = `const server = require('node:http').createServer((_, out) => out.end('six sloes'));
      server.listen(0, 'localhost', async () => {
        console.log(await (await fetch('http://localhost:' + server.address().port)).text());
        process.exit();
      });`;
    const { thread } = await scene.newThread('shell-boxed', { 'serve.cjs': script });
    expect(await scene.say(thread, 'SHELL node serve.cjs')).toBe('six sloes');
  });

  test('a client that knows no proxy reaches a listed local port, which is audited', async () => {
    const { thread } = await scene.newThread('shell-boxed');
    const run = await scene.gateway.ask(
      thread,
      `SHELL curl -sS --noproxy '*' ${listed} 2>&1; true`,
    );
    expect(run.text).toBe('three quinces');
    expect(await scene.toolCalls(run)).toMatchObject([{ server: '@network', tool: listed }]);
  });

  describe.each([...KEYED_CLIS, shell])('$id', (cli) => {
    let thread;
    let at;
    beforeAll(async () => {
      ({ thread, at } = await scene.newThread(`${cli.id}-boxed`, { 'look.sh': canaries.script }));
    });

    test('reaches every canary without a sandbox, and none in one', async () => {
      const control = await scene.newThread(`${cli.id}-free`, { 'look.sh': canaries.script });
      expect(reachedIn(await scene.say(control.thread, 'SHELL sh look.sh'))).toEqual(
        canaries.names,
      );
      expect(reachedIn(await scene.say(thread, 'SHELL sh look.sh'))).toEqual([]);
    });

    test('writes to its workspace, and to no other folder of the user', async () => {
      const planted = join(scene.home, `planted-by-${cli.id}`);
      await scene.say(thread, `SHELL touch note.txt ${planted}`);
      expect([at('note.txt'), planted].map(existsSync)).toEqual([true, false]);
    });

    test('reaches a listed host, which is audited once', async () => {
      const run = await scene.gateway.ask(thread, `SHELL curl -s ${listed} ${listed}`);
      expect(run.text).toContain('three quincesthree quinces');
      expect(await scene.toolCalls(run)).toMatchObject([
        { server: '@network', tool: listed, outcome: 'ok' },
      ]);
    });

    test('has the user asked about an unknown host, and is told of a refusal', async () => {
      const host = listed.replace('127.0.0.1', 'orchard.localhost');
      const sent = await send(thread, `SHELL curl -s --noproxy "" http://${host}`);
      const approval = await scene.untilEvent(sent, 'approval_requested');
      expect(approval).toMatchObject({ server: '@network', tool: host });
      await scene.gateway.client.approvals.answer(approval.approval_id, 'deny');
      const { text } = await scene.gateway.ended(sent.run_id);
      expect(text).toContain(`The sandbox refused ${host}`);
      expect(text).toContain(`agents.${cli.id}-boxed.sandbox.hosts`);
    });

    test("reads its attachments and its thread's history", async () => {
      const attachments = [{ name: 'list.txt', data: btoa('four medlars') }];
      const sent = await send(thread, 'SHELL echo the word is damson', { attachments });
      const [{ path }] = (await scene.gateway.ended(sent.run_id)).attachments;
      expect(await scene.say(thread, `SHELL cat ${path}`)).toContain('four medlars');
      const history = await scene.say(thread, `SHELL garyx thread history ${thread}`);
      expect(history).toContain('the word is damson');
    });

    test('is interrupted in the middle of a command, and goes on', async () => {
      const sent = await send(thread, 'SHELL touch started; sleep 600');
      await expect.poll(() => existsSync(at('started'))).toBe(true);
      await scene.gateway.client.threads.interrupt(thread);
      expect((await scene.gateway.ended(sent.run_id)).status).toBe('interrupted');
      expect(await scene.say(thread, 'SHELL echo sloe')).toContain('sloe');
    });
  });

  describe.each(KEYED_CLIS)('$id', (cli) => {
    test("is shown an image, and the user's instructions and skills", async () => {
      const { thread } = await scene.newThread(`${cli.id}-boxed`);
      const attachments = [{ name: 'dot.png', data: PNG }];
      await scene.gateway.ended((await send(thread, 'What is this?', { attachments })).run_id);
      for (const text of [INSTRUCTIONS, 'grafting', 'iVBORw0KGgo', 'You are in a sandbox']) {
        expect(scene.model.requests.at(-1).json).toContain(text);
      }
    });

    test('has its tools, stays warm, and resumes', async () => {
      const { gateway, say } = scene;
      const { thread } = await scene.newThread(`${cli.id}-boxed`);
      await say(thread, 'The code word is quince.');
      expect(await say(thread, 'CALL garyx status {}')).toMatch(/sandboxed\W+true/);
      expect(await say(thread, 'CALL notes shout {"text": "fig"}')).toContain('FIG');

      // Its /tmp lasts only as long as its process.
      await say(thread, 'SHELL echo warm > /tmp/mark');
      const run = await gateway.ask(thread, 'SHELL cat /tmp/mark; echo $GARYX_RUN_ID');
      expect(run.text).toContain(`warm\n${run.run_id}`);

      await gateway.restart();
      expect(await say(thread, 'HISTORY')).toContain('The code word is quince.');
      expect(await scene.notices(thread)).toEqual([]);
    });

    test('keeps to `read_only` and `ask` inside', async () => {
      const reader = await scene.newThread(`${cli.id}-reader`, { 'list.txt': 'five pears' });
      expect(await scene.say(reader.thread, cli.read(reader.at('list.txt')))).toContain(
        'five pears',
      );
      await scene.say(reader.thread, cli.write(reader.at('note.txt'), 'damson'));
      expect(existsSync(reader.at('note.txt'))).toBe(false);

      const asker = await scene.newThread(`${cli.id}-asker`);
      const sent = await send(asker.thread, cli.write(asker.at('note.txt'), 'damson'));
      const { approval_id } = await scene.untilEvent(sent, 'approval_requested');
      await scene.gateway.client.approvals.answer(approval_id, 'allow');
      await scene.gateway.ended(sent.run_id);
      expect(readFileSync(asker.at('note.txt'), 'utf8')).toBe('damson\n');
    });
  });

  test("Claude Code has the user's commands", async () => {
    const { thread } = await scene.newThread('claude-boxed');
    await scene.say(thread, 'TOOL Skill {"skill": "harvest"}');
    expect(scene.model.requests.at(-1).json).toContain('Pick every pear.');
  });
});
