import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { fixture } from '../mcp/support.ts';
import { SMALL_AGENT } from '../support/storage.ts';
import { waitUntil } from '../support/wait.ts';
import { startChat } from './support/rig.ts';

/** It makes a server ask for a name, and then for a town. */
const INTERVIEW = 'call box interview';

async function start() {
  const rig = await startChat('telegram');
  const { gateway, until } = rig;
  const small = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT] };
  const config = {
    gateway: { approval_timeout_seconds: 86_400 },
    agents: { small: { ...small, permission_mode: 'full', stall_seconds: 1e6 } },
    mcp_servers: {
      box: { command: 'node', args: [fixture('toolbox.mjs'), 'modern'], timeout_seconds: 1e6 },
    },
  };
  await gateway.writeConfig(rig.configOf({ agent_id: 'small' }, config));
  const database = new DatabaseSync(gateway.home.database, { timeout: 30_000 });
  onTestFinished(() => database.close());
  const questions = async () =>
    (await gateway.client.approvals.list({ status: 'any', order: 'oldest' })).approvals;

  return {
    ...rig,
    questions,
    /** Starts the interview. The clock stands still while the programs start. */
    async begin() {
      const threadId = await rig.threadOf(rig.service.say(rig.ann, INTERVIEW));
      await waitUntil(async () => (await questions()).length > 0);
      await rig.told(rig.ann, 'Name?');
      return threadId;
    },
    /** Messages are acted on, but cannot be marked as done, so they are taken up again. */
    breakInbox() {
      database.exec(
        `create trigger full before update on inbox begin select raise(abort, 'no room'); end`,
      );
    },
    async mendInbox() {
      database.exec('drop trigger full');
      await until(() => !database.prepare('select 1 from inbox where waiting is not null').get());
    },
  };
}

test('an answer that is taken up again does not answer the next question, or start a run', async () => {
  const { service, gateway, ann, told, begin, breakInbox, mendInbox, questions } = await start();
  const threadId = await begin();
  breakInbox();
  await told(service.say(ann, 'Ann'), 'Town?');
  await mendInbox();

  expect((await questions()).map(({ answers }) => answers)).toEqual([{ say: ['Ann'] }, undefined]);
  expect(await gateway.runs(threadId)).toHaveLength(1);
});

test('a message that is taken up again does not answer a question of the run that it started', async () => {
  const { begin, breakInbox, mendInbox, questions } = await start();
  breakInbox();
  await begin();
  await mendInbox();

  expect(await questions()).toMatchObject([{ status: 'pending' }]);
});
