import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Command } from 'commander';
import { GaryxError, messageOf } from '../protocol/errors.ts';
import { connect, resolveThreadId } from './context.ts';
import { type JsonFlag, printJson } from './output.ts';

export function addOpenCommand(thread: Command): void {
  thread
    .command('open')
    .description("resume the thread's session in the agent's own CLI, in this terminal")
    .argument('<thread>')
    .option('--json', 'print the command as JSON, and do not run it')
    .action(async (given: string, flags: JsonFlag) => {
      const client = connect();
      const terminal = await client.threads.terminal(await resolveThreadId(client, given));
      if (flags.json) printJson(terminal);
      else process.exitCode = await handOver(terminal.command, terminal.args, terminal.cwd);
    });
}

/** Gives the terminal to another program, and resolves with its exit code. */
async function handOver(command: string, args: string[], cwd: string): Promise<number> {
  const child = spawn(command, args, { cwd, stdio: 'inherit' });
  // The terminal sends these two to the child as well, and they are the child's to act on.
  for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => {});
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  try {
    await once(child, 'exit');
  } catch (error) {
    throw new GaryxError(
      'unavailable',
      `Cannot run ${command} in ${cwd} (${messageOf(error)}). Check that both exist on this machine.`,
    );
  }
  return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}
