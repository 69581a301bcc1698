import type { Command } from 'commander';
import { formatBytes } from '../base/bytes.ts';
import { locateHome } from '../config/home.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printData } from './shared/output.ts';
import { EXIT_ON_CTRL_C, onSignals } from './shared/signals.ts';

const load = () => import('../ops/backup/backup.ts');

export function addBackupCommands(program: Command): void {
  const backup = program
    .command('backup')
    .description('copy the database, config and files, even while the gateway runs')
    .argument('[folder]', 'where to put it; by default, backups/ in GARYX_HOME')
    .option('--no-workspaces', "leave out threads' private folders and worktrees")
    .option(...JSON_OPTION)
    .action(async (folder: string | undefined, flags: JsonFlag & { workspaces: boolean }) => {
      const made = await untilInterrupted(async (signal) =>
        (await load()).createBackup(locateHome(process.env), { folder, ...flags, signal }),
      );
      printData(flags, made, ({ path }) => path);
      for (const path of made.skipped)
        note(`Not copied, as it is a socket, pipe or device: ${path}`);
      note(`Backed up ${formatBytes(made.bytes)}. It holds your secrets, so keep it private.`);
    });

  backup
    .command('restore')
    .description('put a backup into GARYX_HOME, with the gateway stopped')
    .argument('<folder>', 'a folder that `backup` made')
    .option('--force', 'move aside what is there')
    .option(...JSON_OPTION)
    .action(async (folder: string, flags: JsonFlag & { force?: boolean }) => {
      const done = await untilInterrupted(async (signal) =>
        (await load()).restoreBackup(locateHome(process.env), folder, { ...flags, signal }),
      );
      printData(flags, done, () => `Restored ${done.home} as of ${localTime(done.created_at)}`);
      if (done.previous) note(`What it replaced is in ${done.previous}`);
      note('What was queued or due then runs when the gateway starts.');
    });
}

/** Lets `work` clear up after itself before a signal ends the program. */
async function untilInterrupted<Result>(work: (signal: AbortSignal) => Promise<Result>) {
  const interruption = new AbortController();
  onSignals(['SIGINT', 'SIGTERM', 'SIGHUP'], () => interruption.abort());
  try {
    return await work(interruption.signal);
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    note('Interrupted. Nothing was changed, and the partial copy is removed.');
    return process.exit(EXIT_ON_CTRL_C);
  }
}
