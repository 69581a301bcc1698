import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../base/clock.ts';
import { REDACTED } from '../../base/redactor/markers.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { isTimezone } from '../../config/schema/gateway.ts';
import type {
  ActivityList,
  Automation,
  AutomationList,
  CreateAutomation,
  PreviewSchedule,
  SchedulePreview,
  UpdateAutomation,
} from '../../protocol/automations.ts';
import type { IdQuery, PageQuery } from '../../protocol/common.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import { isTrigger } from '../../protocol/words/schedules.ts';
import type { Agents } from '../agents/agents.ts';
import type { Channels } from '../chat/channels.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { Store } from '../journal/store.ts';
import type { StoredAutomation } from '../journal/tables/automations.ts';
import { requireThread } from '../runs/queue.ts';
import { timezoneOf } from '../usage/calendar.ts';
import { requireAutomation } from './automation-runs.ts';
import { isBackingOff } from './outcomes.ts';
import { firstTime, timesFrom } from './schedules.ts';
import type { ToolWatches } from './triggers/tool-watches.ts';
import { newWebhookSecret } from './triggers/webhooks.ts';

const MAX_AUTOMATIONS = 1000;
const TIMES_SHOWN = 3;
const UNSET = {
  thread_id: null,
  agent_id: null,
  workspace_dir: null,
  node_id: null,
  reply_to: null,
  paused: false,
};

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  agents: Agents;
  workspaces: Workspaces;
  scheduler: Scheduler;
  cluster: Cluster;
  channels: Channels;
  toolWatches: ToolWatches;
  clock: Clock;
  gatewayUrl(): string;
}

/** Prompts on a schedule or a trigger, as people manage them. No agent can reach this. */
export class Automations {
  constructor(private readonly deps: Dependencies) {}

