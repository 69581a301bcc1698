// The part of the channel contract that takes a CLI which can ask and be steered.
import { describe, expect, test } from 'vitest';
import { SERVICES } from '../../channels/support/rig.ts';
import { startChatWithClaude } from './support.ts';

const IN_GROUP = { group: true, mention: true };

const ask = (question, labels) => ({
  header: 'Set-up',
  question,
  multiSelect: false,
  options: labels.map((label) => ({ label, description: `Use ${label}` })),
});
const questions = [
  ask('Which database?', ['Postgres', 'SQLite']),
  ask('Where?', ['EU', 'US']),
  ask('When?', ['Now', 'Later']),
];
const DIALOGUE = `TOOL AskUserQuestion ${JSON.stringify({ questions })}`;

describe.each(Object.keys(SERVICES))('%s', (platform) => {
  test('a member answers with a button or in words, and silence is told to the agent', async () => {
    const rig = await startChatWithClaude(platform, { approvers: 'owners' });
    const { service, gateway, bob, eve, told, until, clock } = rig;
    const asked = (words) =>
      until(() => service.shown().find(({ text, buttons }) => buttons[0] && text.includes(words)));
    const chat = service.say(bob, DIALOGUE, IN_GROUP);
    const first = await asked('Which database?');
    service.press(eve, first, 'Postgres');
    service.press(bob, first, 'SQLite');
    service.reply(bob, 'In Oslo, please', await asked('Where?'), { mention: true });
    await asked('When?');
    for (const words of ['Ann, what do you think?', '2']) service.goOn(bob, words, service.said[0]);
    expect(await told(chat, 'RESULT')).toMatch(/SQLite.*In Oslo, please.*Later/s);
    expect((await gateway.client.runs.list()).runs).toHaveLength(1);

    const direct = service.say(bob, DIALOGUE);
    await until(() => service.shown(direct).some(({ buttons }) => buttons.length > 0));
    clock.advance(86_400_000);
    await told(direct, 'Not answered in time');
    expect(await told(direct, 'RESULT')).toContain('Nobody answered the question in time');
    expect(new Set(service.posted.map((message) => message.chat))).toEqual(new Set([chat, direct]));
  });

  test("with when_busy set to steer, a message joins its sender's run, and another's waits", async () => {
    const rig = await startChatWithClaude(platform, { when_busy: 'steer' });
    const { service, gateway, model, ann, bob, told, until, threadOf } = rig;
    const chat = service.say(ann, 'SHELL mkdir live', IN_GROUP);
    const [root] = service.said;
    const [request] = await rig.withButtons(1);
    const write = async (user, words) => {
      service.goOn(user, words, root, { mention: true });
      const { id } = service.said.at(-1);
      return until(() => service.reactions[id]);
    };
    const [joined, queued] = [await write(ann, 'Use staging'), await write(bob, 'Me too')];
    expect(joined).not.toBe(queued);

    service.press(ann, request, 'Allow once');
    await told(chat, 'ECHO Me too');
    const [first, ...later] = await gateway.runs(await threadOf(chat));
    expect(later).toMatchObject([{ joined_run_id: first.run_id }, { joined_run_id: null }]);
    const withResult = model.requests.find(({ json }) => json.includes('tool_result'));
    expect(withResult.json).toContain('Use staging');
  });
});
