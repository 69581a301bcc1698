// The session's token is kept in localStorage, which belongs to one origin. A cookie would also be
// sent to every other program that listens on this host.

import { messageOf } from '../../../src/base/errors.ts';
import { GaryxClient, GaryxClientError } from '../../../src/client/index.ts';
import { recall, remember } from './storage.ts';
import { Store } from './store.ts';

type Session =
  { state: 'opening' } | { state: 'open'; token: string } | { state: 'closed'; reason?: string };

const GATEWAY_URL = new URL('.', location.href).href;
const SPENT_LINK = 'That link has been used, or has expired. Each one works once.';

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
    remember('localStorage', 'session', token);
    session.set({ state: 'open', token });
  } catch (error) {
    throw isRefusal(error) ? new Error(SPENT_LINK) : error;
  }
}

export async function signOut(): Promise<void> {
  await gateway().sessions.close();
  close();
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
