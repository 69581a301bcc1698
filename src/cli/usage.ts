import { type Command, Option } from 'commander';
import type { UsageReport } from '../client/index.ts';
import { totalTokens } from '../protocol/total-tokens.ts';
import type { UsageQuery, UsageTotals } from '../protocol/usage.ts';
import { connect } from './shared/connect.ts';
import { threadOption } from './shared/ids.ts';
import { AGENT_FLAGS } from './shared/new-thread.ts';
import { wholeNumber } from './shared/options.ts';
import { JSON_OPTION, type JsonFlag, localTime, printData, table } from './shared/output.ts';

interface UsageFlags extends JsonFlag, Pick<UsageQuery, 'by' | 'days'> {
  agentId?: string;
  threadId?: string;
}

export function addUsageCommand(program: Command): void {
  program
    .command('usage')
    .description('report runs, tokens, dollars and searches, and the state of the budgets')
    .addOption(
      new Option('--by <key>', 'one row for each')
        .choices(['day', 'agent', 'thread'])
        .default('day'),
    )
    .option('--days <count>', 'how many days, ending today', wholeNumber(1000), 7)
    .option(AGENT_FLAGS, "only this agent's")
    .option('--thread, --thread-id <thread>', "only this thread's")
    .option(...JSON_OPTION)
    .action(async (flags: UsageFlags) => {
      const client = connect();
      const { by, days, agentId: agent_id } = flags;
      const thread_id = await threadOption(client, flags);
      const report = await client.usage({ by, days, agent_id, thread_id });
      printData(flags, report, () => describe(report, by));
    });
}

function describe(report: UsageReport, by: UsageFlags['by']): string {
  const { from, to, timezone, usage, total, budgets } = report;
  const parts = [
    `From ${from} to ${to} (${timezone})`,
    table([
      [by.toUpperCase(), 'RUNS', 'TOKENS', 'DOLLARS', 'SEARCHES'],
      ...usage.map((row) => cells(row.key, row)),
      cells('Total', total),
    ]),
  ];
  if (total.unpriced_runs > 0) {
    parts.push(`No price was reported for ${total.unpriced_runs} of these runs.`);
  }
  if (budgets.length > 0) {
    const rows = budgets.map(({ agent_id, name, used, limit }) => [
      name,
      agent_id ?? 'the gateway',
      `${count(used)} of ${count(limit)}`,
    ]);
    parts.push(`\n${table([['BUDGET', 'FOR', 'USED TODAY'], ...rows])}`);
    parts.push(`Budgets reset at ${localTime(report.resets_at)}.`);
  }
  return parts.join('\n');
}

function cells(key: string, totals: UsageTotals): string[] {
  const { runs, searches } = totals;
  return [key, count(runs), count(totalTokens(totals)), dollars(totals), count(searches)];
}

function dollars({ cost_usd, unpriced_runs }: UsageTotals): string {
  if (unpriced_runs === 0) return cost_usd.toFixed(2);
  return cost_usd > 0 ? `at least ${cost_usd.toFixed(2)}` : 'unknown';
}

function count(amount: number): string {
  return amount.toLocaleString('en-US', { maximumFractionDigits: 2 });
}
