import { execFile } from 'node:child_process';
import type { Environment } from '../config/home.ts';

export interface ToolOutput {
  ok: boolean;
  stdout: string;
  /** Why it failed, in its own words where it had any. */
  complaint: string;
}

/** Runs a short-lived program to its end. It never rejects. */
export function runTool(command: string, args: string[], env: Environment, timeoutMs = 0) {
  const options = { env, timeout: timeoutMs, killSignal: 'SIGKILL' } as const;
  return new Promise<ToolOutput>((resolve) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      const complaint = error?.killed
        ? `no answer in ${timeoutMs / 1000} s`
        : stderr.trim() || stdout.trim() || error?.message.trim() || '';
      resolve({ ok: !error, stdout, complaint });
    });
    child.stdin?.end();
  });
}
