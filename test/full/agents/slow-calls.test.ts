// The provider contract, part 4: a call that outlasts the CLIs' own time-outs, and one cut short.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, test } from 'vitest';
import { CLIS } from '../support/clis.ts';
import { startRig } from '../support/rig.ts';

let rig;
beforeAll(async () => {
  rig = await startRig({ variants: { impatient: { stall_seconds: 45 } } });
});

test.concurrent.for(CLIS)(
  '$id finishes a 75 s call, and cancels another',
  async (cli, { expect }) => {
    const { gateway } = rig;
    const thread = await gateway.newThread(`${cli.id}-impatient`);
    const wait = (log) => `CALL notes wait ${JSON.stringify({ seconds: 75, log })}`;

    const long = await gateway.ask(thread, wait(join(rig.home, `${cli.id}-long`)));
    expect(long).toMatchObject({
      status: 'completed',
      text: expect.stringContaining('waited 75 s with 15 reports'),
    });

    const log = join(rig.home, `${cli.id}-cut`);
    const state = () => existsSync(log) && readFileSync(log, 'utf8');
    const cut = await gateway.client.threads.send(thread, { text: wait(log) });
    await expect.poll(state).toBe('started');
    await gateway.client.threads.interrupt(thread);
    await expect.poll(state).toBe('cancelled');
    expect((await gateway.ended(cut.run_id)).status).toBe('interrupted');
    expect(await rig.toolCalls(cut)).toMatchObject([{ tool: 'wait', outcome: 'cancelled' }]);

    expect(await rig.say(thread, 'CALL notes shout {"text": "next"}')).toContain('NEXT');
  },
);
