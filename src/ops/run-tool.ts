import { execFile } from 'node:child_process';
import type { Environment } from '../base/environment.ts';

export interface ToolOutput {
  ok: boolean;
  stdout: string;
  /** Why it failed, in its own words where it had any. */
  complaint: string;
}

interface ToolOptions {
  timeoutMs?: number;
  /** Written to stdin, which stays open until stdout matches `until`. */
  input?: { text: string; until: RegExp };
}

/** Runs a short-lived program to its end. A failure is a result, not an error. */
export function runTool(
  command: string,
  args: string[],
  env: Environment,
  { timeoutMs = 0, input }: ToolOptions = {},
) {
  const options = { env, timeout: timeoutMs, killSignal: 'SIGKILL' } as const;
  return new Promise<ToolOutput>((resolve) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      const complaint = error?.killed
        ? `no answer in ${timeoutMs / 1000} s`
        : stderr.trim() || stdout.trim() || error?.message.trim() || '';
      resolve({ ok: !error, stdout, complaint });
    });
    child.stdin?.on('error', () => {});
    if (!input) return void child.stdin?.end();

    child.stdin?.write(input.text);
    let seen = '';
    child.stdout?.on('data', (text: string) => {
      seen += text;
      if (input.until.test(seen)) child.stdin?.end();
    });
  });
}
