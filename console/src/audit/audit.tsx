import { useQuery } from '@tanstack/react-query';
import type { ToolCall } from '../../../src/client/index.ts';
import { isId } from '../../../src/protocol/ids.ts';
import type { ToolCallQuery, ToolOutcome } from '../../../src/protocol/tool-calls.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { formatSpan, gistOfArguments, personName, toolName } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { hrefOf, useParams, withParams } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { ThreadLink } from '../threads/link.tsx';
import { RunLinks } from '../threads/run-links.tsx';
import { Arguments } from '../ui/arguments.tsx';
import { Badge, labelOf } from '../ui/badge.tsx';
import { CodeBlock } from '../ui/code.tsx';
import { IconButton } from '../ui/controls.tsx';
import { Entry } from '../ui/entry.tsx';
import { Facts, Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { LiveList } from '../ui/steady.tsx';
import { Ago } from '../ui/time.tsx';

const OUTCOMES: ToolOutcome[] = ['ok', 'error', 'denied', 'cancelled'];
const PAGE_SIZE = 50;
/** Each request looks through up to 1,000 calls. "Show more" goes on from there. */
const REQUESTS_PER_SEARCH = 20;

type Filter = Partial<Pick<ToolCallQuery, 'q' | 'server' | 'outcome' | 'thread_id'>>;

export function Audit() {
  const [{ q, server, thread, open, pages, ...params }, setParams] = useParams();
  const outcome = OUTCOMES.find((one) => one === params.outcome);
  const filter = { q, server, outcome, thread_id: thread };
  const list = usePagedList(
    {
      queryKey: ['tool-calls', filter],
      fetchPage: (cursor, { signal }) => {
        const pageCount = cursor ? 1 : Math.max(Number(pages) || 1, 1);
        return fetchCalls(filter, PAGE_SIZE * pageCount, cursor, signal);
      },
      itemsOf: (page) => page.calls,
    },
    // A search can take many requests, so it is not polled.
    q ? { refetchInterval: false } : {},
  );
  const empty = (
    <Empty icon="list" title={list.hasNextPage ? 'None among the newest calls' : 'No such calls'}>
      Every call that crosses the gateway is kept here, even once its thread is deleted.
    </Empty>
  );
  // The address keeps the open call, and how many pages a reload must fetch to reach it.
  const toggle = (id: string, index: number) => {
    const depth = index >= PAGE_SIZE ? String(Math.floor(index / PAGE_SIZE) + 1) : undefined;
    setParams(id === open ? { open: undefined } : { open: id, pages: depth });
  };

  return (
    <Page title="Audit" summary="Who called which tool, with what, and how it went. Newest first.">
      <div className="section">
        <Filters />
        <LiveList
          key={JSON.stringify(filter)}
          list={list}
          empty={empty}
          keyOf={(call) => call.call_id}
        >
          {(rows) => (
            <ul className="rows" aria-label="Calls">
              {rows.map(({ key, item }, index) => (
                <Entry
                  key={key}
                  name={toolName(item)}
                  gist={gistOfArguments(item.arguments)}
                  outcome={<Badge state={item.outcome} />}
                  when={<Ago at={item.started_at} />}
                  isOpen={key === open}
                  onToggle={() => toggle(key, index)}
                >
                  <Details call={item} />
                </Entry>
              ))}
            </ul>
          )}
        </LiveList>
      </div>
    </Page>
  );
}

async function fetchCalls(
  filter: Filter,
  count: number,
  from: string | undefined,
  signal: AbortSignal,
) {
  const calls: ToolCall[] = [];
  let cursor = from;
  for (let requests = 0; requests < REQUESTS_PER_SEARCH && calls.length < count; requests++) {
    signal.throwIfAborted();
    const query = { ...filter, order: 'newest', limit: PAGE_SIZE, cursor } as const;
    const page = await gateway().toolCalls.list(query);
    calls.push(...page.tool_calls);
    cursor = page.next_cursor ?? undefined;
    if (!cursor) break;
  }
  return { calls, next_cursor: cursor ?? null };
}

function Filters() {
  const [{ q = '', server = '', outcome = '', thread }, setParams] = useParams();
  const configured = useQuery(statusQuery).data?.mcp_servers.map(({ name }) => name) ?? [];
  const servers = new Set([...configured, 'garyx', NETWORK, ...(server ? [server] : [])]);
  const narrow = (name: string, value?: string) =>
    setParams({ [name]: value, open: undefined, pages: undefined });
  return (
    <search className="actions filters">
      <input
        type="search"
        aria-label="Search the calls"
        placeholder="Search tools, arguments, errors"
        maxLength={500}
        value={q}
        onChange={({ target }) => narrow('q', target.value)}
      />
      <select
        aria-label="Server"
        value={server}
        onChange={({ target }) => narrow('server', target.value)}
      >
        <option value="">All servers</option>
        {[...servers].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <select
        aria-label="Outcome"
        value={outcome}
        onChange={({ target }) => narrow('outcome', target.value)}
      >
        <option value="">All outcomes</option>
        {OUTCOMES.map((one) => (
          <option key={one} value={one}>
            {labelOf(one)}
          </option>
        ))}
      </select>
      {thread && (
        <span className="chip">
          <span className="clip">
            <ThreadLink id={thread} />
          </span>
          <IconButton icon="close" label="Show every thread" onClick={() => narrow('thread')} />
        </span>
      )}
    </search>
  );
}

function Details({ call }: { call: ToolCall }) {
  const { thread_id, run_id, schedule_id, answered_by, error } = call;
  return (
    <>
      <Arguments value={call.arguments} />
      {error && <CodeBlock label={call.outcome === 'denied' ? 'Why' : 'Error'} text={error} />}
      <Facts>
        {new Date(call.started_at).toLocaleString()}
        {call.outcome !== 'denied' && `took ${formatSpan(call.duration_ms)}`}
        {`${call.agent_id}, for ${personName(call)}`}
        {answered_by && `answered by ${personName(answered_by)}`}
        {schedule_id &&
          `a poll for ${isId('automation', schedule_id) ? 'an automation' : 'a watch'}`}
        {isId('connection', run_id) && 'from a client of garyx mcp serve'}
      </Facts>
      {thread_id && (
        <RunLinks run={schedule_id ? { thread_id, run_id: '' } : call}>
          <a href={withParams(hrefOf('audit'), { thread: thread_id })}>Its other calls</a>
        </RunLinks>
      )}
    </>
  );
}
