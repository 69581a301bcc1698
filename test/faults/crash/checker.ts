// Holds what the gateways now say against what they acknowledged and what the ledger saw.
import { spawnSync } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import { readLedger } from './ledger.mjs';
import { anyGateway } from './load.ts';

const CUT_OFF = ['gateway_crashed'];

/**
 * Call it after `load.finish()`. `checkDatabase` gives a sentence for each fault that it finds, and
 * `cutOffCodes` are the errors with which a kill may end a run. `broken` is empty if all is well,
 * and `counts` shows how much was put to the test.
 */
export async function checkPromises(options) {
  const { urls, token, record, ledger, checkDatabase, cutOffCodes = CUT_OFF } = options;
  const entries = readLedger(ledger);
  const witnessed = (type) => entries.filter((entry) => entry.type === type);
  const stored = await readEverything(anyGateway(urls, token), record);
  const facts = { ...stored, record, witnessed, cutOffCodes };

  const checks = [
    messages,
    order,
    outcomes,
    events,
    followups,
    automations,
    toolCalls,
    auditRows,
    polls,
    approvals,
  ];
  const { runs } = stored;
  return {
    broken: [...checks.flatMap((check) => [...check(facts)]), ...(await checkDatabase())],
    counts: {
      messages: record.messages.length,
      completed: runs.filter((run) => run.status === 'completed').length,
      cut_off: runs.filter((run) => cutOffCodes.includes(run.error?.code)).length,
      followups: runs.filter((run) => run.origin === 'followup').length,
      automations: runs.filter((run) => run.origin === 'automation').length,
      polls: witnessed('polled').length,
      tool_calls: stored.calls.length,
      approvals: record.decisions.size,
      events: stored.events.length,
    },
  };
}

/** The agents, servers and strays of the ledger that are still running. */
export function survivors(ledger) {
  const pids = readLedger(ledger).flatMap((entry) => (entry.type === 'process' ? entry.pid : []));
  const { stdout } = spawnSync('ps', ['-ww', '-o', 'pid=,args=', '-p', pids.join()], {
    encoding: 'utf8',
  });
  // A pid that has been reused, or a zombie's, has other arguments.
  return stdout.split('\n').filter((line) => line.includes(ledger));
}

async function readEverything(call, { threads: threadIds, automations: [automationId] }) {
  const all = (key, list) =>
    call(async (client) => {
      const items = [];
      const page = (cursor) => list(client, { cursor, limit: 1000 });
      for await (const result of client.pages(page)) items.push(...result[key]);
      return items;
    });
  const ofThreads = async (key) => {
    const lists = threadIds.map((id) => all(key, ({ threads }, query) => threads[key](id, query)));
    return (await Promise.all(lists)).flat();
  };
  return {
    runs: await ofThreads('runs'),
    events: await ofThreads('events'),
    activity: await all('activity', (c, query) => c.automations.activity(automationId, query)),
    calls: await all('tool_calls', (client, query) => client.toolCalls.list(query)),
    questions: await all('approvals', (c, query) => c.approvals.list({ ...query, status: 'any' })),
  };
}

const jobOf = (run) => /job (\S+) \w+$/.exec(run.prompt)?.[1];
const idsOf = (items) => items.map((item) => item.run_id);

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return (key) => groups.get(key) ?? [];
}

function* messages({ record, runs }) {
  const runsOf = grouped(runs, jobOf);
  for (const { job, run_id } of record.messages) {
    const found = idsOf(runsOf(job));
    if (!isDeepStrictEqual(found, [run_id])) {
      yield `The message ${job} was acknowledged as ${run_id}, and has the runs [${found}].`;
    }
  }
}

function* order({ record, runs, events, witnessed }) {
  for (const threadId of record.threads) {
    const own = (items) => items.filter((item) => item.thread_id === threadId);
    const sent = idsOf(own(runs).filter((run) => run.origin === 'message'));
    if (!isDeepStrictEqual(sent, idsOf(own(record.messages)))) {
      yield `${threadId} does not list its messages as they were acknowledged.`;
    }

    const started = idsOf(own(witnessed('started')));
    const once = new Set(started);
    if (once.size < started.length) yield `An agent was started twice for a run of ${threadId}.`;
    if (
      !isDeepStrictEqual(
        [...once],
        idsOf(own(runs)).filter((id) => once.has(id)),
      )
    ) {
      yield `The agents of ${threadId} were started out of order, or for no run.`;
    }

    let running;
    for (const { type, run_id } of own(events)) {
      if (type === 'run_started' && running) yield `${run_id} started while ${running} ran.`;
      if (type === 'run_started') running = run_id;
      if (type === 'run_ended' && run_id === running) running = undefined;
    }
  }
}

function* outcomes({ record, runs, cutOffCodes }) {
  for (const run of runs) {
    const { run_id, status, error, text, started_at } = run;
    const wasCutOff = started_at && cutOffCodes.includes(error?.code);
    const isRight =
      status === 'completed'
        ? text === `done ${jobOf(run)}`
        : status === 'interrupted' && (wasCutOff || record.interrupted.has(run_id));
    if (!isRight) yield `The run of ${jobOf(run)} is ${status}: ${error?.message ?? text}`;
  }
}

