import { beforeAll, expect } from 'vitest';
import { spawnTestGateway } from '../../support/gateway.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { Postgres } from '../support/postgres.mjs';

/** One server for the file. */
export function usePostgres() {
  const postgres = new Postgres();
  beforeAll(async () => {
    cleanUpLater(() => postgres.destroy());
    await postgres.create();
  });
  return postgres;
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
  await expect.poll(stateNow, { timeout: 90_000, interval: 200 }).toBe(state);
}

export async function noticeCodes(gateway, threadId) {
  return (await gateway.events(threadId, 'notice')).map((notice) => notice.code);
}
