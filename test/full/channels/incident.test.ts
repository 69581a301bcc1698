import { expect, test } from 'vitest';
import { PNG } from '../../channels/support/rig.ts';
import { startDesk } from '../../support/desk.ts';
import { scratchDir } from '../../support/scratch.ts';
import { startChatWithClaude } from './support.ts';

test('a team goes through an incident with Claude Code in one Slack thread', async () => {
  const desk = await startDesk();
  desk.answer = 'Rolled back to 41.';
  const workspace_dir = scratchDir();
  const servers = { deploys: { url: desk.url, tools: { publish: 'ask' } } };
  const rig = await startChatWithClaude('slack', { approvers: 'owners', workspace_dir }, servers);
  const { service, gateway, model, ann, bob, eve, told, until, withButtons } = rig;

  // A pager's alert is discussed, also by somebody who may not use the bot.
  const pager = { group: true, bot_id: 'B0PAGER', bot_profile: { name: 'Pager' } };
  const chat = service.say(undefined, 'Checkout gives 500 for 41% of requests', pager);
  const [alert] = service.said;
  service.goOn(eve, 'It began with the deploy of release 42', alert);
  service.goOn(ann, 'The database looks fine', alert);
  service.goOn(bob, 'Look into this', alert, { mention: true });
  await told(chat, 'ECHO Look into this');
  const read = model.requestWith('Look into this').userTexts.at(-1);
  expect(read).toMatch(new RegExp(`written by [^\\n]*${bob}`));
  expect(
    [...read.matchAll(/<quoted [^>]*author="[^"]*\((\w+)\)"[^>]*>(.*?)</g)].map((match) =>
      match.slice(1),
    ),
  ).toEqual([
    ['B0PAGER', 'Checkout gives 500 for 41% of requests'],
    [eve, 'It began with the deploy of release 42'],
    [ann, 'The database looks fine'],
  ]);

  // Bob asks for the rollback, and can allow it neither by button nor by command.
  service.goOn(bob, 'CALL deploys publish {"release": 41}', alert, { mention: true });
  const [inThread, toOwner] = await withButtons(2);
  expect([inThread.chat, toOwner.chat]).toEqual([chat, `D${ann}`]);
  service.press(bob, inThread, 'Allow once');
  service.goOn(bob, '/approve', alert);
  const refusals = () => service.texts(chat).filter((text) => text.includes('owner or approver'));
  await until(() => refusals().length === 2);
  expect(desk.calls).toEqual([]);

  service.press(ann, toOwner, 'Allow once');
  await told(chat, 'RESULT Rolled back to 41.');
  await told(chat, `Allowed once by ${ann}`);
  expect(desk.calls).toEqual([['publish', { release: 41 }]]);
  expect((await gateway.client.toolCalls.list({ server: 'deploys' })).tool_calls).toMatchObject([
    { sender: bob, answered_by: { channel: 'slack', sender: ann } },
  ]);

  // The agent makes a chart with its own shell, and its reply names it.
  const bytes = PNG.toString('hex').replace(/../g, '\\x$&');
  service.goOn(
    ann,
    `SHELL printf '${bytes}' > errors.png; echo "![Errors fell](errors.png)"`,
    alert,
    {
      mention: true,
    },
  );
  service.press(ann, (await withButtons(1))[0], 'Allow once');
  expect(await until(() => service.shown(chat).find(({ file }) => file))).toMatchObject({
    text: 'Errors fell',
    isPicture: true,
    file: { name: 'errors.png', content: PNG },
  });
  expect((await gateway.client.threads.list()).threads).toHaveLength(1);
});
