// What a reply must look like on every platform, and the commands that choose how it is made.

import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { scratchDir } from '../support/scratch.ts';
import { SMALL_AGENT } from '../support/storage.ts';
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

  /** With an ACP agent that has two models, two efforts and two commands. */
  async function startWithSmallAgent(settings = {}) {
    const rig = await start({}, settings);
    const small = {
      ...{ provider_type: 'acp', command: 'node', args: [SMALL_AGENT, '--load', '--warm'] },
      ...{ permission_mode: 'full', stall_seconds: 1e6, timeout_seconds: 1e6 },
    };
    const config = rig.configOf({ agent_id: 'small' }, { agents: { small } });
    await rig.gateway.writeConfig(config);
    // It never lists the gateway's tools, which each chat is told once.
    const ask = async (user, text) => {
      const said = (chat) => rig.service.texts(chat).filter((one) => !one.startsWith('Note:'));
      const chat = rig.service.say(user, text);
      const count = said(chat).length;
      return rig.until(() => said(chat)[count]);
    };
    return { ...rig, ask };
  }

  test('/model and /effort list the choices, and change them within one session', async () => {
    const { ann, ask } = await startWithSmallAgent();
    expect(await ask(ann, '/model')).toMatch(/changes it:\nsmall\nlarge$/);
    expect(await ask(ann, 'settings')).toBe('small, low, turn 1');
    await ask(ann, '/model Large');
    expect(await ask(ann, '/effort max')).toContain('The levels are: low, high.');
    await ask(ann, '/effort high');
    expect(await ask(ann, 'settings')).toBe('large, high, turn 2');
    await ask(ann, '/model default');
    await ask(ann, '/effort default');
    expect(await ask(ann, 'settings')).toBe('small, low, turn 3');
  });

  test('a member who is bound to some agents cannot choose a dearer model', async () => {
    const { bob, ask } = await startWithSmallAgent({ approvers: 'owners' });
    expect(await ask(bob, '/model large')).toContain('Only an owner can change the model');
    expect(await ask(bob, 'settings')).toBe('small, low, turn 1');
  });

  test("a CLI's own command shows in /help and runs, and any other is text", async () => {
    const { ann, ask } = await startWithSmallAgent();
    expect(await ask(ann, '/help')).toMatch(/Of small:\n\/ship - Do ship$/);
    expect(await ask(ann, '/ship to Oslo')).toBe('Ran /ship to Oslo');
    expect(await ask(ann, '/sink')).toBe('Only text.');
    expect(await ask(ann, '/compact')).toBe('Ran /compact');
  });

  test('a command with text that it has no use for is refused, and says how to send it', async () => {
    const { ann, ask } = await start();
    const text = '/status page returns 500, please fix it';
    for (const stray of [text, '/stop the server', '/model names are wrong']) {
      expect(await ask(ann, stray)).toMatch(/^Nothing was done.*put any word before the slash/s);
    }
    expect(await ask(ann, `The ${text}`)).toBe(`The ${text}`);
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
