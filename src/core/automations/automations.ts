import { REDACTED } from '../../base/redactor/markers.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { isTimezone } from '../../config/schema.ts';
import type {
  ActivityList,
  Automation,
  AutomationList,
  CreateAutomation,
  UpdateAutomation,
} from '../../protocol/automations.ts';
import type { IdQuery, PageQuery } from '../../protocol/common.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import type { Agents } from '../agents/agents.ts';
import type { Channels } from '../chat/channels.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { Store, StoredAutomation, Tables } from '../journal/store.ts';
import { requireThread } from '../runs/queue.ts';
import { timezoneOf } from '../usage/calendar.ts';
import { firstTime, timesFrom } from './schedules.ts';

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
}

/** Prompts on a schedule, as people manage them. No agent can reach this. */
export class Automations {
  constructor(private readonly deps: Dependencies) {}

  async create(request: CreateAutomation, sender: string | null): Promise<Automation> {
    const fields = await this.#checked(request);
    return this.deps.journal.commit(async (tx) => {
      if ((await tx.automations.count()) >= MAX_AUTOMATIONS) {
        const message = `The gateway has reached its limit of ${MAX_AUTOMATIONS} automations. Delete one first.`;
        throw new GaryxError('limit_reached', message);
      }
      const automation = {
        automation_id: newId('automation'),
        timezone: timezoneOf(this.deps.config.current),
        ...UNSET,
        ...fields,
        sender,
        created_at: tx.now,
        next_run_at: null,
        last_run_id: null,
      };
      return this.#save(tx, automation, true);
    });
  }

  async get(automationId: string): Promise<Automation> {
    return present(await requireAutomation(this.deps.store, automationId));
  }

  async list(query: IdQuery): Promise<AutomationList> {
    const { automations, next_cursor } = await this.deps.store.automations.list(query);
    return { automations: automations.map(present), next_cursor };
  }

  /** What fell due during a pause is not made up for. */
  async update(
    automationId: string,
    request: UpdateAutomation,
    sender: string | null,
  ): Promise<Automation> {
    const changes = await this.#checked(request);
    return this.deps.journal.commit(async (tx) => {
      const before = await requireAutomation(tx, automationId);
      // Naming one kind of target drops the other.
      const dropped = {
        ...(changes.thread_id && { agent_id: null, workspace_dir: null, node_id: null }),
        ...(changes.workspace_dir && { thread_id: null }),
      };
      const after = { ...before, ...dropped, ...changes, sender };
      for (const field of ['label', 'prompt'] as const) {
        after[field] = edited(before[field], tx.redactor.text(before[field]), after[field]);
      }
      const timingOf = ({ schedule, timezone }: StoredAutomation) =>
        JSON.stringify([schedule, timezone]);
      const isRetimed = timingOf(after) !== timingOf(before) || (before.paused && !after.paused);
      return this.#save(tx, after, isRetimed);
    });
  }

  delete(automationId: string): Promise<Automation> {
    return this.deps.journal.commit(async (tx) => {
      const automation = await requireAutomation(tx, automationId);
      await tx.automations.delete(automationId);
      return present({ ...automation, next_run_at: null });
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

  async #save(tx: Transaction, automation: StoredAutomation, isRetimed: boolean) {
    const { thread_id, agent_id, workspace_dir, paused } = automation;
    if (thread_id && (agent_id || workspace_dir)) {
      throw new GaryxError(
        'invalid_request',
        'A thread has its own agent and workspace. Give either the thread or those.',
      );
    }
    if (thread_id && !paused) await requireThread(tx, thread_id);

    const timed = isRetimed
      ? isoTime(firstTime(automation, Date.parse(tx.now)))
      : automation.next_run_at;
    const saved = { ...automation, next_run_at: paused ? null : timed };
    await tx.automations.save(saved);
    if (timed) tx.afterCommit(() => this.deps.scheduler.expect(Date.parse(timed)));
    return present(saved);
  }
}

export async function requireAutomation(tables: Tables, automationId: string) {
  const automation = await tables.automations.get(automationId);
  if (automation) return automation;
  const message = `There is no automation "${automationId}". See \`garyx automation list\`.`;
  throw new GaryxError('not_found', message);
}

/** An editor sends back what it was shown, which must not put a marker in a secret's place. */
function edited(stored: string, shown: string, sent: string): string {
  if (sent === shown || sent === stored) return stored;
  if (shown === stored || !sent.includes(REDACTED)) return sent;
  throw new GaryxError(
    'invalid_request',
    `${REDACTED} stands for a secret in this automation, and would replace it. Write the value, or leave it out.`,
  );
}

function present(stored: StoredAutomation): Automation {
  const { next_run_at, last_run_id: _run, node_id: _node, ...automation } = stored;
  const first = next_run_at ? Date.parse(next_run_at) : undefined;
  return { ...automation, next_times: timesFrom(automation, first, TIMES_SHOWN).map(isoTime) };
}
