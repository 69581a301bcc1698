// Owns the `running` state: only this file starts a run, and ends one that has started.

import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { pause } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { Logger } from '../../base/logger.ts';
import type { Problem } from '../../protocol/common.ts';
import { explain } from '../../protocol/errors.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import type { Run } from '../../protocol/runs.ts';
import { RunFailure } from '../agents/provider.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Transaction } from '../journal/journal.ts';
import { Execution, type ExecutionDependencies } from './execution.ts';
import { inContext } from './prompts.ts';
import { type Ending, endRun, endStopped, interrupted } from './queue.ts';

const RETRY_MS = 1000;

/** The reason for stopping a run that has not failed. */
class Interruption extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

interface Active {
  execution: Execution;
  /** Messages on their way into the turn, each resolving to whether it got in. */
  steering: Promise<boolean>[];
}

interface Dependencies extends ExecutionDependencies {
  cluster: Cluster;
  log: Logger;
}

export class Runner {
  readonly #active = new Map<string, Active>();
  #shutdown: Problem | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Takes the thread's oldest queued run from start to end. False if there was none. */
  async runNext(threadId: string): Promise<boolean> {
    const { store, journal, cluster } = this.deps;
    // Every node looks at every new run, and again after its own. That need not hold up a writer.
    if (cluster.nodeId && !(await store.runs.isWaiting(threadId, cluster.nodeId))) return false;
    const active = await journal.commitTogether((tx) => this.#claim(tx, threadId));
    if (active === 'none') return false;
    // A whole queue may be refused, run by run, and on SQLite nothing else would get a turn.
    if (active === 'refused') return nextLoopTurn(true);
    try {
      await this.#execute(active);
    } finally {
      this.#active.delete(threadId);
    }
    return true;
  }

  runningOn(threadId: string): Run | undefined {
    return this.#active.get(threadId)?.execution.run;
  }

  interrupt(threadId: string, problem: Problem): void {
    this.#active.get(threadId)?.execution.stop(new Interruption(problem));
  }

  /** Interrupts every run, for good. */
  shutDown(problem: Problem): void {
    this.#shutdown = problem;
    for (const threadId of this.#active.keys()) this.interrupt(threadId, problem);
  }

  /**
   * Tries to add a queued message to its thread's running turn. It was stored first and is ended
   * only once the CLI has it, so that a message which does not get in simply waits its turn.
   */
  async steer(message: Run): Promise<void> {
    const active = this.#active.get(message.thread_id);
    const running = active?.execution.run;
    if (!active || !running || running.run_id === message.run_id) return;
    // The turn's calls are traced to one channel and sender, so nobody else may add to it.
    if (running.channel !== message.channel || running.sender !== message.sender) return;
    // Its reply goes to one chat, and another would be left without an answer.
    if (running.reply_to?.chat !== message.reply_to?.chat) return;

    const joining = this.#join(active.execution, message);
    active.steering.push(joining);
    await joining;
  }

  async #join(execution: Execution, message: Run): Promise<boolean> {
    const { attachments } = this.deps;
    const input = {
      text: inContext(message),
      attachments: attachments.localise(message).attachments,
    };
    const accepted = await attachments
      .prepare(message)
      .then(() => execution.steer(input))
      .catch(() => false);
    if (accepted) {
      const ending = { status: 'completed', joined_run_id: execution.run.run_id } as const;
      await this.#persist((tx) => endRun(tx, message, ending));
    }
    return accepted;
  }

  async #claim(tx: Transaction, threadId: string): Promise<Active | 'none' | 'refused'> {
    const { nodeId } = this.deps.cluster;
    const [run, thread, node] = await Promise.all([
      tx.runs.nextQueued(threadId),
      tx.threads.get(threadId),
      nodeId === null ? undefined : tx.nodes.get(nodeId),
    ]);
    if (!run || thread?.node_id !== nodeId || node?.draining || this.#shutdown) return 'none';
    if (run.queued_seq <= thread.stopped_seq) {
      await endStopped(tx, threadId);
      return 'refused';
    }
    const { agent_id } = thread;
    for (const stage of this.deps.stages) {
      const error = await stage.admit?.(tx, run, thread);
      if (!error) continue;
      await endRun(tx, run, { status: 'failed', error });
      return 'refused';
    }
    await tx.runs.start(run.run_id, agent_id, tx.now);
    await tx.record({ type: 'run_started', thread_id: threadId, run_id: run.run_id, agent_id });

    const started: Run = { ...run, status: 'running', agent_id, started_at: tx.now };
    const execution = new Execution(this.deps.attachments.localise(started), thread, this.deps);
    const active = { execution, steering: [] };
    tx.afterCommit(() => {
      this.#active.set(threadId, active);
      if (this.#shutdown) this.interrupt(threadId, this.#shutdown);
    });
    return active;
  }

  async #execute({ execution, steering }: Active): Promise<void> {
    const { stages, log } = this.deps;
    const { run, thread, transcript } = execution;
    const outcome = await execution.perform().then(
      (): Ending => ({ status: 'completed' }),
      (error) => this.#endingFor(error),
    );

    const wasSteered = (await Promise.all(steering)).includes(true);
    const nobodyAsked = !ORIGINS[run.origin].hasAsker && !wasSteered;
    const silent = nobodyAsked && outcome.status === 'completed' && transcript.endsWithNoReply;
    const ending = { ...outcome, silent, text: transcript.text, usage: transcript.usage };
    for (const stage of stages) {
      await stage
        .finish?.(run, ending, thread)
        .catch((err) => log.error({ err, run_id: run.run_id }, 'A step after a run failed'));
    }
    await this.#persist(async (tx) => {
      for (const stage of stages) await stage.settle?.(tx, run, ending);
      await execution.checkpoint(tx);
      await endRun(tx, run, ending);
    });
    const { status, error } = ending;
    log.info({ thread_id: run.thread_id, run_id: run.run_id, status, error }, 'A run ended');
  }

  #endingFor(error: unknown): Ending {
    if (error instanceof Interruption) return interrupted(error.problem);
    const failed = (code: string, message: string): Ending => ({
      status: 'failed',
      error: { code, message },
    });
    if (error instanceof RunFailure) {
      return { ...failed(error.kind, error.message), outlook: error.outlook };
    }
    const known = explain(error);
    if (known) return failed(known.code, known.message);

    this.deps.log.error({ err: error }, 'A run failed inside the gateway');
    return failed('internal', `The gateway failed: ${messageOf(error)}. Its log has the details.`);
  }

  /** Keeps trying, so that the outcome of finished work outlasts a full disk. */
  async #persist(work: (tx: Transaction) => Promise<void>): Promise<void> {
    const { journal, clock, log } = this.deps;
    for (let attempt = 1; ; attempt++) {
      try {
        return await journal.commit(work);
      } catch (err) {
        if (attempt === 1) log.error({ err }, "A run's end could not be stored yet");
        // The next start finds the run as a crash would have left it.
        if (this.#shutdown) return;
        await pause(clock, RETRY_MS);
      }
    }
  }
}
