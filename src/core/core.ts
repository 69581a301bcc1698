import type { Clock } from '../base/clock.ts';
import type { Logger } from '../base/logger.ts';
import type { Home } from '../config/home.ts';
import type { LiveConfig } from '../config/live.ts';
import type { AgentConfig } from '../config/schema.ts';
import type { Supervisor } from '../process/supervisor.ts';
import { Agents } from './agents/agents.ts';
import type { Providers } from './agents/provider.ts';
import type { OpenDoor, Sandbox } from './agents/sandbox.ts';
import { Sessions } from './agents/sessions.ts';
import type { Alerts } from './alerts/alerts.ts';
import { Posters } from './alerts/posters.ts';
import { passOnUnanswered } from './alerts/unanswered.ts';
import { AutomationRuns } from './automations/automation-runs.ts';
import { Automations } from './automations/automations.ts';
import type { Outcomes } from './automations/outcomes.ts';
import { ToolWatches } from './automations/triggers/tool-watches.ts';
import { Webhooks } from './automations/triggers/webhooks.ts';
import { Accounts } from './chat/accounts.ts';
import type { OpenChannel } from './chat/channel.ts';
import { Channels } from './chat/channels.ts';
import { chatRetention } from './chat/retention.ts';
import { Revocations } from './chat/revocations.ts';
import { Clients } from './clients/clients.ts';
import { Commands } from './commands/commands.ts';
import { Attachments } from './files/attachments.ts';
import { Exposure } from './files/exposure.ts';
import { Git } from './files/git.ts';
import { type Chore, Housekeeping } from './files/housekeeping.ts';
import { ReplyFiles } from './files/reply-files.ts';
import { FileChanges } from './files/snapshots/changes.ts';
import { Folders } from './files/snapshots/folder.ts';
import { snapshotPruning } from './files/snapshots/pruning.ts';
import { Snapshots } from './files/snapshots/snapshots.ts';
import { Workspaces } from './files/workspaces.ts';
import { Worktrees } from './files/worktrees/worktrees.ts';
import { Continuation } from './followups/continuation.ts';
import { Followups } from './followups/followups.ts';
import { Poller } from './followups/poller.ts';
import { Watches } from './followups/watches.ts';
import type { Signal } from './journal/broadcast.ts';
import type { Cluster } from './journal/cluster.ts';
import type { Journal } from './journal/journal.ts';
import { type DueWork, Scheduler } from './journal/scheduler.ts';
import type { Store } from './journal/store.ts';
import { Lifecycle } from './lifecycle.ts';
import { runRecovery } from './runs/recovery.ts';
import { Runner } from './runs/runner.ts';
import { Runs } from './runs/runs.ts';
import type { RunStage } from './runs/stage.ts';
import { statusReader } from './status.ts';
import { Nodes } from './threads/nodes.ts';
import { Offers } from './threads/offers.ts';
import { Placement } from './threads/placement.ts';
import { threadRetention } from './threads/retention.ts';
import { Threads } from './threads/threads.ts';
import { Tokens } from './tokens/tokens.ts';
import { Approvals } from './tools/approvals.ts';
import { Grants } from './tools/grants.ts';
import { HostVisits } from './tools/host-visits.ts';
import type { Pins } from './tools/pins.ts';
import { auditRetention } from './tools/retention.ts';
import { ToolCalls } from './tools/tool-calls.ts';
import type { Upstreams } from './tools/upstreams.ts';
import { Budgets } from './usage/budgets.ts';

const TEAM_RECHECK_MS = 2000;

/** All that the core takes from outside. */
interface Ports {
  version: string;
  adminToken: string;
  home: Home;
  config: LiveConfig;
  store: Store;
  journal: Journal;
  alerts: Alerts;
  outcomes: Outcomes;
  supervisor: Supervisor;
  sandbox: Sandbox;
  openDoor: OpenDoor;
  upstreams: Upstreams;
  pins: Pins;
  cluster: Cluster;
  providers: Providers;
  openChannel: OpenChannel;
  probe: AgentConfig;
  clock: Clock;
  log: Logger;
  gatewayUrl(): string;
}

