// What a reply must look like on every platform, and the commands that choose how it is made.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { scratchDir } from '../support/scratch.ts';
import { PNG, startChat } from './support/rig.ts';

export function repliesContract(platform) {
  /** The agent repeats each message, in a folder with these files. */
  async function start(files = {}, settings = {}) {
    const workspace_dir = scratchDir();
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(join(workspace_dir, name), content);
    }
    const rig = await startChat(platform, { workspace_dir, ...settings });
    const replies = (chat) => rig.service.texts(chat);
    const texts = async (chat, count) => {
      await rig.until(() => replies(chat).length >= count);
      await rig.drained();
      // A slow start brings a preview, which is taken away last.
      await rig.until(() => rig.service.shown(chat).length === replies(chat).length);
      return replies(chat);
    };
    const ask = async (user, text) => {
      const chat = rig.service.say(user, text);
      const count = replies(chat).length;
      return (await texts(chat, count + 1))[count];
    };
    return { ...rig, workspace_dir, texts, ask };
  }

  test("a reply's files follow its text, as a picture and a document with their captions", async () => {
    const { service, ann, texts } = await start({ 'chart.png': PNG, 'rows.csv': 'a,b\n' });
    const reply =
      'Errors fell.\n\n![Errors for @everyone](chart.png)\n\nSee ![the rows](rows.csv).';
    const chat = service.say(ann, reply);
    await texts(chat, 3);
    expect(service.shown(chat)).toMatchObject([
      { text: 'Errors fell.\n\nSee the rows.' },
      { text: 'Errors for @everyone', isPicture: true, file: { name: 'chart.png', content: PNG } },
      { text: 'the rows', isPicture: false, file: { content: Buffer.from('a,b\n') } },
    ]);
    expect(service.shown(chat).flatMap(({ pings }) => pings)).toEqual([]);
  });

  test('a reply that is only a picture is that picture, in the same group thread', async () => {
    const { service, ann, texts } = await start({ 'chart.png': PNG });
    const chat = service.say(ann, '![](chart.png)', { group: true, mention: true });
    await texts(chat, 1);
    expect(service.shown()).toMatchObject([{ chat, text: '', isPicture: true }]);
  });

  test('a reply says why a file is not attached, each time', async () => {
    const { service, ann, ask, workspace_dir } = await start();
    const outside = join(scratchDir(), 'key');
    writeFileSync(outside, 'canary');
    symlinkSync(outside, join(workspace_dir, 'key.png'));
    for (const _ of [1, 2]) {
      expect(await ask(ann, 'Here: ![key](key.png)')).toMatch(
        /^Here: \(`?key.png`? was not attached: it lies outside the workspace\.\)$/,
      );
    }
    expect(service.shown()).toHaveLength(2);
  });

  test('a picture that the platform refuses as one goes as a plain file', async () => {
    const { service, ann, texts } = await start({ 'tall.png': PNG });
    service.failNext('invalid');
    await texts(service.say(ann, '![](tall.png)'), 1);
    expect(service.shown()).toMatchObject([{ file: { content: PNG } }]);
    if (platform === 'telegram') expect(service.shown()[0].isPicture).toBe(false);
  });

  test('a chat hears how to get a file that its platform refuses', async () => {
    const { service, ann, ask } = await start({ 'dump.bin': 'x' });
    service.failNext('invalid');
    expect(await ask(ann, '![](dump.bin)')).toMatch(
      /^dump.bin could not be sent here\..*garyx thread download \w{8} \w{8}/,
    );
  });

  test('a line under a reply says what the run changed, which /diff shows and /undo takes back', async () => {
    const { service, ann, texts, ask, held, workspace_dir } = await start(
      { 'a.txt': 'old\n' },
      { agent_id: 'held' },
    );
    const chat = service.say(ann, 'go');
    const run = await held(chat);
    writeFileSync(join(workspace_dir, 'a.txt'), '*new* @everyone\n');
    writeFileSync(join(workspace_dir, '.envrc'), '');
    await run.finish('Done.');
    expect(await texts(chat, 2)).toEqual([
      'Done.',
      `Changed 2 files (+1 -1). Runs by itself later: .envrc. /diff ${shortId(run.runId)} shows it.`,
    ]);
    expect(await ask(ann, '/diff')).toContain('-old\n+*new* @everyone');
    expect(await ask(ann, '/undo')).toContain('removed .envrc\nrestored a.txt');
    expect(readFileSync(join(workspace_dir, 'a.txt'), 'utf8')).toBe('old\n');
    expect(service.shown().flatMap(({ pings }) => pings)).toEqual([]);
  });

  test("a member cannot see or undo the run of somebody else's thread", async () => {
    const { service, ann, bob, ask, held, workspace_dir } = await start({}, { agent_id: 'held' });
    const run = await held(service.say(ann, 'go'));
    writeFileSync(join(workspace_dir, 'a.txt'), 'new');
    await run.finish();
    for (const command of ['/diff', '/undo']) {
      expect(await ask(bob, `${command} ${shortId(run.runId)}`)).toContain('There is no run');
    }
  });

  test('NO_REPLY is never shown, however it is dressed, and the rest of the reply is', async () => {
    const { ann, ask } = await start();
    expect(await ask(ann, 'All green.\n\n**NO_REPLY**')).toBe('All green.');
    expect(await ask(ann, '`NO_REPLY`.')).toBe('The run ended without a reply.');
  });

  test('a long preview in Chinese goes on being updated', async () => {
    const { service, gateway, ann, until, configOf } = await start();
    const script = `printf 开始; until [ -e "$TMPDIR/more" ]; do sleep 0.02; done; printf ${'错误率'.repeat(500)}完; sleep 600`;
    const wordy = {
      provider_type: 'command',
      command: 'sh',
      args: ['-c', script],
      stall_seconds: 1e6,
      timeout_seconds: 1e6,
    };
    await gateway.writeConfig(configOf({ agent_id: 'wordy' }, { agents: { wordy } }));
    const chat = service.say(ann, 'go');
    await until(() => service.shown(chat).length > 0);
    writeFileSync(join(gateway.env.TMPDIR, 'more'), '');
    await until(() => service.violations.length > 0 || service.shown(chat)[0].text.endsWith('完'));
    expect(service.shown(chat)).toMatchObject([{ text: expect.stringMatching(/^⏳.*完$/s) }]);
  });
}
