import type { Clock } from '../../base/clock.ts';
import { formatDuration, isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Problem } from '../../protocol/common.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Thread } from '../../protocol/threads.ts';
import { totalTokens } from '../../protocol/total-tokens.ts';
import {
  BudgetStatus,
  type UsageQuery,
  type UsageReport,
  type UsageTotals,
} from '../../protocol/usage.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store, Tables } from '../journal/store.ts';
import type { RunIdentity } from '../tools/grants.ts';
import { Denial } from '../tools/tool-results.ts';
import { Calendar, type Day, daysBefore } from './calendar.ts';

type BudgetName = BudgetStatus['name'];
type Spender = Pick<RunIdentity, 'threadId' | 'runId' | 'agentId'>;

const WARNING_SHARE = 0.8;
/** The budgets that a run goes on using up after it has started. */
const METERED: BudgetName[] = ['tokens_per_day', 'usd_per_day'];

const MEASURES: Record<BudgetName, (usage: UsageTotals) => number> = {
  runs_per_day: (usage) => usage.runs,
  tokens_per_day: totalTokens,
  // Sums of cents drift in floating point, and must not fall just short of a limit.
  usd_per_day: (usage) => Number(usage.cost_usd.toFixed(9)),
  searches_per_day: (usage) => usage.searches,
};

export const NO_USAGE: UsageTotals = {
  runs: 0,
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  cost_usd: 0,
  unpriced_runs: 0,
  searches: 0,
};

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  clock: Clock;
}

/** Counts what is used each day, and says when that must stop. */
export class Budgets {
  readonly #calendar = new Calendar();

  constructor(private readonly deps: Dependencies) {}

  today(): Day {
    return this.#calendar.dayAt(this.deps.clock.now(), this.deps.config.current);
  }

  /** As a stage, it counts a run that is starting, unless a budget forbids it: then it says which. */
  async admit(tx: Transaction, run: Run, thread: Thread): Promise<Problem | undefined> {
    const spender = { threadId: run.thread_id, runId: run.run_id, agentId: thread.agent_id };
    const spent = await this.#firstSpent(tx, spender.agentId, ['runs_per_day', ...METERED]);
    // Its cost is unknown until its CLI reports one.
    if (!spent) await this.charge(tx, spender, { runs: 1, unpriced_runs: 1 });
    return spent;
  }

  /** Why a run of this agent that is under way must stop, if it must. */
  stopReason(tables: Tables, agentId: string): Promise<Problem | undefined> {
    return this.#firstSpent(tables, agentId, METERED);
  }

  /** Counts a search before it is made, or throws. */
  async admitSearch(spender: Spender): Promise<void> {
    const { journal } = this.deps;
    const spent = await journal.commit(async (tx) => {
      const spent = await this.#firstSpent(tx, spender.agentId, ['searches_per_day']);
      if (!spent) await this.charge(tx, spender, { searches: 1 });
      return spent;
    });
    if (!spent) return;
    journal.notice(spender, spent.code, spent.message);
    throw new Denial(spent.message);
  }

  /** Adds to today's use, and warns the thread whose use takes a budget past 80%. */
  async charge(tx: Transaction, spender: Spender, amounts: Partial<UsageTotals>): Promise<void> {
    const { threadId, runId, agentId } = spender;
    const added = { ...NO_USAGE, ...amounts };
    await tx.usage.add({ day: this.today().date, agent_id: agentId, thread_id: threadId }, added);

    for (const budget of await this.#statuses(tx, [null, agentId])) {
      const { name, used, limit } = budget;
      const threshold = limit * WARNING_SHARE;
      if (used < threshold || used - MEASURES[name](added) >= threshold) continue;
      const message = `${describe(budget)} is ${Math.floor((100 * used) / limit)}% used. ${this.#whenReset()}`;
      const ids = { thread_id: threadId, run_id: runId };
      await tx.record({ type: 'notice', ...ids, code: 'budget_warning', message });
    }
  }

  async report({ by, days, agent_id, thread_id }: UsageQuery): Promise<UsageReport> {
    const { store, config } = this.deps;
    const { date: to, timezone, endsAt } = this.today();
    const filter = { from: daysBefore(to, days - 1), to, agent_id, thread_id };
    return {
      from: filter.from,
      to,
      timezone,
      usage: await store.usage.grouped(filter, by),
      total: await store.usage.total(filter),
      budgets: await this.#statuses(store, [null, ...Object.keys(config.current.agents)]),
      resets_at: isoTime(endsAt),
    };
  }

  async #firstSpent(tables: Tables, agentId: string, names: BudgetName[]) {
    const budgets = await this.#statuses(tables, [null, agentId]);
    const spent = budgets.find(({ name, used, limit }) => names.includes(name) && used >= limit);
    if (!spent) return undefined;
    const message = `${describe(spent)} is used up. ${this.#whenReset()} To go on now, raise it in garyx.json.`;
    return { code: 'budget_exceeded', message };
  }

  /** The budgets of these agents, where null is the gateway. Without any, nothing is read. */
  async #statuses(tables: Tables, agentIds: (string | null)[]): Promise<BudgetStatus[]> {
    const { gateway, agents } = this.deps.config.current;
    const statuses: BudgetStatus[] = [];
    for (const agent_id of agentIds) {
      const limits = agent_id === null ? gateway.budget : agents[agent_id]?.budget;
      let usage: UsageTotals | undefined;
      for (const name of BudgetStatus.shape.name.options) {
        const limit = limits?.[name];
        if (limit === undefined) continue;
        const { date } = this.today();
        usage ??= await tables.usage.total({
          from: date,
          to: date,
          agent_id: agent_id ?? undefined,
        });
        statuses.push({ agent_id, name, limit, used: MEASURES[name](usage) });
      }
    }
    return statuses;
  }

  #whenReset(): string {
    const { endsAt, timezone } = this.today();
    const wait = formatDuration(endsAt - this.deps.clock.now());
    return `It resets at midnight ${timezone} (${isoTime(endsAt)}), in ${wait}.`;
  }
}

function describe({ agent_id, name, limit }: BudgetStatus): string {
  const owner = agent_id === null ? 'gateway' : `agents.${agent_id}`;
  return `The budget ${owner}.budget.${name} (${limit})`;
}