/** Builds the core's parts, each from those above it. */
export function assembleCore(ports: Ports) {
  const { version, adminToken, home, config, store, journal, supervisor, upstreams } = ports;
  const { cluster, providers, openChannel, probe, clock, log, gatewayUrl } = ports;
  const { alerts, outcomes, sandbox } = ports;
  const { duties } = cluster;

  const scheduler = new Scheduler({ clock, log });
  const agents = new Agents(config, probe);
  const sessions = new Sessions({
    scratchRoot: home.scratch,
    stateRoot: home.sandboxes,
    config,
    clock,
    log,
  });
  const grants = new Grants(cluster);
  const approvals = new Approvals({ journal, config, clock });
  const toolCalls = new ToolCalls({ journal, config, approvals, cluster, clock });
  const hostVisits = new HostVisits({ journal, toolCalls });
  const budgets = new Budgets({ store, journal, config, clock });
  const git = new Git({ config, supervisor, sandbox, clock });
  const exposure = new Exposure(home);
  const worktrees = new Worktrees({ ...ports, agents, sessions, git, exposure });
  const workspaces = new Workspaces({ ...ports, agents, sessions, worktrees, exposure });
  const attachments = new Attachments(home.attachments, store, clock);
  const replyFiles = new ReplyFiles({
    homeRoot: home.root,
    workspaces,
    store,
    journal,
    redactor: config.redactor,
  });
  const followups = new Followups({ store, journal, clock, scheduler, config });
  const continuation = new Continuation({ followups, agents, clock });

  const folders = new Folders({ home, git });
  const snapshots = new Snapshots({ ...ports, agents, workspaces, folders });
  const changes = new FileChanges({ store, journal, config, cluster, folders, snapshots });

  const stages: RunStage[] = [
    budgets,
    workspaces,
    attachments,
    replyFiles,
    snapshots,
    changes,
    continuation,
    worktrees,
  ];

  const runner = new Runner({
    stages,
    store,
    journal,
    config,
    cluster,
    agents,
    providers,
    sessions,
    grants,
    upstreams,
    toolCalls,
    approvals,
    budgets,
    attachments,
    gatewayUrl,
    clock,
    log,
  });
  const recoverRuns = runRecovery(stages);
  const runs = new Runs({ store, journal, runner, attachments, clock });
  const poller = new Poller({ config, upstreams, toolCalls, scheduler, clock, log });
  const watches = new Watches({ store, journal, poller, cluster, clock });
  const nodes = new Nodes({ version, home, config, journal, agents, recoverRuns });
  const placement = new Placement({ store, journal });
  const threads = new Threads({
    home,
    store,
    journal,
    agents,
    config,
    providers,
    workspaces,
    attachments,
    runs,
    sessions,
    upstreams,
    cluster,
    placement,
  });
  const offers = new Offers({
    config,
    agents,
    attachments,
    gatewayUrl,
    providers,
    sessions,
    workspaces,
    cluster,
  });
  const commands = new Commands({
    store,
    journal,
    config,
    threads,
    runs,
    followups,
    approvals,
    changes,
    offers,
    agents,
    clock,
  });
  const accounts = new Accounts({
    store,
    journal,
    config,
    agents,
    threads,
    commands,
    approvals,
    openChannel,
    duties,
    clock,
    log,
  });
  const channels = new Channels({ store, journal, accounts, clock });
  const revocations = new Revocations({ store, journal, config, runs, followups, log });
  const automationRuns = new AutomationRuns({ store, journal, threads, outcomes, clock });
  const webhooks = new Webhooks({ store, journal, automationRuns, clock });
  const toolWatches = new ToolWatches({
    home,
    store,
    journal,
    agents,
    poller,
    automationRuns,
    cluster,
    clock,
  });
  const automations = new Automations({
    store,
    journal,
    config,
    agents,
    workspaces,
    scheduler,
    cluster,
    channels,
    toolWatches,
    clock,
    gatewayUrl,
  });
  const posters = new Posters({ store, journal, config, duties, clock, log });
  passOnUnanswered({ alerts, store, journal, config, clock, log });
  const clients = new Clients({ ...ports, agents, workspaces, grants, toolCalls });
  const tokens = new Tokens({ adminToken, store, journal, clock, gatewayUrl });
  const readStatus = statusReader({ ...ports, agents, accounts });

  const chores: Chore[] = [
    (signal) => threads.finishDeleting(signal),
    (signal) => worktrees.catchUp(signal),
    threadRetention({ store, config, threads, cluster, clock, log }),
    (signal) => attachments.sweep(signal),
    snapshotPruning({ home, store, journal, config, cluster, folders, clock }),
  ];
  const housekeeping = new Housekeeping({ store, journal, scheduler, chores, clock, log });
  journal.broadcast.onSignal('thread_deleted', () => housekeeping.hurry());

  const dueWork: DueWork[] = [
    () => followups.fireDue(),
    () => watches.pollDue(),
    () => automationRuns.fireDue(),
    () => toolWatches.pollDue(),
    alerts.countsDue(store, journal, () => clock.now()),
    auditRetention(journal, config, clock),
    chatRetention(journal, clock),
    () => housekeeping.beginDue(),
    // Another node may schedule something, and then die.
    async () => (cluster.nodeId ? clock.now() + TEAM_RECHECK_MS : undefined),
  ];
  journal.broadcast.onSignal('due', (time) => scheduler.expect(Date.parse(time)));
  const lifecycle = new Lifecycle({
    journal,
    store,
    cluster,
    config,
    runner,
    sessions,
    scheduler,
    poller,
    housekeeping,
    dueWork,
    clock,
    log,
  });

  const onSignalFromElsewhere = (name: Signal['name'], act: (id: string) => Promise<void>) =>
    journal.broadcast.onSignal(name, (id, source) => {
      if (source === 'here') return;
      act(id).catch((err) => log.warn({ err, id }, `Another node's "${name}" was not acted on`));
    });
  onSignalFromElsewhere('interrupt', (runId) => runs.interruptIfHere(runId));
  onSignalFromElsewhere('steer', (runId) => runs.steerIfHere(runId));
  onSignalFromElsewhere('thread_deleted', (threadId) => threads.cleanUpAfter(threadId));
  // The thread's MCP servers were started in the workspace that it has left.
  journal.broadcast.onSignal('thread_moved', (threadId) => void upstreams.releaseThread(threadId));

  return {
    grants,
    hostVisits,
    approvals,
    toolCalls,
    budgets,
    runs,
    replyFiles,
    recoverRuns,
    snapshots,
    changes,
    offers,
    followups,
    watches,
    threads,
    nodes,
    placement,
    commands,
    accounts,
    channels,
    revocations,
    automations,
    automationRuns,
    webhooks,
    posters,
    clients,
    tokens,
    readStatus,
    lifecycle,
  };
}

export type Core = ReturnType<typeof assembleCore>;
