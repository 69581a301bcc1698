import type { Command } from 'commander';
import { connect } from './shared/connect.ts';
import { JSON_OPTION, type JsonFlag, printData } from './shared/output.ts';

export function addConsoleCommand(program: Command): void {
  program
    .command('console')
    .description('print a single-use link that signs a browser in to the console')
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      printData(flags, await connect().sessions.link(), ({ url }) => url);
    });
}
