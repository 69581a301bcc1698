import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { beforeAll, expect } from 'vitest';
import { spawnTestGateway } from '../../support/gateway.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { Postgres } from '../support/postgres.mjs';

/** For a node that must keep its place, however starved the machine. Others give up after 8 s. */
export const PATIENT = { gateway: { node_timeout_seconds: 120 } };

/** One server for the file. */
export function usePostgres() {
  const postgres = new Postgres();
  beforeAll(async () => {
    cleanUpLater(() => postgres.destroy());
    await postgres.create();
  });
  return postgres;
}

export async function openStore(url, writer = 'test', givenUp = new AbortController().signal) {
  const { openPostgresStore } = await import('../../../src/store/postgres/open.ts');
  return openPostgresStore(url, { writer, givenUp });
}

/** Another URL of the database. Answers pass freely, and `forward` decides what reaches it. */
export async function proxied(url, forward) {
  const address = new URL(url);
  const port = Number(address.port);
  const proxy = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    for (const socket of [client, server]) socket.on('error', () => {});
    server.pipe(client);
    forward(client, server);
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  cleanUpLater(() => proxy.close());
  address.port = proxy.address().port;
  return address.href;
}

export function nodeConfig(database_url, node_id, config = {}) {
  const team = { database_url, node_id, node_timeout_seconds: 8, auth_token: 'shared-admin-token' };
  return { ...config, gateway: { ...team, ...config.gateway } };
}

/** Starts the nodes all at once. `configs` has each one's own settings, by its name. */
export async function startTeam(url, configs) {
  const starting = Object.entries(configs).map(async ([name, config]) => [
    name,
    await spawnTestGateway({ config: nodeConfig(url, name, config) }),
  ]);
  return Object.fromEntries(await Promise.all(starting));
}

export async function untilNodeIs(state, nodeId, seenFrom) {
  const stateNow = async () =>
    (await seenFrom.client.status()).nodes.find((node) => node.node_id === nodeId)?.state;
  await expect.poll(stateNow, { interval: 200 }).toBe(state);
}

export async function noticeCodes(gateway, threadId) {
  return (await gateway.events(threadId, 'notice')).map((notice) => notice.code);
}
