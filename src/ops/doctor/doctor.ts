import type { Environment } from '../../base/environment.ts';
import { messageOf } from '../../base/errors.ts';
import { type Home, locateHome } from '../../config/home.ts';
import { LiveConfig } from '../../config/live.ts';
import { nodeIdOf } from '../../config/node-id.ts';
import type { ConfigStatus, GatewayStatus } from '../../protocol/status.ts';
import { reachGateway } from '../reach-gateway.ts';
import { serviceEnvironment } from '../service/plan.ts';
import { Service } from '../service/service.ts';
import { variablesFile } from '../service/variables.ts';
import { type AgentChecks, checkAgents } from './agents.ts';
import { checkApprovers, checkChannel } from './channels.ts';
import { about, type Check } from './check.ts';
import { checkPostgres, checkSqlite } from './database.ts';
import { checkAdminToken, checkHome, checkNode, checkPort } from './machine.ts';
import { checkNetwork } from './network.ts';
import { checkReadOnlyAgents } from './rules.ts';
import { checkSandbox } from './sandbox.ts';
import { checkServersDirectly, checkServersThroughGateway } from './servers.ts';
import { checkService, checkServiceAccess } from './service.ts';
import { checkSpace } from './space.ts';
import { checkWorkspaces } from './workspaces.ts';

const EDIT_CONFIG = 'Edit the file that `garyx config path` prints.';

export async function runChecks(shell: Environment): Promise<Check[]> {
  return [checkNode(), ...(await checkSetUp(shell))];
}

/** A running gateway is asked what it knows, since its variables are the ones that count. */
async function checkSetUp(shell: Environment): Promise<Check[]> {
  const home = locateHome(shell);
  const homeCheck = checkHome(home);
  if (homeCheck.status === 'failed') return [homeCheck];
  const service = Service.find(shell);
  const gateway = await reachGateway(home);
  // A gateway that runs in a terminal has that terminal's variables, even if there is a service.
  const asService = service?.isInstalled && (!gateway || (await service.manager.pid()));
  const env = asService ? serviceEnvironment(home, shell) : shell;
  const gatewayCheck = gateway
    ? about('gateway').ok(`${gateway.status.version} is running at ${gateway.url}`)
    : about('gateway').warning(
        'It is not running.',
        `Run \`garyx gateway ${service?.isInstalled ? 'start' : 'run'}\`.`,
      );

  const config = tryConfig(home, env);
  const inShell = asService ? tryConfig(home, shell) : undefined;
  const shellSide =
    inShell instanceof LiveConfig
      ? { config: inShell, variablesFile: variablesFile(home) }
      : undefined;
  if (typeof config === 'string') {
    const verdict = about('config');
    const rest = about('the rest').skipped('It needs a config that loads.');
    const fix = shellSide
      ? 'It loads in this shell, but not in the service. Run `garyx gateway install` here.'
      : EDIT_CONFIG;
    return [homeCheck, verdict.failed(config, fix), gatewayCheck, checkSqlite(home), rest];
  }

  const settings = config.current.gateway;
  const { database_url } = settings;
  const database = Promise.resolve(
    database_url ? checkPostgres(home, database_url, nodeIdOf(settings)) : checkSqlite(home),
  );
  const checks = await Promise.all([
    homeCheck,
    judgeConfig(gateway?.status.config ?? config.status),
    judgeSecrets(config),
    checkAdminToken(home, settings),
    gatewayCheck,
    gateway ? [] : checkPort(settings),
    checkService(home, shell),
    checkServiceAccess(home, shell, config, gateway?.client),
    checkNetwork(env, gateway?.status),
    database,
    checkSpace(home, settings.database_url),
    checkAgents({ config, shell: shellSide }).then((agents) =>
      judgeAgents(agents, gateway?.status),
    ),
    checkSandbox(config),
    database.then(({ status }) => checkWorkspaces(home, config, status !== 'failed')),
    settings.search.api_key
      ? about('search').ok('It has a key, which was not tried')
      : about('search').skipped('No key. `garyx onboard` adds one.'),
    checkReadOnlyAgents(config.current),
    gateway ? checkServersThroughGateway(gateway.client) : checkServersDirectly(home, config),
    ...[...config.accounts.values()].map((one) => checkChannel(one, env, gateway?.status.channels)),
    [...config.accounts.values()].flatMap(checkApprovers),
  ]);
  return config.redactor.record(checks.flat());
}

/** The config, or why it does not load. */
function tryConfig(home: Home, env: Environment): LiveConfig | string {
  try {
    return new LiveConfig(home, env);
  } catch (error) {
    return messageOf(error);
  }
}

function judgeConfig({ path, error, warnings }: ConfigStatus): Check {
  const verdict = about('config');
  if (error) return verdict.failed(error, EDIT_CONFIG);
  return warnings.length > 0 ? verdict.warning(warnings.join('\n'), EDIT_CONFIG) : verdict.ok(path);
}

function judgeSecrets({ keysWithWords }: LiveConfig): Check[] {
  if (keysWithWords.length === 0) return [];
  const detail =
    `The secret in ${keysWithWords.join(', ')} is an ordinary word or name. It is hidden only ` +
    'where it stands as a credential, as in PASSWORD=… or in a URL.';
  return [about('secrets').warning(detail, 'If it protects anything, change it to a random one.')];
}

function judgeAgents(agents: Map<string, AgentChecks>, status: GatewayStatus | undefined): Check[] {
  const checks = [...agents].flatMap(([id, [check, ...cautions]]) => {
    const isMissed = status?.providers.some((one) => one.agent_id === id && !one.installed);
    return check.status === 'ok' && isMissed
      ? about(check.name).failed(
          "This shell finds it, but the gateway's PATH does not.",
          'Start the gateway from this shell, or run `garyx gateway install` here.',
        )
      : [check, ...cautions];
  });
  if (checks.some((check) => check.status === 'ok')) return checks;
  const fix = 'Install one of the CLIs above, and log in to it.';
  return [...checks, about('agents').warning('Only the probe works, and it has no model.', fix)];
}
