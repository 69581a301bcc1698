import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';

const EACH_ADDRESS_MS = 2500;

/**
 * Node gives up on each of a host's addresses but the last after 250 ms, so a distant host with an
 * IPv6 address that has no route is never reached. The setting is the process's, as the Postgres
 * driver has no way to pass it on.
 */
export function connectPatiently(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(EACH_ADDRESS_MS);
}