function* events({ record, runs, events }) {
  const ofThread = grouped(events, (event) => event.thread_id);
  for (const threadId of record.threads) {
    if (ofThread(threadId).some(({ seq }, index) => seq !== index + 1)) {
      yield `The events of ${threadId} have a gap.`;
    }
    const seen = record.seen.filter((event) => event.thread_id === threadId);
    const index = seen.findIndex((event, n) => !isDeepStrictEqual(event, ofThread(threadId)[n]));
    if (index !== -1) yield `A reader's event ${index + 1} of ${threadId} is not the stored one.`;
  }

  const ofRun = grouped(events, (event) => `${event.run_id} ${event.type}`);
  for (const run of runs) {
    const count = (type) => ofRun(`${run.run_id} ${type}`).length;
    const found = ['run_queued', 'run_started', 'run_ended', 'tool_ended'].map(count);
    if (!isDeepStrictEqual(found, [1, run.started_at ? 1 : 0, 1, count('tool_started')])) {
      yield `The events of ${jobOf(run)} do not pair up.`;
    }
  }
}

function* followups({ record, runs, events, witnessed }) {
  const runsOf = grouped(runs, jobOf);
  const stored = events.filter(({ type }) => type === 'followup_scheduled');
  const promised = new Map([
    ...stored.map((event) => [event.schedule_id, jobOf(event)]),
    ...witnessed('scheduled').map(({ schedule_id, job }) => [schedule_id, `${job}-woken`]),
  ]);
  for (const [scheduleId, job] of promised) {
    const isCancelled = record.cancelled.get(scheduleId);
    const allowed = isCancelled === undefined ? [1] : isCancelled ? [0] : [0, 1];
    const times = runsOf(job).length;
    if (!allowed.includes(times)) yield `The follow-up ${job} fired ${times} times.`;
  }
}

function* automations({ runs, activity }) {
  const queued = activity.filter(({ outcome }) => outcome === 'queued');
  const automated = runs.filter(({ origin }) => origin === 'automation');
  // Only the newest 1,000 entries are kept.
  const listed = activity.length < 1000 ? automated : automated.slice(-queued.length);
  if (!isDeepStrictEqual(idsOf(queued).reverse(), idsOf(listed))) {
    yield "The automation's activity does not list its runs.";
  }
  const times = activity.map((entry) => entry.scheduled_for);
  if (new Set(times).size < times.length) yield 'The automation fired twice for one time.';
}

function* toolCalls({ calls, questions, witnessed }) {
  const rowsOf = grouped(calls, (call) => call.arguments?.nonce);
  const executionsOf = grouped(witnessed('executed'), (entry) => entry.nonce);
  const questionsOf = grouped(questions, (question) => question.arguments.nonce);

  for (const { nonce, run_id, isError } of witnessed('answered')) {
    const [row] = rowsOf(nonce);
    if (row?.run_id !== run_id || (row.outcome === 'ok') === isError) {
      yield `The call ${nonce} was answered, and its audit row says ${row?.outcome}.`;
    }
    if (!isError && executionsOf(nonce).length === 0) yield `The call ${nonce} never ran.`;
  }
  for (const { nonce, tool } of witnessed('executed')) {
    const [times, rows] = [executionsOf(nonce).length, rowsOf(nonce).length];
    if (times !== 1 || rows !== 1)
      yield `The call ${nonce} ran ${times} times, with ${rows} audit rows.`;
    if (tool === 'guarded' && questionsOf(nonce)[0]?.status !== 'allowed') {
      yield `The call ${nonce} ran without a stored approval.`;
    }
  }
}

/** Each row says what really became of its call, and names the approval that decided it. */
function* auditRows({ record, calls, questions, witnessed }) {
  const executed = new Set(witnessed('executed').map((entry) => entry.nonce));
  const questionsOf = grouped(questions, (question) => question.arguments.nonce);

  for (const row of calls.filter(({ tool }) => ['note', 'guarded'].includes(tool))) {
    const {
      outcome,
      error,
      approval_id,
      run_id,
      arguments: { nonce },
    } = row;
    const [question] = questionsOf(nonce);
    const hasRun = executed.has(nonce);
    const isTrue = {
      ok: hasRun,
      error: /outcome (of the call )?is unknown/.test(error),
      denied: !hasRun && question?.status === 'denied',
      cancelled: !hasRun || record.interrupted.has(run_id) || /The run has ended/.test(error),
    }[outcome];
    if (!isTrue)
      yield `The call ${nonce} ${hasRun ? 'ran' : 'did not run'}, and is ${outcome}: ${error}`;
    // A call that is cancelled as it asks may end before its question is stored, or just after.
    const namesIt = approval_id === (question?.approval_id ?? null);
    if (!namesIt && (outcome !== 'cancelled' || hasRun))
      yield `The call ${nonce} names the approval ${approval_id}.`;
  }
}

function* polls({ calls, witnessed }) {
  const rowsOf = grouped(
    calls.filter(({ tool }) => tool === 'peek'),
    (call) => call.arguments.nonce,
  );
  const pollsOf = grouped(witnessed('polled'), (entry) => entry.nonce);
  for (const nonce of new Set(witnessed('polled').map((entry) => entry.nonce))) {
    const [times, rows] = [pollsOf(nonce).length, rowsOf(nonce)];
    const answered = rows.filter(({ outcome }) => outcome === 'ok').length;
    if (times > rows.length || times < answered) {
      yield `The watch ${nonce} was polled ${times} times, with ${rows.length} rows, ${answered} ok.`;
    }
  }
}

function* approvals({ record, questions }) {
  const statuses = new Map(questions.map(({ approval_id, status }) => [approval_id, status]));
  for (const [id, status] of record.decisions) {
    if (statuses.get(id) !== status) yield `${id} was ${status}, and is now ${statuses.get(id)}.`;
  }
  for (const [id, status] of statuses) if (status === 'pending') yield `${id} outlived its run.`;
}
