import type { Clock } from '../base/clock.ts';
import type { Logger } from '../base/logger.ts';
import type { Home } from '../config/home.ts';
import type { LiveConfig } from '../config/live.ts';
import type { AgentConfig } from '../config/schema.ts';
import type { Supervisor } from '../process/supervisor.ts';
import { Agents } from './agents/agents.ts';
import { Sessions } from './agents/sessions.ts';
import { AutomationRuns } from './automations/automation-runs.ts';
import { Automations } from './automations/automations.ts';
import { Accounts } from './chat/accounts.ts';
import type { OpenChannel } from './chat/channel.ts';
import { Channels } from './chat/channels.ts';
import { Commands } from './commands/commands.ts';
import { Attachments } from './files/attachments.ts';
import { Workspaces } from './files/workspaces.ts';
import { Followups } from './followups/followups.ts';
import { Watches } from './followups/watches.ts';
import type { Cluster } from './journal/cluster.ts';
import type { Journal } from './journal/journal.ts';
import { auditRetention, chatRetention } from './journal/retention.ts';
import { Scheduler } from './journal/scheduler.ts';
import type { Store } from './journal/store.ts';
import { Lifecycle } from './lifecycle.ts';
import type { Providers } from './runs/execution.ts';
import { Runner } from './runs/runner.ts';
import { Runs } from './runs/runs.ts';
import { statusReader } from './status.ts';
import { Nodes } from './threads/nodes.ts';
import { Placement } from './threads/placement.ts';
import { Threads } from './threads/threads.ts';
import { Tokens } from './tokens/tokens.ts';
import { Approvals } from './tools/approvals.ts';
import { Grants } from './tools/grants.ts';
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
  supervisor: Supervisor;
  upstreams: Upstreams;
  cluster: Cluster;
  providers: Providers;
  openChannel: OpenChannel;
  probe: AgentConfig;
  clock: Clock;
  log: Logger;
  gatewayUrl(): string;
}

/** Builds the core's parts, each from those above it. Each declares the ones that it uses. */
export function assembleCore(ports: Ports) {
  const { home, config, journal, cluster, clock } = ports;
  const base = { ...ports, duties: cluster.duties, redactor: config.redactor };
  const approvals = new Approvals(base);
  const parts = {
    ...base,
    approvals,
    budgets: new Budgets(base),
    agents: new Agents(config, ports.probe),
    attachments: new Attachments(home.attachments, ports.store),
    grants: new Grants(cluster),
    placement: new Placement(base),
    scheduler: new Scheduler(base),
    sessions: new Sessions({ ...base, scratchRoot: home.scratch }),
    toolCalls: new ToolCalls({ ...base, approvals }),
    workspaces: new Workspaces(base),
  };
  const followups = new Followups(parts);
  const runner = new Runner({ ...parts, followups });
  const runs = new Runs({ ...parts, runner });
  const threads = new Threads({ ...parts, runs });
  const watches = new Watches(parts);
  const automationRuns = new AutomationRuns({ ...parts, threads });
  const commands = new Commands({ ...parts, threads, runs, followups });
  const accounts = new Accounts({ ...parts, threads, commands });
  const channels = new Channels({ ...parts, accounts });
  const dueWork = [
    () => followups.fireDue(),
    () => watches.pollDue(),
    () => automationRuns.fireDue(),
    auditRetention(journal, config, clock),
    chatRetention(journal, clock),
    // Another node may schedule something, and then die.
    async () => (cluster.nodeId ? clock.now() + TEAM_RECHECK_MS : undefined),
  ];

  return {
    grants: parts.grants,
    toolCalls: parts.toolCalls,
    budgets: parts.budgets,
    approvals,
    followups,
    watches,
    runs,
    threads,
    automations: new Automations({ ...parts, channels }),
    automationRuns,
    tokens: new Tokens(parts),
    nodes: new Nodes(parts),
    placement: parts.placement,
    commands,
    accounts,
    channels,
    readStatus: statusReader({ ...parts, accounts }),
    lifecycle: new Lifecycle({ ...parts, runner, watches, dueWork }),
  };
}
