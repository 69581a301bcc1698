import { recall, remember } from './storage.ts';
import { Store } from './store.ts';

export const theme = new Store(recall('localStorage', 'theme') ?? 'system');

export function applyTheme(name: string): void {
  document.documentElement.dataset.theme = name;
  remember('localStorage', 'theme', name === 'system' ? undefined : name);
  theme.set(name);
}
