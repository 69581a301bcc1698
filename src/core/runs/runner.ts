// Owns the `running` state: only this file starts a run, and ends one that has started.

import type { Logger } from '../../base/logger.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { Problem } from '../../protocol/common.ts';
import { explain, messageOf } from '../../protocol/errors.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Thread } from '../../protocol/threads.ts';
import { RunFailure } from '../agents/provider.ts';
import type { Followups } from '../followups/followups.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Transaction } from '../journal/journal.ts';
import { Execution, type ExecutionDependencies } from './execution.ts';
import { type Ending, endRun, interrupted, requireThread } from './queue.ts';

const RETRY_MS = 1000;

/** The reason for stopping a run that has not failed. */
class Interruption extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

interface Active {
  execution: Execution;
  agentId: string;
  /** Messages on their way into the turn, each resolving to whether it got in. */
  steering: Promise<boolean>[];
}

interface Dependencies extends ExecutionDependencies {
  followups: Followups;
  cluster: Cluster;
  log: Logger;
}

export class Runner {
  readonly #active = new Map<string, Active>();
  #shutdown: Problem | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Takes the thread's oldest queued run from start to end. False if there was none. */
  async runNext(threadId: string): Promise<boolean> {
    const { store, journal } = this.deps;
    // Every run is followed by a look for another, which need not take a turn among the writers.
    if ((await store.runs.countQueued(threadId)) === 0) return false;
    const active = await journal.commit((tx) => this.#claim(tx, threadId));
    if (typeof active === 'string') return active === 'refused';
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

    const joining = this.#join(active.execution, message);
    active.steering.push(joining);
    await joining;
  }

  async #join(execution: Execution, message: Run): Promise<boolean> {
    const { attachments } = this.deps;
    const input = { text: message.prompt, attachments: attachments.localise(message).attachments };
    const accepted = await attachments
      .writeOut(message)
      .then(() => execution.steer(input))
      .catch(() => false);
    if (accepted) {
      const ending = { status: 'completed', joined_run_id: execution.run.run_id } as const;
      await this.#persist((tx) => endRun(tx, message, ending));
    }
    return accepted;
  }

  async #claim(tx: Transaction, threadId: string): Promise<Active | 'none' | 'refused'> {
    const [run] = await tx.runs.queued(threadId, 1);
    if (!run || this.#shutdown) return 'none';

    const thread = await requireThread(tx, threadId);
    if (!(await this.#mayRun(tx, thread))) return 'none';
    const { agent_id } = thread;
    const error = await this.deps.budgets.admitRun(tx, {
      threadId,
      runId: run.run_id,
      agentId: agent_id,
    });
    if (error) {
      await endRun(tx, run, { status: 'failed', error });
      return 'refused';
    }
    await tx.runs.start(run.run_id, agent_id, tx.now);
    await tx.record({ type: 'run_started', thread_id: threadId, run_id: run.run_id, agent_id });

    const active = {
      execution: new Execution(this.deps.attachments.localise(run), thread, this.deps),
      agentId: agent_id,
      steering: [],
    };
    tx.afterCommit(() => {
      this.#active.set(threadId, active);
      if (this.#shutdown) this.interrupt(threadId, this.#shutdown);
    });
    return active;
  }

  async #mayRun(tx: Transaction, { node_id }: Thread): Promise<boolean> {
    if (node_id !== this.deps.cluster.nodeId) return false;
    return node_id === null || !(await tx.nodes.get(node_id))?.draining;
  }

  async #execute({ execution, agentId, steering }: Active): Promise<void> {
    const { agents, attachments, followups, config, log } = this.deps;
    const { run, transcript } = execution;

    let agent: AgentConfig | undefined;
    let ending: Ending = { status: 'completed' };
    let limit: RunFailure | undefined;
    try {
      agent = agents.get(agentId);
      await attachments.writeOut(run);
      await execution.perform(agent);
    } catch (error) {
      ending = config.redactor.json(this.#endingFor(error));
      if (error instanceof RunFailure && error.kind === 'rate_limited') limit = error;
    }

    const wasSteered = (await Promise.all(steering)).includes(true);
    const nobodyAsked = run.origin !== 'message' && !wasSteered;
    const silent = nobodyAsked && ending.status === 'completed' && transcript.endsWithNoReply;
    await this.#persist(async (tx) => {
      if (limit && agent?.on_limit === 'wait') {
        await followups.continueAfterLimit(tx, run, limit.resetsAt);
      }
      await execution.checkpoint(tx);
      await endRun(tx, run, { ...ending, silent, text: transcript.text, usage: transcript.usage });
    });
    log.info({ thread_id: run.thread_id, run_id: run.run_id, ...ending }, 'A run ended');
  }

  #endingFor(error: unknown): Ending {
    if (error instanceof Interruption) return interrupted(error.problem);
    const failed = (code: string, message: string): Ending => ({
      status: 'failed',
      error: { code, message },
    });
    if (error instanceof RunFailure) return failed(error.kind, error.message);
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
        await new Promise<void>((resolve) => clock.after(RETRY_MS, resolve));
      }
    }
  }
}
