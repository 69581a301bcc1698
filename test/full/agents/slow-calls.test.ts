// The provider contract, part 4: waits that outlast the CLIs' own time-outs, and one cut short.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, test } from 'vitest';
import { CLIS, gemini } from '../support/clis.ts';
import { NOTES, startRig, supportFile } from '../support/rig.ts';

let rig;
beforeAll(async () => {
  const hurried = { NODE_OPTIONS: `--require ${JSON.stringify(supportFile('hurry.cjs'))}` };
  const impatient = (cli) => ({ stall_seconds: 65, env: cli === gemini ? hurried : {} });
  const notes = { ...NOTES, tools: { shout: 'ask' } };
  rig = await startRig({ variants: { impatient }, mcpServers: { notes } });
});

test.concurrent.for(CLIS)(
  '$id finishes a 75 s call, waits as long for an approval, and cancels a call',
  async (cli, { expect }) => {
    const { gateway } = rig;
    const thread = await gateway.newThread(`${cli.id}-impatient`);
    const wait = (log) => `CALL notes wait ${JSON.stringify({ seconds: 75, log })}`;

    const asking = await gateway.client.threads.send(
      await gateway.newThread(`${cli.id}-impatient`),
      {
        text: 'CALL notes shout {"text": "at last"}',
      },
    );
    const { approval_id } = await rig.untilEvent(asking, 'approval_requested');

    const long = await gateway.ask(thread, wait(join(rig.home, `${cli.id}-long`)));
    expect(long).toMatchObject({
      status: 'completed',
      text: expect.stringContaining('waited 75 s with 15 reports'),
    });

    await gateway.client.approvals.answer(approval_id, 'allow');
    expect((await gateway.ended(asking.run_id)).text).toContain('AT LAST');

    const log = join(rig.home, `${cli.id}-cut`);
    const state = () => existsSync(log) && readFileSync(log, 'utf8');
    const cut = await gateway.client.threads.send(thread, { text: wait(log) });
    await expect.poll(state).toBe('started');
    await gateway.client.threads.interrupt(thread);
    await expect.poll(state).toBe('cancelled');
    expect((await gateway.ended(cut.run_id)).status).toBe('interrupted');
    expect(await rig.toolCalls(cut)).toMatchObject([{ tool: 'wait', outcome: 'cancelled' }]);

    expect(await rig.say(thread, 'CALL garyx status {}')).toContain(thread);
  },
);
