import type { Environment } from '../base/environment.ts';
import type { Home } from '../config/home.ts';
import type { Supervisor } from '../process/supervisor.ts';

export interface SandboxContext {
  home: Home;
  /** The user's environment, which says where their programs and files are. */
  env: Environment;
  supervisor: Supervisor;
}
