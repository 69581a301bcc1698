import { type Command, InvalidArgumentError, Option } from 'commander';
import { formatDuration, isoTime, oneLine } from '../base/text.ts';
import type { GaryxClient, ListedRun } from '../client/index.ts';
import { shortId } from '../protocol/ids.ts';
import { ORIGIN_NAMES } from '../protocol/origins.ts';
import { listAll } from '../protocol/pages.ts';
import { RunStatus } from '../protocol/runs.ts';
import { totalTokens } from '../protocol/total-tokens.ts';
import { summaryLine } from '../protocol/words/changes.ts';
import { causeOf, needsPerson, outcomeOf } from '../protocol/words/outcomes.ts';
import { connect } from './shared/connect.ts';
import { runnable } from './shared/invocation.ts';
import { wholeNumber } from './shared/options.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printData, table } from './shared/output.ts';

const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });
const HEADINGS = [
  'RUN',
  'THREAD',
  'OUTCOME',
  'QUEUED',
  'ORIGIN',
  'AGENT',
  'TOOK',
  'USAGE',
  'FILES',
];

/** A run stands in the first section that takes it. */
const SECTIONS: [string, (run: ListedRun) => boolean][] = [
  ['Waiting for you', ({ waiting_for }) => waiting_for === 'approval' || waiting_for === 'answer'],
  ['Went wrong', (run) => needsPerson(run) && !run.continues_at],
  ['Not finished', (run) => !run.ended_at || run.waiting_for !== null],
  ['Ended', () => true],
];

interface Flags extends JsonFlag {
  since?: string;
  status?: RunStatus;
  origin?: ListedRun['origin'];
  agentId?: string;
  limit: number;
}

export function addRunsCommand(program: Command): void {
  program
    .command('runs')
    .description('show what happened in every thread, with what needs you first')
    .option('--since <time>', 'such as 12h, 3d or 2027-03-01T22:00; by default, 24h', parseSince)
    .addOption(new Option('--status <status>', 'only these').choices(RunStatus.options))
    .addOption(new Option('--origin <origin>', 'only these').choices(ORIGIN_NAMES))
    .option('--agent, --agent-id <id>', "only this agent's")
    .option('--limit <count>', 'how many', wholeNumber(10_000), 50)
    .option(...JSON_OPTION)
    .action(list);
}

async function list({ since = parseSince('24h'), ...flags }: Flags): Promise<void> {
  const found = await fetchRuns(connect(), { ...flags, since });
  const runs = found
    .sort((a, b) => sectionOf(a) - sectionOf(b) || b.created_at.localeCompare(a.created_at))
    .slice(0, flags.limit);
  printData(flags, { runs }, () => report(runs));

  if (found.length > runs.length) note('There are more. Raise --limit to see them.');
  if (runs.length === 0 && !flags.json) note(`No runs since ${localTime(since)}.`);
}

/**
 * Each status is asked for by itself, or a busy night's successes would crowd out its one failure.
 * They go in the order of a run's life, so one that moves on meanwhile is seen again, and not lost.
 */
async function fetchRuns(client: GaryxClient, flags: Flags): Promise<ListedRun[]> {
  const { since, origin, agentId: agent_id, limit } = flags;
  const found = new Map<string, ListedRun>();
  for (const status of flags.status ? [flags.status] : RunStatus.options) {
    const runs = await listAll(
      (page) => client.runs.list({ ...page, status, since, origin, agent_id }),
      (page) => page.runs,
      limit + 1,
    );
    for (const run of runs) found.set(run.run_id, run);
  }
  // A weekly limit parks a run for longer than any night.
  const { threads } = await client.threads.list({ waiting_for: 'usage_limit', limit: 100 });
  for (const { last_run } of threads) {
    if (!last_run || found.has(last_run.run_id)) continue;
    const query = { id_prefix: last_run.run_id, status: flags.status, origin, agent_id };
    const [run] = (await client.runs.list(query)).runs;
    if (run?.waiting_for) found.set(run.run_id, run);
  }
  return [...found.values()];
}

function sectionOf(run: ListedRun): number {
  return SECTIONS.findIndex(([, takes]) => takes(run));
}

function report(runs: ListedRun[]): string {
  if (runs.length === 0) return '';
  const [headings = '', ...rows] = table([[...HEADINGS, 'TITLE'], ...runs.map(row)]).split('\n');
  const sections = SECTIONS.flatMap(([name], section) => {
    const lines = runs.flatMap((run, index) =>
      sectionOf(run) === section
        ? [rows[index], ...[...remarksOn(run), ...remarksOnChanges(run)].map((one) => `  ${one}`)]
        : [],
    );
    return lines.length > 0 ? ['', `${name}:`, ...lines] : [];
  });
  return [headings, ...sections].join('\n');
}

function row(run: ListedRun): string[] {
  const { started_at, ended_at, usage, changes } = run;
  const end = ended_at ? Date.parse(ended_at) : Date.now();
  const cost = usage?.cost_usd ? `, $${usage.cost_usd.toFixed(2)}` : '';
  return [
    shortId(run.run_id),
    shortId(run.thread_id),
    outcomeOf(run),
    localTime(run.created_at).slice(5, -3),
    run.origin,
    run.agent_id ?? '',
    started_at ? formatDuration(end - Date.parse(started_at)) : '',
    usage ? `${COMPACT.format(totalTokens(usage))} tokens${cost}` : '',
    changes ? `${changes.files} (+${changes.additions} -${changes.deletions})` : '',
    oneLine(run.thread_title ?? '', 40),
  ];
}

function remarksOn(run: ListedRun): string[] {
  const { thread_id, error, waiting_for, continues_at, continuation_run_id } = run;
  if (waiting_for === 'approval' || waiting_for === 'answer') {
    return [runnable(`See \`garyx approval list --thread ${shortId(thread_id)}\`.`)];
  }
  if (!error) return [];
  if (continuation_run_id)
    return [causeOf(error), `Run ${shortId(continuation_run_id)} went on with it.`];
  if (continues_at) return [causeOf(error), `It goes on at ${localTime(continues_at)}.`];
  return needsPerson(run) ? [runnable(oneLine(error.message, 800))] : [];
}

function remarksOnChanges({ changes, undone_at }: ListedRun): string[] {
  // The warning outlasts an undo, which does not reach the files that were left out.
  const warning = changes?.runs_later ? [summaryLine(changes)] : [];
  return undone_at ? [...warning, `Its changes were undone at ${localTime(undone_at)}.`] : warning;
}

function parseSince(value: string): string {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(s|m|h|d|w)(?:in)?$/i.exec(value) ?? [];
  // A date alone would be read as midnight in UTC.
  const written = /^\d{4}-\d\d-\d\d$/.test(value) ? `${value}T00:00` : value;
  const time = /^\d{4}-\d\d-\d\d/.test(value)
    ? Date.parse(written)
    : Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? Number.NaN);
  if (!Number.isNaN(time)) return isoTime(Math.max(time, 0));
  throw new InvalidArgumentError(
    'Give a span such as 30m, 12h or 3d, or a time: 2027-03-01T22:00.',
  );
}
