import type { Clock } from '../base/clock.ts';
import type { Logger } from '../base/logger.ts';
import type { Home } from '../config/home.ts';
import type { LiveConfig } from '../config/live.ts';
import type { AgentConfig } from '../config/schema/agents.ts';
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
import { Revocations } from './chat/access/revocations.ts';
import { Accounts } from './chat/accounts.ts';
import type { OpenChannel } from './chat/channel.ts';
import { Channels } from './chat/channels.ts';
import { chatRetention } from './chat/retention.ts';
import { Clients } from './clients/clients.ts';
import { Commands } from './commands/commands.ts';
import { Attachments } from './files/attachments/attachments.ts';
import { ReplyFiles } from './files/attachments/reply-files.ts';
import { Exposure } from './files/exposure.ts';
import { Git } from './files/git.ts';
import { type Chore, Housekeeping } from './files/housekeeping.ts';
import { FileChanges } from './files/snapshots/changes.ts';
import { Folders } from './files/snapshots/folder.ts';
import { snapshotPruning } from './files/snapshots/pruning.ts';
import { Snapshots } from './files/snapshots/snapshots.ts';
import { Workspaces } from './files/workspaces.ts';
import { Worktrees } from './files/worktrees/worktrees.ts';
import { Continuation } from './followups/continuation.ts';
import { Followups } from './followups/followups.ts';
import { Poller } from './followups/watches/poller.ts';
import { Watches } from './followups/watches/watches.ts';
import type { Signal } from './journal/broadcast.ts';
import type { Cluster } from './journal/cluster.ts';
import type { Journal } from './journal/journal.ts';
import { type DueWork, Scheduler } from './journal/scheduler.ts';
import type { Store } from './journal/store.ts';
import { Lifecycle } from './lifecycle.ts';
import { Dispatcher } from './runs/dispatcher.ts';
import { runRecovery } from './runs/recovery.ts';
import { Runner } from './runs/runner.ts';
import { Runs } from './runs/runs.ts';
import type { RunStage } from './runs/stage.ts';
import { statusReader } from './status.ts';
import { Deletion } from './threads/deletion.ts';
import { Nodes } from './threads/nodes/nodes.ts';
import { Placement } from './threads/nodes/placement.ts';
import { Offers } from './threads/offers.ts';
import { threadRetention } from './threads/retention.ts';
import { Threads } from './threads/threads.ts';
import { Tokens } from './tokens/tokens.ts';
import { Approvals } from './tools/approvals/approvals.ts';
import { ApprovalRequests } from './tools/approvals/requests.ts';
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
  const { home, config, store, journal, upstreams, cluster, alerts, probe, clock, log } = ports;
  const { duties } = cluster;

  const scheduler = new Scheduler(ports);
  const agents = new Agents(config, probe);
  const sessions = new Sessions({ ...ports, scratchRoot: home.scratch, stateRoot: home.sandboxes });
  const grants = new Grants(cluster);
  const approvals = new Approvals(journal);
  const approvalRequests = new ApprovalRequests(ports);
  const toolCalls = new ToolCalls({ ...ports, approvalRequests });
  const hostVisits = new HostVisits({ ...ports, toolCalls });
  const budgets = new Budgets(ports);
  const git = new Git(ports);
  const exposure = new Exposure(home);
  const worktrees = new Worktrees({ ...ports, agents, sessions, git, exposure });
  const workspaces = new Workspaces({ ...ports, agents, sessions, worktrees, exposure });
  const attachments = new Attachments(home.attachments, store, clock);
  const replyFiles = new ReplyFiles({
    ...ports,
    homeRoot: home.root,
    workspaces,
    redactor: config.redactor,
  });
  const followups = new Followups({ ...ports, scheduler });
  const continuation = new Continuation({ ...ports, followups, agents });

  const folders = new Folders({ ...ports, git });
  const snapshots = new Snapshots({ ...ports, agents, workspaces, folders });
  const changes = new FileChanges({ ...ports, folders, snapshots });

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
    ...ports,
    stages,
    agents,
    sessions,
    grants,
    toolCalls,
    approvalRequests,
    budgets,
    attachments,
  });
  const recoverRuns = runRecovery(stages);
  const dispatcher = new Dispatcher({
    ...ports,
    runNext: (threadId) => runner.runNext(threadId),
    limit: () => config.current.gateway.max_concurrent_runs,
  });
  const runs = new Runs({ ...ports, runner, dispatcher, attachments });
  const poller = new Poller({ ...ports, toolCalls, scheduler });
  const watches = new Watches({ ...ports, poller });
  const nodes = new Nodes({ ...ports, agents, recoverRuns });
  const placement = new Placement(ports);
  const deletion = new Deletion({ ...ports, workspaces, attachments, runs, sessions });
  const threads = new Threads({
    ...ports,
    agents,
    workspaces,
    attachments,
    sessions,
    placement,
    deletion,
  });
  const offers = new Offers({ ...ports, agents, attachments, sessions, workspaces });
  const commands = new Commands({
    ...ports,
    threads,
    runs,
    followups,
    approvals,
    changes,
    offers,
    agents,
  });
  const accounts = new Accounts({ ...ports, agents, threads, commands, approvals, duties });
  const channels = new Channels({ ...ports, accounts });
  const revocations = new Revocations({ ...ports, runs, followups });
  const automationRuns = new AutomationRuns({ ...ports, threads });
  const webhooks = new Webhooks({ ...ports, automationRuns });
  const toolWatches = new ToolWatches({ ...ports, agents, poller, automationRuns });
  const automations = new Automations({
    ...ports,
    agents,
    workspaces,
    scheduler,
    channels,
    toolWatches,
  });
  const posters = new Posters({ ...ports, duties });
  passOnUnanswered(ports);
  const clients = new Clients({ ...ports, agents, workspaces, grants, toolCalls });
  const tokens = new Tokens(ports);
  const readStatus = statusReader({ ...ports, agents, accounts });

  const chores: Chore[] = [
    (signal) => deletion.catchUp(signal),
    (signal) => worktrees.catchUp(signal),
    threadRetention({ ...ports, deletion }),
    (signal) => attachments.sweep(signal),
    snapshotPruning({ ...ports, folders }),
  ];
  const housekeeping = new Housekeeping({ ...ports, scheduler, chores });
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
    ...ports,
    runner,
    dispatcher,
    sessions,
    scheduler,
    poller,
    housekeeping,
    dueWork,
  });

  const onSignalFromElsewhere = (name: Signal['name'], act: (id: string) => Promise<void>) =>
    journal.broadcast.onSignal(name, (id, source) => {
      if (source === 'here') return;
      act(id).catch((err) => log.warn({ err, id }, `Another node's "${name}" was not acted on`));
    });
  onSignalFromElsewhere('interrupt', (runId) => runs.interruptIfHere(runId));
  onSignalFromElsewhere('steer', (runId) => runs.steerIfHere(runId));
  onSignalFromElsewhere('thread_deleted', (threadId) => deletion.cleanUpAfter(threadId));
  onSignalFromElsewhere('webhook_secret_made', (id) => webhooks.hideSecretOf(id));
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
