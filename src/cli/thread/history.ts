import { Argument, type Command, Option } from 'commander';
import { formatJson } from '../../base/raw-json.ts';
import type { GaryxClient, ThreadEvent } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { connect } from '../shared/connect.ts';
import { describeEvent } from '../shared/describe.ts';
import { resolveThreadId } from '../shared/ids.ts';
import { invocation, shellQuote } from '../shared/invocation.ts';
import { wholeNumber } from '../shared/options.ts';
import { JSON_OPTION, type JsonFlag, localTime, note } from '../shared/output.ts';
import { EXPORT_FORMATS, type ExportFormat, exportThread, printEach } from './export.ts';

interface HistoryFlags extends JsonFlag {
  limit: number;
  before?: number;
  grep?: string;
  format?: ExportFormat;
}

const DEFAULT_LIMIT = 50;
const DETAIL_LENGTH = 300;
const WHOLE = Number.POSITIVE_INFINITY;

export function addHistoryCommand(thread: Command): void {
  thread
    .command('history')
    .description('show the conversation, with its tool calls')
    .addArgument(new Argument('[thread]').default(process.env.GARYX_THREAD_ID, '$GARYX_THREAD_ID'))
    .option('--limit <count>', 'how many of the newest entries', wholeNumber(), DEFAULT_LIMIT)
    .option('--before <number>', 'only entries before the one with this number', wholeNumber())
    .option('--grep <pattern>', 'only entries with this text or regular expression, in any case')
    .addOption(
      new Option('--format <format>', 'export it, and all of it unless --limit is given')
        .choices(EXPORT_FORMATS)
        .conflicts(['json', 'grep']),
    )
    .option(...JSON_OPTION)
    .action(showHistory);
}

async function showHistory(
  given: string | undefined,
  flags: HistoryFlags,
  command: Command,
): Promise<void> {
  if (!given) {
    throw new GaryxError(
      'invalid_request',
      'Give a thread id, or set GARYX_THREAD_ID. `garyx thread list` shows the ids.',
    );
  }
  const client = connect();
  const threadId = await resolveThreadId(client, given);
  if (flags.format) {
    const count = command.getOptionValueSource('limit') === 'default' ? undefined : flags.limit;
    return exportThread(client, threadId, { before: flags.before, count }, flags.format);
  }

  const page = await readPage(client, threadId, flags);
  if (flags.json) return printEach(asJson(page));
  // A match must be visible, so a search cuts nothing short.
  const detail = flags.grep ? WHOLE : DETAIL_LENGTH;
  await printEach(page.events.map((event) => entry(event, detail)));

  if (page.events.length === 0) note(flags.grep ? 'Nothing matches.' : 'Nothing here.');
  if (page.next_before !== null) {
    const words = ['thread', 'history', threadId, '--before', String(page.next_before)];
    if (flags.limit !== DEFAULT_LIMIT) words.push('--limit', String(flags.limit));
    if (flags.grep) words.push('--grep', flags.grep);
    note(`Earlier entries: ${invocation()} ${words.map(shellQuote).join(' ')}`);
  }
}

/** The newest events that the flags ask for, oldest first, however far back they lie. */
async function readPage(client: GaryxClient, threadId: string, flags: HistoryFlags) {
  const matches = matcher(flags.grep ?? '');
  const isWanted = (event: ThreadEvent) => {
    const text = describeEvent(event, WHOLE);
    return text === undefined ? flags.json && !flags.grep : matches(text);
  };
  const query = {
    order: 'newest',
    before_seq: flags.before,
    limit: flags.grep ? MAX_PAGE_SIZE : Math.min(2 * flags.limit, MAX_PAGE_SIZE),
  } as const;

  const found: ThreadEvent[] = [];
  const list = (cursor?: string) => client.threads.events(threadId, { ...query, cursor });
  for await (const { events } of client.pages(list)) {
    found.push(...events.filter(isWanted));
    if (found.length > flags.limit) break;
  }
  const events = found.slice(0, flags.limit).reverse();
  return { events, next_before: found.length > flags.limit ? (events[0]?.seq ?? null) : null };
}

/** An event at a time, since together they may be longer than a string can be. */
function* asJson(page: { events: ThreadEvent[]; next_before: number | null }) {
  const { events, next_before } = page;
  yield '{\n  "events": [';
  for (const event of events) {
    const json = formatJson(event, 2).replaceAll('\n', '\n    ');
    yield `    ${json}${event === events.at(-1) ? '' : ','}`;
  }
  yield `  ],\n  "next_before": ${next_before}\n}`;
}

/** Text such as "c++" or "$5" finds itself, whatever it would mean as a regular expression. */
function matcher(pattern: string): (text: string) => boolean {
  const contains = (text: string) => text.toLowerCase().includes(pattern.toLowerCase());
  try {
    const expression = new RegExp(pattern, 'im');
    return (text) => contains(text) || expression.test(text);
  } catch {
    return contains;
  }
}

/** Later lines are indented, so that no text can pass for an entry of its own. */
function entry(event: ThreadEvent, detail: number): string {
  const text = describeEvent(event, detail)?.replace(/\n(?=.)/g, '\n    ');
  return `#${event.seq} ${localTime(event.at)}  ${text}`;
}
