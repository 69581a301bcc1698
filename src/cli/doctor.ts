import type { Command } from 'commander';
import type { Check } from '../ops/doctor/check.ts';
import { runnable } from './shared/invocation.ts';
import { JSON_OPTION, type JsonFlag, printData } from './shared/output.ts';

const MARKS = { ok: 'ok  ', skipped: '-   ', warning: 'warn', failed: 'FAIL' };

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the whole set-up, with the gateway up or down, and say how to fix it')
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      const checks = await (await import('../ops/doctor/doctor.ts')).runChecks(process.env);
      const ok = checks.every(({ status }) => status !== 'failed');
      printData(flags, { ok, checks }, () => describeChecks(checks));
      if (!ok) process.exitCode = 1;
    });
}

export function describeChecks(checks: Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map((check) => {
    const start = `${MARKS[check.status]}  ${check.name.padEnd(width)}  `;
    const text = 'fix' in check ? `${check.detail}\nFix: ${check.fix}` : check.detail;
    return start + runnable(text).replaceAll('\n', `\n${' '.repeat(start.length)}`);
  });
  return lines.join('\n');
}
