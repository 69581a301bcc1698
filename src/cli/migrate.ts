import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { locateHome } from '../config/home.ts';
import { loadConfig } from '../config/load.ts';
import { nodeIdOf } from '../config/node-id.ts';
import { GaryxError } from '../protocol/errors.ts';
import { runnable } from './shared/invocation.ts';
import { JSON_OPTION, type JsonFlag, note, printData, table } from './shared/output.ts';

export function addMigrateCommand(program: Command): void {
  program
    .command('migrate')
    .description("copy this home's SQLite data into the Postgres of gateway.database_url")
    .option(...JSON_OPTION)
    .action(migrate);
}

async function migrate(flags: JsonFlag): Promise<void> {
  const home = locateHome(process.env);
  const { gateway } = loadConfig(home, process.env).config;
  if (!gateway.database_url) {
    const fix = 'First run `garyx config set gateway.database_url <url>`.';
    throw new GaryxError('invalid_config', `There is no database to migrate to. ${fix}`);
  }
  if (!existsSync(home.database)) {
    throw new GaryxError('not_found', `There is nothing to migrate: ${home.database} is missing.`);
  }

  const { migrateHome } = await import('../ops/migrate.ts');
  const node_id = nodeIdOf(gateway);
  const tables = await migrateHome(home, gateway.database_url, node_id);
  printData(flags, { node_id, tables }, () =>
    table([['TABLE', 'ROWS'], ...tables.map((one) => [one.table, String(one.rows)])]),
  );
  note(
    `Every row was copied and verified, and the threads belong to the node ${node_id}. ` +
      `${home.database} is kept.\n${runnable('Start this node first: `garyx gateway run`.')}`,
  );
}
