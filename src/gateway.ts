// The only wiring: builds every part, starts them in order, and stops them in reverse.

import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { type Clock, systemClock } from './base/clock.ts';
import { deferred } from './base/deferred.ts';
import type { Environment } from './base/environment.ts';
import type { Logger } from './base/logger.ts';
import { channelOpener } from './channels/index.ts';
import { adminToken, publishAddress } from './config/access.ts';
import { type Home, locateHome } from './config/home.ts';
import { LiveConfig } from './config/live.ts';
import { nodeIdOf } from './config/node-id.ts';
import { AgentConfig } from './config/schema/agents.ts';
import type { Config } from './config/schema/config.ts';
import { writeJsonSchema } from './config/schema-file.ts';
import { tellOfEndedJobs } from './core/agents/ended-jobs.ts';
import type { OpenDoor } from './core/agents/sandbox.ts';
import { Alerts } from './core/alerts/alerts.ts';
import { raiseChangedTools, raiseNews } from './core/alerts/news.ts';
import { Outcomes } from './core/automations/outcomes.ts';
import { tellOfApproval } from './core/chat/approvals/approvals.ts';
import { tellChat } from './core/chat/outbox/run-news.ts';
import { assembleCore } from './core/core.ts';
import { ALONE } from './core/journal/cluster.ts';
import { Journal } from './core/journal/journal.ts';
import { Pins } from './core/tools/pins.ts';
import { startHttpServer } from './http/server.ts';
import { openLog } from './log.ts';
import { McpEndpoint } from './mcp/endpoint.ts';
import { scheduleFollowupTool } from './mcp/tools/schedule-followup.ts';
import { searchTool } from './mcp/tools/search.ts';
import { statusTool } from './mcp/tools/status.ts';
import { UpstreamPool } from './mcp/upstream/pool.ts';
import { Allowance } from './net/bodies/allowance.ts';
import { builtFile, VERSION as version } from './package.ts';
import { Supervisor } from './process/supervisor.ts';
import type { GatewayStatus } from './protocol/status.ts';
import type { SignInLink } from './protocol/tokens.ts';
import { createProviders } from './providers/index.ts';
import { keepRejoining, type Term } from './rejoin.ts';
import { doorOpener } from './sandbox/door/index.ts';
import { createSandbox } from './sandbox/index.ts';
import { openGuardedStore } from './store/loss/guard.ts';
import { takeLock } from './store/sqlite/open.ts';
import { systemOf } from './system/system.ts';

export interface GatewayOptions {
  env: Environment;
  /** Overrides the config's address. */
  listen?: { host?: string; port?: number };
  clock?: Clock;
  /** Gets each warning and error that is logged. */
  onWarning?(message: string): void;
}

export interface Gateway {
  url: string;
  status(): Promise<GatewayStatus>;
  signInLink(): Promise<SignInLink>;
  /** Resolves if the database is lost. The gateway then refuses every write, and should be stopped. */
  dataLost: Promise<void>;
  /** Running runs get a grace period, which `hurry` ends, even during an earlier call. */
  stop(options?: { hurry?: boolean }): Promise<void>;
}

type Teardown = (() => unknown)[];

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const first = await startTerm(options);
  const listen = { ...options.listen, port: Number(new URL(first.url).port || 80) };
  const { current, stop } = keepRejoining(first, () => startTerm({ ...options, listen }));
  return {
    url: first.url,
    dataLost: first.dataLost,
    status: () => current().status(),
    signInLink: () => current().signInLink(),
    stop,
  };
}

async function startTerm(options: GatewayOptions): Promise<Gateway & Term> {
  const teardown: Teardown = [];
  try {
    return await start(options, teardown);
  } catch (error) {
    await tearDown(teardown);
    throw error;
  }
}

