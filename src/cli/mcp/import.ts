import { resolve } from 'node:path';
import { runningGateway } from '../../config/access.ts';
import { readText } from '../../config/file.ts';
import { type Home, locateHome } from '../../config/home.ts';
import { type ClientName, findServers } from '../../config/import/find.ts';
import { namesFor } from '../../config/import/names.ts';
import { planImport, UNASKED } from '../../config/import/plan.ts';
import { parseDocument } from '../../config/jsonc/parse.ts';
import { inspectConfig } from '../../config/load.ts';
import { Config } from '../../config/schema/config.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { addServers, warn } from '../shared/config-edit.ts';
import { confirm } from '../shared/confirm.ts';
import { type JsonFlag, note, printData } from '../shared/output.ts';

interface ImportFlags extends JsonFlag {
  from?: ClientName[];
  only?: string[];
  yes?: boolean;
  dryRun?: boolean;
}

export async function importServers(files: string[], flags: ImportFlags): Promise<void> {
  const home = locateHome(process.env);
  const { found, problems } = await findServers(process.env, process.cwd(), {
    files: files.map((file) => resolve(file)),
    clients: flags.from,
  });
  warn(problems);
  if (problems.length > 0) process.exitCode = 1;

  const goesBy = (server: string, name: string) => [server, ...namesFor(server)].includes(name);
  const missing = flags.only?.find((name) => !found.some((server) => goesBy(server.name, name)));
  if (missing) throw new GaryxError('not_found', `No server named "${missing}" was found.`);
  const wanted = found.filter(
    (server) => flags.only?.some((name) => goesBy(server.name, name)) ?? true,
  );

  const text = readText(home.config)?.text ?? '';
  const root = parseDocument(text, home.config).value;
  const around = { env: process.env, folder: home.root };
  const steps = planImport(wanted, root, gatewayPorts(home, text), around);
  const servers = steps.map(({ entry, ...step }) => ({ action: entry ? 'add' : 'skip', ...step }));
  printData(flags, { servers }, () =>
    servers
      .flatMap(({ action, name, file, target, notes }, index) => [
        ...(file === servers[index - 1]?.file ? [] : [file]),
        `  ${action.padEnd(4)}  ${name}  ${target}`.trimEnd(),
        ...notes.map((line) => `        ${line}`),
      ])
      .join('\n'),
  );

  const additions = steps.flatMap(({ name, entry }) => (entry ? [[name, entry] as const] : []));
  const count = `${additions.length} ${additions.length === 1 ? 'server' : 'servers'}`;
  if (found.length === 0 && problems.length > 0) return;
  if (additions.length === 0) return note(found.length ? 'Nothing to add.' : 'Found no servers.');
  note(UNASKED);
  if (flags.dryRun) return note(`Would add ${count} to ${home.config}.`);
  if (!flags.yes && !(await confirm(`Add ${count} to ${home.config}?`))) {
    throw new GaryxError('invalid_request', 'Nothing was added. To add without asking, use --yes.');
  }
  await addServers(additions);
  note(`Added ${count}.`);
}

function gatewayPorts(home: Home, text: string): number[] {
  const configs = [inspectConfig(text, home, process.env).config, Config.parse({})];
  const running = runningGateway(home);
  const ports = configs.flatMap((config) => (config ? [config.gateway.port] : []));
  return running ? [...ports, Number(new URL(running.url).port)] : ports;
}
