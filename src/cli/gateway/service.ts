import type { Command } from 'commander';
import { locateHome } from '../../config/home.ts';
import type { Service } from '../../ops/service/service.ts';
import { variablesFile } from '../../ops/service/variables.ts';
import { runnable } from '../shared/invocation.ts';
import { JSON_OPTION, type JsonFlag, note, printData } from '../shared/output.ts';

interface InstallFlags extends JsonFlag {
  env?: string[];
  start: boolean;
}

export function addServiceCommands(gateway: Command): void {
  const add = <Flags extends JsonFlag>(
    name: string,
    description: string,
    act: (service: Service, flags: Flags) => Promise<{ state: string; url?: string }>,
  ) =>
    gateway
      .command(name)
      .description(description)
      .option(...JSON_OPTION)
      .action(async (flags: Flags) => {
        const service = (await import('../../ops/service/service.ts')).Service.require(process.env);
        const { name, file } = service.manager;
        const result = { service: name, file, ...(await act(service, flags)) };
        printData(
          flags,
          result,
          ({ state, url }) => `${name} is ${state}${url ? ` at ${url}` : ''}`,
        );
      });

  add('install', 'run the gateway as a service, now and at each login', installService)
    .option('--env <name...>', 'more variables of this shell to save for it')
    .option('--no-start', 'do not start it now');

  add('uninstall', 'stop and remove the service, keeping all data', async (service) => {
    if (service.isInstalled) await service.uninstall();
    return { state: 'not installed' };
  });

  add('start', 'start the service', async (service) => ({
    state: 'running',
    url: await service.start(),
  }));

  add('stop', 'stop the service until it is started, or you next log in', async (service) => {
    await service.stop();
    return { state: 'stopped' };
  });

  add('restart', 'stop the service and start it again', async (service) => ({
    state: 'running',
    url: await service.start({ afresh: true }),
  }));
}

export async function installService(service: Service, { env, start }: InstallFlags) {
  const { saved, leftOver, cautions } = await service.install(env);
  note(`Wrote ${service.manager.file}`);
  const file = variablesFile(locateHome(process.env));
  if (saved.length > 0) note(`Saved ${saved.join(', ')} in ${file}`);
  if (leftOver.length > 0) {
    note(
      `${file} also has ${leftOver.join(', ')}, which this shell does not. Remove what you no longer use.`,
    );
  }
  // These come before the start, which a protected folder would make hang.
  for (const { detail, fix } of cautions) note(runnable(`Warning: ${detail}\n${fix}`));
  if (service.manager.name.endsWith('.service')) {
    note('To keep it running while you are logged out: loginctl enable-linger');
  }
  return start
    ? { state: 'running', url: await service.start({ afresh: true }) }
    : { state: 'installed' };
}