async function start(options: GatewayOptions, teardown: Teardown): Promise<Gateway & Term> {
  const { env, listen, clock = systemClock } = options;
  const home = locateHome(env);
  mkdirSync(home.root, { recursive: true });
  chmodSync(home.root, 0o700);

  const config = new LiveConfig(home, env);
  const { redactor } = config;
  const token = adminToken(home, config.current);
  redactor.add(token);
  const log = openLog(home.logs, redactor, options.onWarning);

  // This takes the home's lock, after which whatever is left in the home is a dead gateway's.
  const { store, team, dataLost, onJoined } = await openStorage(
    home,
    config.current.gateway,
    log,
    teardown,
  );
  const alerts = new Alerts({ config, log });
  const outcomes = new Outcomes(alerts);
  const journal = new Journal({
    store,
    redactor,
    clock,
    log,
    relay: team?.relay,
    onRecord: [tellChat, tellOfApproval, outcomes.onEvent, raiseNews(alerts)],
  });
  teardown.push(() => journal.drain());
  const supervisor = new Supervisor(home.children, {
    processes: systemOf(env).processes,
    log,
    onJobsEnded: (ended) => tellOfEndedJobs(journal, redactor, ended),
  });
  teardown.push(() => supervisor.stopAll());
  await supervisor.reapOrphans();
  rmSync(home.scratch, { recursive: true, force: true });

  const sandbox = createSandbox({ home, env, supervisor });
  const openDoor: OpenDoor = doorOpener(() => ({
    home,
    gateway: { ...core, store, journal, config, serveMcp },
    config,
    supervisor,
    clock,
    log,
    gatewayUrl: () => http.url,
  }));
  const pins = new Pins({ store, journal, config, onChange: raiseChangedTools(alerts) });
  const upstreams = new UpstreamPool({
    pins,
    home,
    config,
    supervisor,
    sandbox,
    openDoor,
    clock,
    log,
    version,
  });
  config.onChange(() => upstreams.followConfig());
  teardown.push(() => upstreams.close());
  const core = assembleCore({
    version,
    home,
    config,
    store,
    journal,
    supervisor,
    clock,
    log,
    upstreams,
    pins,
    alerts,
    outcomes,
    adminToken: token,
    cluster: team ?? ALONE,
    sandbox,
    openDoor,
    providers: createProviders({ supervisor, sandbox, openDoor, log, version }),
    openChannel: channelOpener(env),
    probe: AgentConfig.parse({
      provider_type: 'command',
      command: process.execPath,
      // It is gone before an optimised HTTP parser would pay for its compiling.
      args: ['--liftoff-only', builtFile('probe.js')],
    }),
    gatewayUrl: () => http.url,
  });

  const { grants, toolCalls, nodes, placement } = core;
  const tools = [
    statusTool(core.readStatus, store),
    searchTool(config, core.budgets),
    scheduleFollowupTool(core.followups, core.watches),
  ];
  const allowance = new Allowance(clock);
  const endpoint = new McpEndpoint({
    allowance,
    grants,
    toolCalls,
    tools,
    upstreams,
    pins,
    config,
    journal,
    log,
    version,
  });
  const serveMcp = endpoint.handle.bind(endpoint);
  const ready = deferred();
  const http = await startHttpServer({
    host: listen?.host ?? config.current.gateway.host,
    port: listen?.port ?? config.current.gateway.port,
    version,
    ready: ready.promise,
    services: { ...core, store, journal, upstreams, pins, allowance, config, clock, log },
    serveMcp,
  });
  teardown.push(
    http.close,
    () => endpoint.close(),
    () => core.clients.stop(),
  );

  await core.snapshots.closeAfterCrash();
  // Only a node that has its port joins: one that could never start must be given no thread.
  await team?.join({ journal, nodes, placement });
  // After joining, since from then on it hears of each new one.
  await core.webhooks.hideStoredSecrets();
  const count = await journal.commit((tx) => core.recoverRuns(tx, team?.nodeId ?? null));
  onJoined?.();
  if (count > 0) log.warn({}, `The last gateway went down, which interrupted ${count} run(s)`);
  ready.resolve();
  teardown.push(publishAddress(home, http.url, token, () => supervisor.restoreRecords()));
  teardown.push(watchConfig(home, config, log));

  teardown.push(() =>
    Promise.all([core.lifecycle.stop(), core.accounts.stop(), core.posters.stop(), team?.leave()]),
  );
  await core.revocations.start();
  await core.lifecycle.start();
  await core.accounts.start();
  await core.posters.start();
  log.info({ url: http.url, version }, 'The gateway started');

  let stopped: Promise<void> | undefined;
  return {
    url: http.url,
    lost: team?.lost,
    dataLost,
    log,
    status: core.readStatus,
    signInLink: () => core.tokens.signInLink(),
    stop({ hurry = false } = {}) {
      stopped ??= tearDown(teardown);
      if (hurry) core.lifecycle.endGrace();
      return stopped;
    },
  };
}

async function openStorage(
  home: Home,
  settings: Config['gateway'],
  log: Logger,
  teardown: Teardown,
) {
  const url = settings.database_url;
  const loss = deferred();
  if (!url) {
    const onLoss = ({ message }: Error) => {
      log.error({}, message);
      loss.resolve();
    };
    const store = await openGuardedStore({ home, log, onLoss });
    teardown.push(() => store.close());
    return { store, dataLost: loss.promise };
  }

  const lock = takeLock(home.database);
  teardown.push(() => lock.close());
  const { openPostgresStore } = await import('./store/postgres/open.ts');
  const { connectionTo } = await import('./store/postgres/pool.ts');
  const { Lease } = await import('./team/lease.ts');
  const { Team } = await import('./team/team.ts');
  const lease = new Lease(nodeIdOf(settings), settings.node_timeout_seconds * 1000);
  const { findPostgresLoss, witnessPostgres } = await import('./store/loss/postgres.ts');
  const earlierLoss = await findPostgresLoss(home, url, lease.nodeId);
  if (earlierLoss) throw earlierLoss;
  const store = await openPostgresStore(url, { writer: lease.nodeId, givenUp: lease.lost });
  teardown.push(() => store.close());
  const team = new Team({
    connectionOf: (nodeId) => connectionTo(url, nodeId),
    store,
    lease,
    log,
  });
  teardown.push(() => team.close());
  const onJoined = () => witnessPostgres(home, url, lease.nodeId);
  return { store, team, dataLost: loss.promise, onJoined };
}

function watchConfig(home: Home, config: LiveConfig, log: Logger): () => void {
  writeJsonSchema(home);
  const logWarnings = () => {
    for (const warning of config.status.warnings) log.warn({}, warning);
  };
  logWarnings();
  config.onChange(logWarnings);
  return config.watch((err) => log.warn({ err }, 'The last good config stays in use'));
}

/** Takes every step, newest first, even when one fails. */
async function tearDown(steps: Teardown): Promise<void> {
  const step = steps.pop();
  if (!step) return;
  try {
    await step();
  } finally {
    await tearDown(steps);
  }
}
