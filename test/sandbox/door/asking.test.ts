import { expect, test } from 'vitest';
import { startChat } from '../../channels/support/rig.ts';
import { startCli } from '../../cli/harness.ts';
import { wokenRun } from '../../support/held-run.ts';
import { fakeInternet, startSite, startWithDoors } from './support.ts';

test('a question about a host reads as one in a chat', async () => {
  fakeInternet(await startSite());
  const rig = await startChat('telegram', { launch: startWithDoors, agent_id: 'held' });
  const chat = rig.service.say(rig.ann, 'go');
  const { threadId } = await rig.held(chat);
  const door = await rig.gateway.openDoor({ threadId, unknown_hosts: 'ask' });
  const tunnel = door.connect('example.com:443');

  const [{ text, buttons }] = await rig.withButtons(1);
  expect(text).toMatch(/held asks to connect to example\.com\n\n.*whatever it can read/);
  expect(JSON.stringify(buttons)).toMatch(/Allow for this run.*Allow for this thread.*Deny/);
  const [{ approval_id }] = (await rig.gateway.client.approvals.list()).approvals;
  await rig.gateway.client.approvals.answer(approval_id, 'allow');
  expect((await tunnel).status).toBe(200);
  expect(await rig.told(chat, 'Allowed for this run')).toContain(': connect to example.com');
});

test('and in a terminal', async () => {
  fakeInternet(await startSite());
  const gateway = await startWithDoors();
  const threadId = await gateway.newThread('held');
  const cli = startCli(gateway.env, ['thread', 'send', threadId, 'go'], { terminal: true });
  await wokenRun(gateway, threadId, 0);
  const door = await gateway.openDoor({ threadId, unknown_hosts: 'ask' });
  const tunnel = door.connect('example.com:443');

  await cli.shows('asks to connect to example.com');
  await cli.shows('allow it for this run');
  cli.child.stdin.write('y\n');
  expect((await tunnel).status).toBe(200);
});
