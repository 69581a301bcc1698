// A thread as a document. It is read and written a page at a time, so any length will do.

import { once } from 'node:events';
import { formatJson, stringifyLine } from '../../base/raw-json.ts';
import type { GaryxClient, Thread, ThreadEvent } from '../../client/index.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { speakerOf } from '../../protocol/origins.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import { describeEvent } from '../shared/describe.ts';
import { outputClosed, print } from '../shared/output.ts';

export const EXPORT_FORMATS = ['markdown', 'jsonl'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

type Events = AsyncIterable<ThreadEvent>;

/** The newest `count` events before the one with the number `before`. By default, all. */
interface Range {
  before?: number;
  count?: number;
}

export async function exportThread(
  client: GaryxClient,
  threadId: string,
  range: Range,
  format: ExportFormat,
): Promise<void> {
  const thread = await client.threads.get(threadId);
  const events = eventsIn(client, thread, range);
  await printEach(format === 'jsonl' ? asJsonLines(events) : asMarkdown(thread, events));
}

/** A slow reader holds up the blocks, which would otherwise pile up in memory. */
export async function printEach(blocks: AsyncIterable<string> | Iterable<string>): Promise<void> {
  for await (const block of blocks) {
    if (outputClosed.aborted) return;
    print(block);
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(() => {});
  }
}

async function* eventsIn(client: GaryxClient, thread: Thread, { before, count }: Range): Events {
  // Events are numbered without gaps, so the start of the range needs no search.
  const before_seq = Math.min(before ?? Number.POSITIVE_INFINITY, thread.last_seq + 1);
  const after_seq = count ? Math.max(0, before_seq - 1 - count) : 0;
  const query = { after_seq, before_seq, limit: MAX_PAGE_SIZE };
  const list = (cursor?: string) => client.threads.events(thread.thread_id, { ...query, cursor });
  for await (const { events } of client.pages(list)) yield* events;
}

async function* asJsonLines(events: Events) {
  for await (const event of events) yield stringifyLine(event);
}

async function* asMarkdown(thread: Thread, events: Events) {
  yield `# ${plain(thread.title || 'Untitled thread')}\n\n\`${thread.thread_id}\``;
  const toolsInFlight = new Map<string, string>();
  for await (const event of events) {
    const block = blockOf(event, toolsInFlight);
    if (block) yield `\n${block}`;
  }
}

function blockOf(event: ThreadEvent, toolsInFlight: Map<string, string>): string | undefined {
  switch (event.type) {
    case 'run_queued': {
      const speaker = speakerOf(event);
      const files = event.attachments.map(({ name }) => `\n\nAttached: ${plain(name)}`);
      return `## ${plain(speaker)}, ${event.at}\n\n${quoted(event.prompt)}${files.join('')}`;
    }
    case 'run_started':
      return `## ${plain(event.agent_id)}, ${event.at}`;
    case 'text':
      return quoted(event.text);
    case 'tool_started': {
      const tool = plain(qualifiedName(event));
      toolsInFlight.set(event.call_id, tool);
      return `Call of ${tool}:\n\n${fenced(formatJson(event.arguments ?? {}, 2), 'json')}`;
    }
    case 'tool_ended': {
      const tool = toolsInFlight.get(event.call_id) ?? 'a call';
      toolsInFlight.delete(event.call_id);
      const summary = `Result of ${tool} (${event.outcome}, ${Math.round(event.duration_ms)} ms)`;
      return event.result ? `${summary}:\n\n${fenced(event.result)}` : `${summary}.`;
    }
    default: {
      const text = describeEvent(event, Number.POSITIVE_INFINITY);
      return text && plain(text);
    }
  }
}

/** A message keeps its own Markdown. In a quote, a fence that it leaves open ends with it. */
function quoted(text: string): string {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  return lines.map((line) => (line ? `> ${line}` : '>')).join('\n');
}

function fenced(text: string, language = ''): string {
  let fence = '```';
  while (text.includes(fence)) fence += '`';
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#&~|]/g, '\\$&');
}
