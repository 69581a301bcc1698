// Everything that waits for a person. The overview lists it, and the title and the badges count it.

import { useQuery } from '@tanstack/react-query';
import { revealHidden } from '../../../src/base/text.ts';
import type { Approval, GatewayStatus, ListedRun, Pairing } from '../../../src/client/index.ts';
import { causeOf, needsPerson } from '../../../src/protocol/words/outcomes.ts';
import { waitingQuery } from '../approvals/waiting.ts';
import { formatTime, plural } from '../lib/format.ts';
import { useSteadyError } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { useStore } from '../lib/store.ts';
import { describeSpent, isSpent } from '../usage/measures.ts';
import { seenUntil } from './seen.ts';

export interface Trouble {
  key: string;
  /** The view where it is dealt with, whose badge counts it. */
  view?: string;
  tone: 'bad' | 'warning';
  title: string;
  detail?: string | null;
  verb: string;
  href?: string;
}

export type Need = Trouble | { key: string; view: 'approvals'; approval: Approval };

const MAX_RUNS = 100;
const MAX_PARKED = 20;
const CAUSE_LENGTH = 300;

/** There are no `needs` until every part has answered, so that the first order is the right one. */
export function useNeeds(): { needs?: Need[]; error: Error | null } {
  const since = useStore(seenUntil);
  const approvals = useQuery(waitingQuery);
  const status = useQuery(statusQuery);
  const troubles = useQuery({
    queryKey: ['runs', 'troubles', since],
    queryFn: () => fetchTroubles(since),
    refetchIntervalInBackground: true,
  });
  const errors = [useSteadyError(approvals), useSteadyError(status), useSteadyError(troubles)];
  const error = errors.find(Boolean) ?? null;
  if (!approvals.data || !status.data || !troubles.data) return { error };

  const asked = approvals.data.map(
    (approval): Need => ({ key: approval.approval_id, view: 'approvals', approval }),
  );
  return { needs: [...asked, ...troubles.data, ...troublesIn(status.data)], error };
}

async function fetchTroubles(since: string): Promise<Trouble[]> {
  const { runs, channels } = gateway();
  const [failed, interrupted, parked, { pairings }, usage] = await Promise.all([
    runs.list({ since, status: 'failed', limit: MAX_RUNS }),
    runs.list({ since, status: 'interrupted', limit: MAX_RUNS }),
    fetchParked(),
    channels.pairings(),
    gateway().usage({ days: 1 }),
  ]);
  const spent = usage.budgets.filter(isSpent).map(
    (budget): Trouble => ({
      key: `budget ${budget.agent_id} ${budget.name}`,
      view: 'usage',
      tone: 'bad',
      ...describeSpent(budget, usage.resets_at),
      verb: 'See usage',
    }),
  );
  const isWhole = !failed.next_cursor && !interrupted.next_cursor;
  return [
    ...spent,
    ...failuresAmong([...failed.runs, ...interrupted.runs], isWhole),
    ...parked.map(parkedRun),
    ...pairings.map(pairingRequest),
  ];
}

/** A parked run is listed for as long as it waits, even once it has been seen. */
async function fetchParked(): Promise<ListedRun[]> {
  const { threads, runs } = gateway();
  const waiting = await threads.list({ waiting_for: 'usage_limit', limit: MAX_PARKED });
  const lists = waiting.threads.flatMap(({ last_run }) =>
    last_run ? runs.list({ id_prefix: last_run.run_id }) : [],
  );
  return (await Promise.all(lists)).flatMap((list) => list.runs);
}

/** Runs that fail for one cause are listed once. `isWhole` is false if there are more runs than these. */
function failuresAmong(runs: ListedRun[], isWhole: boolean): Trouble[] {
  const unmended = runs.filter((run) => needsPerson(run) && !run.continues_at);
  return [...Map.groupBy(unmended, kindOf)].flatMap(([key, [run, ...earlier]]) => {
    if (!run?.error) return [];
    const name = run.thread_title ?? 'An untitled thread';
    const titles: Record<string, string> = {
      logged_out: `${run.agent_id} has lost its login`,
      budget_exceeded: 'A budget stopped work',
    };
    const ending = run.status === 'failed' ? 'Failed' : 'Cut off';
    const times = `${isWhole ? '' : 'at least '}${plural(earlier.length + 1, 'run')}`;
    const when = formatTime(run.ended_at ?? run.created_at);
    return {
      key,
      tone: 'bad',
      title: titles[run.error.code] ?? `${ending}: ${name}`,
      detail: `${earlier.length > 0 ? `In ${times}, last at` : 'At'} ${when}: ${causeOf(run.error, CAUSE_LENGTH)}`,
      verb: 'Open',
      href: hrefOf('threads', run.thread_id),
    };
  });
}

function kindOf({ error, agent_id, automation_id, thread_id }: ListedRun): string {
  if (error?.code === 'budget_exceeded') return error.code;
  return `${error?.code} ${error?.code === 'logged_out' ? agent_id : (automation_id ?? thread_id)}`;
}

function parkedRun({ run_id, thread_id, thread_title, error, continues_at }: ListedRun): Trouble {
  const sequel = continues_at && `It goes on by itself at ${formatTime(continues_at)}.`;
  return {
    key: run_id,
    tone: 'warning',
    title: `Waits out a limit: ${thread_title ?? 'An untitled thread'}`,
    detail: [sequel, error && causeOf(error, CAUSE_LENGTH)].filter(Boolean).join(' '),
    verb: 'Open',
    href: hrefOf('threads', thread_id),
  };
}

function pairingRequest({ account, sender, sender_name, code }: Pairing): Trouble {
  return {
    key: `pairing ${account} ${sender}`,
    view: 'channels',
    tone: 'warning',
    title: `${revealHidden(sender_name)} asks for access`,
    detail: `On ${account}, with the code ${code}.`,
    verb: 'Review',
  };
}

function troublesIn({ mcp_servers, changed_tools, channels, config }: GatewayStatus): Trouble[] {
  const troubles: Trouble[] = [];
  const add = (trouble: Omit<Trouble, 'key'>, key = trouble.title) =>
    troubles.push({ key, ...trouble });

  for (const { name, state, last_error: detail } of mcp_servers) {
    const title = `The MCP server ${name} ${state === 'failed' ? 'has failed' : 'needs a login'}`;
    if (state === 'failed') add({ view: 'servers', tone: 'bad', title, detail, verb: 'Open' });
    if (state === 'needs_login') add({ view: 'servers', tone: 'warning', title, verb: 'Log in' });
  }
  for (const { server, count, held } of changed_tools) {
    const title = `${plural(count, 'new or changed tool')} in ${server}`;
    const detail = held ? 'Withheld from agents until you accept.' : 'In use by agents already.';
    add({ view: 'servers', tone: 'warning', title, detail, verb: 'Review' }, `tools ${server}`);
  }
  for (const { name, state, last_error: detail } of channels) {
    const title = `The chat account ${name} has failed`;
    if (state === 'failed') add({ view: 'channels', tone: 'bad', title, detail, verb: 'Open' });
  }
  if (config.error) {
    const title = 'The config has a mistake';
    add({ view: 'gateway', tone: 'bad', title, detail: config.error, verb: 'Open' });
  }
  return troubles;
}
