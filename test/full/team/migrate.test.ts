import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PUPPET_CONFIG, runCli } from '../../cli/harness.ts';
import { middayZone } from '../../support/clock.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { query } from '../support/postgres.mjs';
import { nodeConfig, usePostgres } from './support.ts';

const postgres = usePostgres();

async function everything({ client }, threadId) {
  const { node_id: _, ...thread } = await client.threads.get(threadId);
  return {
    thread,
    total: (await client.status()).threads.total,
    runs: await client.threads.runs(threadId),
    events: await client.threads.events(threadId),
    found: await client.search({ q: 'quince' }),
    calls: await client.toolCalls.list(),
    followups: await client.followups.list(),
    automations: await client.automations.list(),
    tokens: await client.tokens.list(),
    usage: await client.usage(),
  };
}

test('a SQLite home becomes the first node of a team, whole', async () => {
  const config = { ...PUPPET_CONFIG, gateway: { timezone: middayZone() } };
  const gateway = await spawnTestGateway({ config });
  const { client } = gateway;
  const threadId = await gateway.newThread('puppet');
  const attachments = [{ name: 'a.bin', data: btoa('\0\xff') }];
  await client.threads.send(threadId, { text: "Quinces \0 😀 ' \\", attachments });
  await gateway.ask(threadId, 'later 3600 say awake');
  const schedule = { kind: 'interval', every_hours: 6 };
  await client.automations.create({ label: 'x', prompt: 'say hi', schedule, workspace_dir: '~' });
  await client.tokens.create({ name: 'reviewer' });
  const before = await everything(gateway, threadId);
  expect([before.found.matches.length, before.followups.followups.length]).toEqual([2, 1]);

  const url = await postgres.newDatabase();
  await gateway.writeConfig(nodeConfig(url, 'first', config));
  const migrate = () => runCli(gateway.env, ['migrate']);
  expect((await migrate()).stderr).toContain('Another gateway is already running');
  await gateway.stop();
  expect(await migrate()).toMatchObject({ code: 0, stdout: expect.stringMatching(/runs +2\n/) });
  expect((await migrate()).stderr).toContain('in use');

  await gateway.start();
  expect(await everything(gateway, threadId)).toEqual(before);
  expect((await gateway.client.threads.get(threadId)).node_id).toBe('first');
  rmSync(gateway.home.attachments, { recursive: true });
  expect((await gateway.ask(threadId, 'say again')).text).toBe('again');
  expect(readFileSync(before.runs.runs[0].attachments[0].path, 'latin1')).toBe('\0\xff');
  expect((await runCli(gateway.env, ['doctor'])).stdout).toMatch(
    /space +Database .*, files \d+ KiB/,
  );
});

test('a copy that does not read back the same is not kept', async () => {
  const url = await postgres.newDatabase();
  await (await spawnTestGateway({ config: nodeConfig(url, 'early') })).stop();
  await query(
    url,
    `create function spoil() returns trigger language plpgsql as
       $$ begin new.event := new.event || ' '; return new; end $$;
     create trigger spoil before insert on events for each row execute function spoil()`,
  );

  const gateway = await spawnTestGateway();
  await gateway.ask(await gateway.newThread(), 'status');
  await gateway.writeConfig(nodeConfig(url, 'first'));
  await gateway.stop();
  expect((await runCli(gateway.env, ['migrate'])).stderr).toContain('The copy of events differs');
  expect(await query(url, 'select * from threads')).toEqual([]);
});

test('a node starts on what it migrated into a database that was emptied for that', async () => {
  const gateway = await spawnTestGateway();
  const threadId = await gateway.newThread();
  const url = await postgres.newDatabase();
  await gateway.writeConfig(nodeConfig(url, 'first'));
  // Started too soon, the node has written to the database, and remembers that.
  await gateway.restart();
  await gateway.stop();
  await query(url, 'drop schema public cascade; create schema public');

  expect((await runCli(gateway.env, ['migrate'])).code).toBe(0);
  await gateway.start();
  expect((await gateway.client.threads.get(threadId)).node_id).toBe('first');
});
