// Refusals of what cannot be done to a thread while it has work.
import { GaryxError } from '../../protocol/errors.ts';
import type { Thread } from '../../protocol/threads.ts';

export function requireNotRunning({ status }: Thread): void {
  if (status !== 'running') return;
  const message = 'The thread has a running run. Wait for it, or run `garyx thread stop`.';
  throw new GaryxError('conflict', message);
}

export function requireIdle({ status }: Thread): void {
  if (status === 'idle') return;
  const message = `The thread has a ${status} run. Wait for it, or run \`garyx thread stop --all\` first.`;
  throw new GaryxError('conflict', message);
}
