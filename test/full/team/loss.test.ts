import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../cli/harness.ts';
import { doctor } from '../../ops/support.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { scratchDir } from '../../support/scratch.ts';
import { query } from '../support/postgres.mjs';
import { nodeConfig, PATIENT, usePostgres } from './support.ts';

const postgres = usePostgres();
const EMPTY_IT = 'drop schema public cascade; create schema public';
const DEADLOCK = '40P01';

async function startNode(config = PATIENT) {
  const url = await postgres.newDatabase();
  return { url, node: await spawnTestGateway({ config: nodeConfig(url, 'east', config) }) };
}

test('a node that finds its database empty makes no table until the loss is accepted', async () => {
  const { url, node } = await startNode();
  await node.stop();
  await query(url, EMPTY_IT);

  await expect(node.start()).rejects.toThrow(/no trace of the node east.*\n.*pg_restore/);
  expect((await doctor(node.env)).checks.database.status).toBe('failed');
  expect(await query(url, `select 1 from pg_tables where schemaname = 'public'`)).toEqual([]);
  expect((await runCli(node.env, ['gateway', 'accept-loss'])).code).toBe(0);
  await node.start();
  await node.newThread();
});

test('a node whose database is emptied under it says so, and does not join again', async () => {
  const { url, node } = await startNode({});
  // This locks tables in another order than the node's reads, and Postgres may end either side.
  const empty = () =>
    query(url, EMPTY_IT).catch((error) =>
      error.code === DEADLOCK ? empty() : Promise.reject(error),
    );
  await empty();
  await expect(node.newThread()).rejects.toThrow();
  const log = () => readFileSync(join(node.home.logs, 'gateway.log'), 'utf8');
  await expect.poll(log).toContain('no trace of the node east');
});

test('a node that is given another database starts on it', async () => {
  const { node } = await startNode();
  await node.newThread();
  await node.writeConfig(nodeConfig(await postgres.newDatabase(), 'east', PATIENT));
  await node.restart();
  expect((await node.client.threads.list()).threads).toEqual([]);
});

test("doctor names a missing folder of this node's threads, and none of another's", async () => {
  const { url, node } = await startNode();
  const other = await spawnTestGateway({ config: nodeConfig(url, 'west', PATIENT) });
  const workspace_dir = scratchDir();
  await node.newThread('probe', { workspace_dir });
  rmSync(workspace_dir, { recursive: true });
  expect((await doctor(node.env)).checks.workspace.detail).toContain(workspace_dir);
  expect((await doctor(other.env)).checks.workspace).toBeUndefined();
});
