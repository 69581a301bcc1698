// When this browser last looked at the overview.

import { useEffect } from 'react';
import { DAY_MS } from '../../../src/base/clock.ts';
import { useIsVisible } from '../lib/live.ts';
import { recall, remember } from '../lib/storage.ts';
import { Store } from '../lib/store.ts';

/** A return within this time, such as from reading a diff, continues the same look. */
const SAME_LOOK_MS = 30 * 60_000;

export const seenUntil = new Store(timeIn('seen') ?? new Date(Date.now() - DAY_MS).toISOString());

export function markSeen(at = new Date().toISOString()): void {
  remember('localStorage', 'seen', at);
  seenUntil.set(at);
}

/** Notes when a look ends. The next one then starts from there. */
export function useLooking(): void {
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const left = timeIn('left');
    const isNewLook = left && Date.now() - Date.parse(left) > SAME_LOOK_MS;
    markSeen(isNewLook ? left : (timeIn('seen') ?? seenUntil.get()));

    const leave = () => remember('localStorage', 'left', new Date().toISOString());
    addEventListener('pagehide', leave);
    return () => {
      removeEventListener('pagehide', leave);
      leave();
    };
  }, [isVisible]);
}

function timeIn(name: string): string | undefined {
  const time = recall('localStorage', name);
  return time && !Number.isNaN(Date.parse(time)) ? time : undefined;
}
