import { setTimeout as sleep } from 'node:timers/promises';
import { GaryxClient } from '../client/index.ts';
import { runningGateway } from '../config/access.ts';
import type { Home } from '../config/home.ts';

const ANSWER_MS = 10_000;

/** The home's gateway, if it answers. After a reboot, its record may name another process. */
export async function reachGateway(home: Home) {
  const access = runningGateway(home);
  if (!access) return undefined;
  const client = new GaryxClient(access);
  const status = await Promise.race([
    client.status().catch(() => undefined),
    sleep(ANSWER_MS, undefined, { ref: false }),
  ]);
  return status && { url: access.url, client, status };
}
