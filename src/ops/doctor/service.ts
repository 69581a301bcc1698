import type { Environment } from '../../base/environment.ts';
import type { GaryxClient } from '../../client/index.ts';
import type { Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { cautionsFor, type NamedPath } from '../service/cautions.ts';
import { planService, serviceEnvironment } from '../service/plan.ts';
import { Service } from '../service/service.ts';
import { savedVariables } from '../service/variables.ts';
import { about, type Check } from './check.ts';

/** A service does not see this shell's variables, which is the usual reason that it fails. */
export function checkService(home: Home, shell: Environment): Check {
  const verdict = about('service');
  const service = Service.find(shell);
  if (!service?.isInstalled) return verdict.skipped('Not installed.');
  const saved = savedVariables(home);
  const stale = Object.entries(planService(home, shell, []).variables)
    .filter(([name, value]) => saved[name] !== value)
    .map(([name]) => name);
  return stale.length === 0
    ? verdict.ok(service.manager.file)
    : verdict.warning(
        `It does not have this shell's ${stale.join(', ')}.`,
        'Run `garyx gateway install` again.',
      );
}

export async function checkServiceAccess(
  home: Home,
  shell: Environment,
  { current, accounts }: LiveConfig,
  client: GaryxClient | undefined,
): Promise<Check[]> {
  if (!Service.find(shell)?.isInstalled) return [];
  const env = serviceEnvironment(home, shell);
  const more = client ? await workspacesOf(client) : [];
  return cautionsFor(home, { config: current, accounts }, env, more).map(({ detail, fix }) =>
    about('service access').warning(detail, fix),
  );
}

/** The first page of each will do, since old threads are seldom used. */
async function workspacesOf(client: GaryxClient): Promise<NamedPath[]> {
  const [{ automations }, { threads }] = await Promise.all([
    client.automations.list(),
    client.threads.list(),
  ]);
  return [
    ...automations.map(({ workspace_dir }): NamedPath => ['an automation', workspace_dir]),
    ...threads
      .filter(({ workspace_kind }) => workspace_kind !== 'private')
      .map(({ workspace_dir }): NamedPath => ['a thread', workspace_dir]),
  ];
}
