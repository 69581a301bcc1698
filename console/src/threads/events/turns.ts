// Events arrive in the order they happened. A reader wants them by run, with each call's start,
// approval and end as one thing.

import type { ThreadEvent } from '../../../../src/client/index.ts';
import { isId } from '../../../../src/protocol/ids.ts';
import type { RunStatus } from '../../../../src/protocol/runs.ts';

export type EventOf<Type extends ThreadEvent['type']> = Extract<ThreadEvent, { type: Type }>;

/** A tool call. A CLI may ask permission for one that it never reports: then `start` is the question. */
export interface Call {
  type: 'call';
  seq: number;
  start: EventOf<'tool_started' | 'approval_requested'>;
  question?: EventOf<'approval_requested'>;
  /** Of several questions, those that a chat has answered so far. */
  partAnswer?: EventOf<'question_answered'>;
  answer?: EventOf<'approval_resolved'>;
  end?: EventOf<'tool_ended'>;
}

type Remark = EventOf<
  | 'text'
  | 'file'
  | 'notice'
  | 'followup_scheduled'
  | 'followup_cancelled'
  | 'allowance_revoked'
  | 'run_undone'
  | 'run_redone'
>;

/** A `run_queued` among the steps is a message that was steered into the run. */
export type Step = Call | Remark | EventOf<'run_queued'>;

/** One run, whose start may not be loaded. A turn with no `runId` happened between runs. */
export interface Turn {
  runId: string | null;
  request?: EventOf<'run_queued'>;
  start?: EventOf<'run_started'>;
  steps: Step[];
  end?: EventOf<'run_ended'>;
  /** An undo follows its run's end, so it is loaded whenever that is. */
  isUndone?: boolean;
}

export function turnsOf(events: readonly ThreadEvent[]): Turn[] {
  const turns: Turn[] = [];
  const open = new Map<string | null, Turn>();
  const calls = new OpenCalls();

  for (const event of events) {
    const turn = open.get(event.run_id) ?? newTurn(event);
    if (!open.has(event.run_id)) turns.push(turn);
    if (turn.runId !== null) open.set(turn.runId, turn);

    switch (event.type) {
      case 'run_queued':
        turn.request = event;
        break;
      case 'run_started':
        turn.start = event;
        break;
      case 'run_ended': {
        turn.end = event;
        open.delete(event.run_id);
        const host = open.get(event.joined_run_id);
        if (!host || !turn.request) break;
        host.steps.push(turn.request);
        turns.splice(turns.lastIndexOf(turn), 1);
        break;
      }
      case 'run_undone':
      case 'run_redone': {
        const changedTurn = turns.findLast(({ runId }) => runId === event.run_id);
        if (changedTurn) changedTurn.isUndone = event.type === 'run_undone';
        turn.steps.push(event);
        break;
      }
      case 'tool_started':
      case 'tool_ended':
      case 'approval_requested':
      case 'approval_resolved':
      case 'question_answered':
        calls.add(event, turn.steps);
        break;
      case 'text':
      case 'file':
      case 'notice':
      case 'followup_scheduled':
      case 'followup_cancelled':
      case 'allowance_revoked':
        turn.steps.push(event);
        break;
    }
  }
  return turns;
}

/** Some events name a run long after its end, so they are no sign that one is under way. */
function newTurn(event: ThreadEvent): Turn {
  const isOfLiveRun = /^(run_(queued|started|ended)|tool_.*|approval_requested|text|file)$/.test(
    event.type,
  );
  return { runId: isOfLiveRun && !isOfClient(event) ? event.run_id : null, steps: [] };
}

/** A client of `garyx mcp serve` calls tools with no run, under the id of its connection. */
export function isOfClient({ run_id }: Pick<ThreadEvent, 'run_id'>): boolean {
  return isId('connection', run_id ?? '');
}

type CallEvent = EventOf<
  'tool_started' | 'tool_ended' | 'approval_requested' | 'approval_resolved' | 'question_answered'
>;

class OpenCalls {
  readonly #running = new Map<string, Call>();
  readonly #asking = new Map<string, Call>();

  add(event: CallEvent, steps: Step[]): void {
    const begin = (start: Call['start']) => {
      const call: Call = { type: 'call', seq: start.seq, start };
      steps.push(call);
      return call;
    };

    if (event.type === 'tool_started') {
      this.#running.set(event.call_id, begin(event));
    } else if (event.type === 'tool_ended') {
      const call = this.#running.get(event.call_id);
      if (call) call.end = event;
      this.#running.delete(event.call_id);
    } else if (event.type === 'approval_requested') {
      const call = this.#running.get(event.call_id) ?? begin(event);
      call.question = event;
      this.#asking.set(event.approval_id, call);
    } else {
      const call = this.#asking.get(event.approval_id);
      if (call && event.type === 'approval_resolved') call.answer = event;
      if (call && event.type === 'question_answered') call.partAnswer = event;
    }
  }
}

export function callsOf({ steps }: Turn): Call[] {
  return steps.filter((step) => step.type === 'call');
}

export function statusOf({ request, start, end }: Turn): RunStatus {
  return end?.status ?? (request && !start ? 'queued' : 'running');
}

/** The run's status, with words of its own for a message that was steered or withdrawn. */
export function standingOf(turn: Turn): RunStatus | 'joined' | 'not_run' {
  if (turn.end?.joined_run_id) return 'joined';
  const status = statusOf(turn);
  return status === 'interrupted' && turn.request && !turn.start ? 'not_run' : status;
}

/** The call's outcome, or what it is doing now. */
export function stateOf({ start, question, answer, end }: Call): string {
  if (end) return end.outcome;
  if (question && !answer) return 'waiting';
  if (answer && start === question) return answer.status.replace('_for_thread', '');
  return 'running';
}
