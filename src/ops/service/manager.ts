import { GaryxError } from '../../protocol/errors.ts';
import type { ToolOutput } from '../run-tool.ts';

/** What to run. All of it goes into a file that others may read, so none of it is a secret. */
export interface ServiceSpec {
  command: string[];
  env: Record<string, string>;
  /** How long the gateway may take to stop before it is killed. */
  stopSeconds: number;
}

/** The system's service manager, for the gateway of one GARYX_HOME. */
export interface ServiceManager {
  name: string;
  /** The unit file or property list. */
  file: string;
  /** The command that shows what the gateway printed. */
  outputCommand: string;
  render(spec: ServiceSpec): string;
  /** Has the file read, and the service started at each login. */
  register(): Promise<void>;
  unregister(): Promise<void>;
  start(): Promise<void>;
  /** Resolves once the gateway has ended. A stopped service is no error. */
  stop(): Promise<void>;
  /** The gateway's process, if the service has one now. */
  pid(): Promise<number | undefined>;
}

export function requireSuccess(output: ToolOutput, command: string, advice: string): void {
  if (output.ok) return;
  throw new GaryxError('unavailable', `\`${command}\` failed: ${output.complaint}\n${advice}`);
}
