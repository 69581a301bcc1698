import { systemClock, within } from '../base/clock.ts';
import { GaryxClient } from '../client/index.ts';
import { runningGateway } from '../config/access.ts';
import type { Home } from '../config/home.ts';
import { Network } from '../net/network.ts';
import { hasProxy } from '../net/variables.ts';

const ANSWER_MS = 10_000;

const isSecure = (url: string) => /^https:/i.test(url);

/** A gateway on plain HTTP, as a local one always is, is never reached through a proxy, which would see the token. */
export function networkTo(url: string): Network {
  return new Network(isSecure(url) ? process.env : {});
}

/** Node's own `fetch` can be told to use a proxy, so it serves only when none is set. */
export function clientOf(access: ConstructorParameters<typeof GaryxClient>[0]): GaryxClient {
  if (!isSecure(access.url) && !hasProxy(process.env)) return new GaryxClient(access);
  return new GaryxClient({ ...access, fetch: networkTo(access.url).fetch });
}

/** The home's gateway, if it answers. After a reboot, its record may name another process. */
export async function reachGateway(home: Home) {
  const access = runningGateway(home);
  if (!access) return undefined;
  const client = clientOf(access);
  const answer = client.status().catch(() => undefined);
  const status = await within(systemClock, ANSWER_MS, answer);
  return status && { url: access.url, client, status };
}
