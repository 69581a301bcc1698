// Who may approve what, and where a member may work, on every platform.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { scratchDir } from '../support/scratch.ts';
import { callTool } from '../support/tools.ts';
import { startChat } from './support/rig.ts';

const IN_GROUP = { group: true, mention: true };

export function rolesContract(platform) {
  test("a member's request goes to the owner, whose reason the agent reads", async () => {
    const rig = await startChat(platform, { agent_id: 'held', approvers: 'owners' });
    const { service, gateway, ann, bob, held, until, told, withButtons } = rig;
    const chat = service.say(bob, 'Roll back', IN_GROUP);
    const run = await held(chat);
    const denied = callTool(run, 'search', { query: 'rollback' });
    const [there, direct] = await withButtons(2);
    expect(there.chat).toBe(chat);
    expect(direct.text).toContain(`held asks for ${bob}`);
    expect(direct.text).toContain('Roll back');
    await told(chat, 'Only an owner can answer this. The request has gone to them too.');

    service.press(bob, there, 'Allow once');
    await told(chat, 'Only an owner or approver can answer');
    const [{ approval_id }] = (await gateway.client.approvals.list()).approvals;
    const id = shortId(approval_id);
    await told(service.say(bob, `/approve ${id}`), 'There is no pending approval');

    expect(service.say(ann, `/deny ${id} Not during the sale.`)).toBe(direct.chat);
    expect((await denied).text).toContain('Their reason: Not during the sale.');
    await until(() => there.buttons.length + direct.buttons.length === 0);
    for (const { text } of [there, direct]) expect(text).toMatch(/^Denied by .*during the sale/s);

    const allowed = callTool(run, 'search', { query: 'again' });
    service.press(ann, (await withButtons(2))[1], 'Allow for this thread');
    await allowed;
    expect((await gateway.client.toolCalls.list({ order: 'newest' })).tool_calls[0]).toMatchObject({
      sender: bob,
      answered_by: { channel: platform, sender: ann },
    });
    expect(service.posted.flatMap(({ pings }) => pings)).toEqual([]);
  });

  test('a listed approver answers, and what was allowed for the thread is taken back', async () => {
    const rig = await startChat(platform, { agent_id: 'held' });
    const { service, gateway, bob, held, told, withButtons, configOf } = rig;
    await gateway.writeConfig(configOf({ approvers: [bob] }));
    const chat = service.say(bob, 'Search');
    const run = await held(chat);
    const first = callTool(run, 'search', { query: 'one' });
    service.press(bob, (await withButtons(1))[0], 'Allow for this thread');
    await first;
    await callTool(run, 'search', { query: 'unasked' });

    await told(service.say(bob, '/allowed'), `garyx.search, allowed by ${bob}`);
    await told(service.say(bob, '/revoke garyx.search'), 'Needs approval again: garyx.search');
    const last = callTool(run, 'search', { query: 'asked again' });
    await expect
      .poll(async () => (await gateway.client.approvals.list()).approvals)
      .toHaveLength(1);
    service.say(bob, '/deny too broad');
    expect((await last).text).toContain('Their reason: too broad');
    expect(new Set(service.posted.map((message) => message.chat))).toEqual(new Set([chat]));
  });

  test("a sender who is taken off the list loses their work, and others' goes on", async () => {
    const rig = await startChat(platform, { agent_id: 'held' });
    const { service, gateway, ann, bob, held, until, told, configOf } = rig;
    const chat = service.say(bob, 'One', IN_GROUP);
    const [root] = service.said;
    const run = await held(chat);
    await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: 'Later' });
    service.goOn(bob, 'Two', root, { mention: true });
    service.goOn(ann, 'Three', root, { mention: true });
    await until(async () => (await gateway.runs(run.threadId)).length === 3);

    await gateway.writeConfig(configOf({ allow_from: [] }));
    await told(chat, `${bob} may no longer use this bot`);
    await (await held(chat, 2)).finish();
    expect(await gateway.runs(run.threadId)).toMatchObject([
      { status: 'interrupted' },
      { status: 'interrupted', started_at: null },
      { status: 'completed', sender: ann },
    ]);
    expect((await gateway.client.followups.list()).followups).toEqual([]);
  });

  test("a member cannot leave the account's folder or agents, and an owner can", async () => {
    const [workspace_dir, outside] = [scratchDir(), scratchDir()];
    mkdirSync(join(workspace_dir, 'api'));
    symlinkSync(outside, join(workspace_dir, 'link'));
    const rig = await startChat(platform, { workspace_dir });
    const { gateway, service, ann, bob, ask, threadOf, configOf } = rig;
    expect(await ask(bob, `/newthread ${outside}`)).toContain('Now on');
    const earlier = await threadOf(service.shown()[0].chat);

    await gateway.writeConfig(configOf({ member_agents: ['echo', 'slow'] }));
    expect(await ask(bob, 'still here?')).toContain("outside the account's workspace_dir");
    expect(await gateway.runs(earlier)).toEqual([]);
    expect(await ask(bob, '/newthread')).toContain(`Workspace: ${workspace_dir}`);
    for (const folder of [outside, `${workspace_dir}/..`, `${workspace_dir}/link`]) {
      expect(await ask(bob, `/newthread ${folder}`)).toContain('A member can work only in');
    }
    expect(await ask(bob, `/bindthread ${shortId(earlier)}`)).toContain('Nothing was done');
    expect(await ask(bob, `/newthread ${workspace_dir}/api`)).toContain('Now on');
    expect(await ask(bob, '/agent held')).toContain('A member can use only: echo, slow');
    expect(await ask(bob, '/agent slow')).not.toContain('member');

    expect(await ask(ann, `/newthread ${outside}`)).toContain('Now on');
  });
}
