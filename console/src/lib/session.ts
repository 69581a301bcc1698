// The session's token is kept in localStorage, which belongs to one origin. A cookie would also be
// sent to every other program that listens on this host.

import { pause, systemClock } from '../../../src/base/clock.ts';
import { messageOf } from '../../../src/base/errors.ts';
import { GaryxClient, GaryxClientError } from '../../../src/client/index.ts';
import { recall, remember } from './storage.ts';
import { Store } from './store.ts';

type Session =
  { state: 'opening' } | { state: 'open'; token: string } | { state: 'closed'; reason?: string };

export const GATEWAY_URL = new URL('.', location.href).href;
const SPENT_LINK = 'That link has been used, or has expired. Each one works once.';
const GATEWAY_NOT_TOLD =
  'This browser has signed out, but the gateway is not answering. Keep this page open, and it will be told when it is back.';
const RETRY_MS = 2000;

export const session = new Store<Session>(savedSession());

export function gateway(): GaryxClient {
  const current = session.get();
  return clientWith(current.state === 'open' ? current.token : '');
}

/** Follows sign-in links, and what the console's other tabs do. */
export function watchSignIns(): void {
  void followLink();
  addEventListener('hashchange', followLink);
  addEventListener('storage', ({ key }) => {
    if (key === null || key === 'garyx.session') session.set(savedSession());
  });
}

/** Trades a sign-in link, or its code alone, for a session. */
export async function signIn(linkOrCode: string): Promise<void> {
  try {
    const code = codeIn(linkOrCode) ?? linkOrCode;
    const { token } = await clientWith(code).sessions.open();
    const replaced = recall('localStorage', 'session');
    remember('localStorage', 'session', token);
    session.set({ state: 'open', token });
    if (replaced) void endAtGateway(replaced);
  } catch (error) {
    throw isRefusal(error) ? new Error(SPENT_LINK) : error;
  }
}

/** The browser forgets the session at once, whether or not the gateway can be told. */
export async function signOut(): Promise<void> {
  const current = session.get();
  if (current.state !== 'open') return;
  close();
  const showReason = (reason?: string) =>
    session.get().state === 'closed' && session.set({ state: 'closed', reason });
  await endAtGateway(current.token, () => showReason(GATEWAY_NOT_TOLD));
  showReason();
}

/** Keeps trying for as long as the page is open. A refusal means that it has ended already. */
async function endAtGateway(token: string, onOutage?: () => void): Promise<void> {
  for (;;) {
    try {
      await clientWith(token).sessions.close();
      return;
    } catch (error) {
      if (isRefusal(error)) return;
      onOutage?.();
      await pause(systemClock, RETRY_MS);
    }
  }
}

/** A request that the gateway refused ends the session. */
export function closeIfRefused(error: unknown): void {
  if (isRefusal(error) && session.get().state === 'open') close('Your session has ended.');
}

async function followLink(): Promise<void> {
  const code = codeIn(location.hash);
  if (!code) return;
  location.replace('#/');
  const before = session.get();
  session.set({ state: 'opening' });
  await signIn(code).catch((error: unknown) => {
    // Opening an old link again should not sign anybody out.
    session.set(before.state === 'open' ? before : { state: 'closed', reason: messageOf(error) });
  });
}

function close(reason?: string): void {
  remember('localStorage', 'session', undefined);
  session.set({ state: 'closed', reason });
}

function savedSession(): Session {
  const token = recall('localStorage', 'session');
  return token ? { state: 'open', token } : { state: 'closed' };
}

function codeIn(link: string): string | undefined {
  return /#code=([^&\s]+)/.exec(link)?.[1];
}

function clientWith(token: string): GaryxClient {
  return new GaryxClient({ url: GATEWAY_URL, token, exactArguments: true });
}

function isRefusal(error: unknown): boolean {
  return error instanceof GaryxClientError && error.status === 401;
}
