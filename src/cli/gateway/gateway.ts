import { type Command, InvalidArgumentError } from 'commander';
import { locateGateway } from '../../config/access.ts';
import { locateHome } from '../../config/home.ts';
import { savedVariables } from '../../ops/service/variables.ts';
import { runnable } from '../shared/invocation.ts';
import { JSON_OPTION, type JsonFlag, note, printData } from '../shared/output.ts';
import { runGateway } from './run.ts';
import { addServiceCommands } from './service.ts';

const AFTER_LOSS = {
  everything: 'No loss was found, and nothing was changed.',
  what_is_left: 'The gateway will start with what is left in its database.',
  nothing: 'The gateway will start with an empty database.',
};

export function addGatewayCommands(program: Command): void {
  const gateway = program.command('gateway').description('run and manage the gateway');

  gateway
    .command('run')
    .description('run the gateway in the foreground')
    .option('--host <host>', 'the address to listen on, in place of gateway.host')
    .option('--port <port>', 'the port, in place of gateway.port; 0 picks a free one', parsePort)
    .option('--service', 'add the variables that `gateway install` saved')
    .action((flags) => {
      if (flags.service) Object.assign(process.env, savedVariables(locateHome(process.env)));
      return runGateway(flags);
    });

  addServiceCommands(gateway);

  gateway
    .command('token')
    .description("print the API's admin token")
    .option(...JSON_OPTION)
    .action((flags: JsonFlag) =>
      printData(flags, locateGateway(process.env), ({ token }) => token),
    );

  gateway
    .command('accept-loss')
    .description('let the gateway start again without data that its database has lost')
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      const { acceptLoss } = await import('../../ops/backup/accept-loss.ts');
      const done = acceptLoss(locateHome(process.env));
      printData(flags, done, ({ starts_with }) => AFTER_LOSS[starts_with]);
      if (done.remains) note(`The database's files, as they were found, are in ${done.remains}`);
    });

  gateway
    .command('reload-config')
    .description('make the running gateway read garyx.json again')
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      const { connect } = await import('../shared/connect.ts');
      const config = await connect().reloadConfig();
      printData(flags, config, ({ path }) => `Reloaded ${path}`);
      for (const warning of config.warnings) note(`Warning: ${runnable(warning)}`);
    });
}

function parsePort(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('Give a port from 0 to 65535.');
}
