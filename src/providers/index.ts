import type { ProviderType } from '../config/schema.ts';
import type { Provider } from '../core/provider.ts';
import type { ProviderContext } from './context.ts';

/** Each provider's code loads when it is first used. */
export function createProviders(
  context: ProviderContext,
): Partial<Record<ProviderType, () => Promise<Provider>>> {
  return {
    command: async () => (await import('./command/provider.ts')).commandProvider(context),
  };
}
