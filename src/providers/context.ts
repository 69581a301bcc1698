import type { Logger } from '../base/logger.ts';
import type { Supervisor } from '../process/supervisor.ts';

/** What the gateway lends to every provider. */
export interface ProviderContext {
  supervisor: Supervisor;
  log: Logger;
  version: string;
}
