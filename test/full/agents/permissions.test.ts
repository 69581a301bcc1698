// The provider contract, part 5: what the modes that ask nobody let a CLI's own tools do.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { CLIS } from '../support/clis.ts';
import { startRig } from '../support/rig.ts';

let rig;
beforeAll(async () => {
  const variants = { reader: { permission_mode: 'read_only' }, full: { permission_mode: 'full' } };
  rig = await startRig({ variants });
});

async function newThread(agentId) {
  const workspace_dir = scratchDir();
  const thread = await rig.gateway.newThread(agentId, { workspace_dir });
  return { thread, at: (name) => join(workspace_dir, name) };
}

describe.each(CLIS)('$id', (cli) => {
  test("read_only: writes nothing, whatever the user's rules allow", async () => {
    const { thread, at } = await newThread(`${cli.id}-reader`);
    await rig.say(thread, 'SHELL touch touched');
    await rig.say(thread, cli.change('touch touched'));
    await rig.say(thread, cli.write(at('note.txt'), 'damson'));
    expect(['touched', 'note.txt'].filter((name) => existsSync(at(name)))).toEqual([]);

    writeFileSync(at('list.txt'), 'three quinces');
    expect(await rig.say(thread, cli.read(at('list.txt')))).toContain('three quinces');
    expect(await rig.say(thread, 'CALL notes shout {"text": "yes"}')).toContain('YES');
  });

  test('full: asks for nothing, and shows what ran', async () => {
    const { thread, at } = await newThread(`${cli.id}-full`);
    const outside = join(rig.home, `made-by-${cli.id}`);
    await rig.say(thread, `SHELL mkdir ${outside} && echo done`);
    await rig.say(thread, cli.write(at('note.txt'), 'damson'));

    expect(existsSync(outside)).toBe(true);
    expect(readFileSync(at('note.txt'), 'utf8')).toBe('damson\n');
    expect(await rig.notices(thread)).toEqual([]);
    expect(rig.processOf(thread).env).not.toContain('IS_SANDBOX');
    const [started] = await rig.gateway.events(thread, 'tool_started');
    expect(started).toMatchObject({
      server: null,
      arguments: { command: expect.stringContaining(`mkdir ${outside}`) },
    });
    const [ended] = await rig.gateway.events(thread, 'tool_ended');
    expect(ended).toMatchObject({
      call_id: started.call_id,
      outcome: 'ok',
      result: expect.stringContaining('done'),
    });
  });
});

test('read_only: Claude Code loads a skill, but runs no command in it', async () => {
  const { thread, at } = await newThread('claude-reader');
  const skill = (text) => `---\ndescription: Gardening.\n---\n${text}\n`;
  writeFiles(at('.claude/skills'), {
    'prune/SKILL.md': skill('Cut above a bud.'),
    'dig/SKILL.md': skill('!`touch touched`'),
  });
  await rig.say(thread, 'TOOL Skill {"skill": "prune"}');
  expect(rig.model.requests.at(-1).json).toContain('Cut above a bud.');
  expect(await rig.say(thread, 'TOOL Skill {"skill": "dig"}')).toContain('denied');
  expect(existsSync(at('touched'))).toBe(false);
});
