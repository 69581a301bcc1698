import { vi } from 'vitest';
import { PATIENCE_MS } from './patience.ts';

/** Resolves to the condition's first truthy value. Vitest's own gives up after one second. */
export function waitUntil(condition, options = {}) {
  return vi.waitUntil(condition, { timeout: PATIENCE_MS, ...options });
}