  async create(request: CreateAutomation, sender: string | null): Promise<Automation> {
    const { journal, config, toolWatches, clock } = this.deps;
    const automation = {
      automation_id: newId('automation'),
      timezone: timezoneOf(config.current),
      ...UNSET,
      ...(await this.#checked(request)),
      sender,
      created_at: isoTime(clock.now()),
      next_run_at: null,
      last_run_id: null,
      last_outcome: null,
      failures_in_a_row: 0,
    };
    await this.#checkWorktree(automation);
    const watching = await toolWatches.begin(automation);
    return journal.commit(async (tx) => {
      if ((await tx.automations.count()) >= MAX_AUTOMATIONS) {
        const message = `The gateway has reached its limit of ${MAX_AUTOMATIONS} automations. Delete one first.`;
        throw new GaryxError('limit_reached', message);
      }
      return this.#save(tx, { ...automation, watching }, { isRetimed: true });
    });
  }

  /** When it would run if it were saved now. */
  async preview(request: PreviewSchedule): Promise<SchedulePreview> {
    const { config, clock } = this.deps;
    const timing = { timezone: timezoneOf(config.current), ...(await this.#checked(request)) };
    const first = isTrigger(timing.schedule) ? undefined : firstTime(timing, clock.now());
    const next_times = timesFrom(timing, first, TIMES_SHOWN).map(isoTime);
    return { next_times, timezone: timing.timezone };
  }

  async get(automationId: string): Promise<Automation> {
    return this.#present(await requireAutomation(this.deps.store, automationId));
  }

  async list(query: IdQuery): Promise<AutomationList> {
    const { automations, next_cursor } = await this.deps.store.automations.list(query);
    return { automations: automations.map((one) => this.#present(one)), next_cursor };
  }

  /** What fell due or changed during a pause is not made up for. */
  async update(
    automationId: string,
    request: UpdateAutomation,
    sender: string | null,
  ): Promise<Automation> {
    const { store, journal, config, toolWatches } = this.deps;
    const { new_secret, ...fields } = request;
    const changes = { ...(await this.#checked(fields)), sender, failures_in_a_row: 0 };
    const seen = await requireAutomation(store, automationId);
    const wanted = withChanges(seen, changes, config.redactor);
    if (new_secret && wanted.schedule.kind !== 'webhook') {
      throw new GaryxError('invalid_request', 'Only an automation with a webhook has a secret.');
    }
    const differsIn = (...keys: (keyof StoredAutomation)[]) =>
      keys.some((key) => !isDeepStrictEqual(wanted[key], seen[key]));
    if (differsIn('worktree', 'agent_id', 'workspace_dir')) await this.#checkWorktree(wanted);
    const watchesAnew = differsIn('schedule', 'paused', 'thread_id', 'agent_id', 'workspace_dir');
    const renewed = {
      ...(watchesAnew && { watching: await toolWatches.begin(wanted) }),
      ...(new_secret && { webhook_secret: undefined }),
    };

    const saved = await journal.commit(async (tx) => {
      const before = await requireAutomation(tx, automationId);
      if (before.revision !== seen.revision) return undefined;
      const after = { ...withChanges(before, changes, config.redactor), ...renewed };
      const isResumed = seen.paused && !after.paused;
      const isRetimed = differsIn('schedule', 'timezone') || isResumed || isBackingOff(before);
      return this.#save(tx, after, { isRetimed });
    });
    // If somebody else has changed it meanwhile, the checks are made again on what they left.
    return saved ?? this.update(automationId, request, sender);
  }

  delete(automationId: string): Promise<Automation> {
    return this.deps.journal.commit(async (tx) => {
      const automation = await requireAutomation(tx, automationId);
      await tx.automations.delete(automationId);
      return this.#present({ ...automation, next_run_at: null });
    });
  }

  async activity(automationId: string, query: PageQuery): Promise<ActivityList> {
    await requireAutomation(this.deps.store, automationId);
    return this.deps.store.automations.activity(automationId, query);
  }

  async #checked<Fields extends UpdateAutomation>({ reply_to, ...fields }: Fields) {
    const { agents, workspaces, channels, cluster } = this.deps;
    const { agent_id, workspace_dir, timezone } = fields;
    if (timezone !== undefined && !isTimezone(timezone)) {
      const message = `"${timezone}" is no time zone. Use an IANA name, such as Europe/Prague.`;
      throw new GaryxError('invalid_request', message);
    }
    if (agent_id) agents.get(agent_id);
    const located = workspace_dir && {
      workspace_dir: await workspaces.locate(workspace_dir),
      node_id: cluster.nodeId,
    };
    const addressed = reply_to !== undefined && {
      reply_to: reply_to && (await channels.locate(reply_to)),
    };
    return { ...fields, ...located, ...addressed };
  }

  async #checkWorktree({ worktree, thread_id, agent_id, workspace_dir }: StoredAutomation) {
    if (!worktree || thread_id) return;
    const { agents, workspaces } = this.deps;
    await workspaces.requireRepository(
      workspace_dir ?? agents.get(agent_id ?? agents.defaultId()).workspace_dir,
    );
  }

  async #save(
    tx: Transaction,
    automation: StoredAutomation,
    { isRetimed }: { isRetimed: boolean },
  ) {
    const { thread_id, agent_id, workspace_dir, worktree, paused } = automation;
    if (thread_id && (agent_id || workspace_dir || worktree)) {
      throw new GaryxError(
        'invalid_request',
        'A thread has its own agent and workspace. Give either the thread or those.',
      );
    }
    if (thread_id && !paused) await requireThread(tx, thread_id);

    const { schedule, watching } = automation;
    const first = () =>
      isTrigger(schedule) ? null : isoTime(firstTime(automation, Date.parse(tx.now)));
    const timed = isRetimed ? first() : automation.next_run_at;
    const hasWebhook = schedule.kind === 'webhook';
    const newSecret =
      hasWebhook && !automation.webhook_secret
        ? newWebhookSecret(tx, automation.automation_id)
        : undefined;
    const saved = {
      ...automation,
      next_run_at: paused ? null : timed,
      webhook_secret: hasWebhook ? (newSecret ?? automation.webhook_secret) : undefined,
    };
    await tx.automations.save(saved);
    const due = watching?.poll_at ?? timed;
    if (due) tx.afterCommit(() => this.deps.scheduler.expect(Date.parse(due)));
    return this.#present(saved, newSecret);
  }

  #present(stored: StoredAutomation, secret?: string): Automation {
    const { next_run_at, last_run_id, node_id, revision, webhook_secret, watching, ...shown } =
      stored;
    const first = next_run_at ? Date.parse(next_run_at) : undefined;
    const url = `${this.deps.gatewayUrl()}/hooks/${stored.automation_id}`;
    return {
      ...shown,
      worktree: stored.worktree ?? false,
      next_times: timesFrom(shown, first, TIMES_SHOWN).map(isoTime),
      ...(webhook_secret && { webhook: { url, secret } }),
    };
  }
}

function withChanges(
  before: StoredAutomation,
  changes: Partial<StoredAutomation>,
  redactor: Redactor,
): StoredAutomation {
  // Naming one kind of target drops the other.
  const dropped = {
    ...(changes.thread_id && {
      agent_id: null,
      workspace_dir: null,
      node_id: null,
      worktree: false,
    }),
    ...(changes.workspace_dir && { thread_id: null }),
  };
  const after = { ...before, ...dropped, ...changes, revision: (before.revision ?? 0) + 1 };
  const shown = redactor.record(before);
  return {
    ...after,
    label: edited(before.label, shown.label, after.label),
    prompt: edited(before.prompt, shown.prompt, after.prompt),
    schedule: edited(before.schedule, shown.schedule, after.schedule),
  };
}

/** An editor sends back what it was shown, which must not put a marker in a secret's place. */
function edited<Value>(stored: Value, shown: Value, sent: Value): Value {
  if (isDeepStrictEqual(sent, shown) || isDeepStrictEqual(sent, stored)) return stored;
  if (shown === stored || !JSON.stringify(sent).includes(REDACTED)) return sent;
  throw new GaryxError(
    'invalid_request',
    `${REDACTED} stands for a secret in this automation, and would replace it. Write the value, or leave it out.`,
  );
}
