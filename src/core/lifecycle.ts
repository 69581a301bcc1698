import type { Clock } from '../base/clock.ts';
import type { LiveConfig } from '../config/live.ts';
import type { Sessions } from './agents/sessions.ts';
import type { Housekeeping } from './files/housekeeping.ts';
import type { Poller } from './followups/watches/poller.ts';
import type { Cluster } from './journal/cluster.ts';
import type { Journal } from './journal/journal.ts';
import type { DueWork, Scheduler } from './journal/scheduler.ts';
import type { Store } from './journal/store.ts';
import type { Dispatcher } from './runs/dispatcher.ts';
import type { Runner } from './runs/runner.ts';

const SHUT_DOWN = {
  code: 'gateway_stopped',
  message: 'The gateway was stopped during this run. Send a message to carry on.',
};

interface Dependencies {
  store: Store;
  journal: Journal;
  cluster: Cluster;
  config: LiveConfig;
  runner: Runner;
  dispatcher: Dispatcher;
  sessions: Sessions;
  scheduler: Scheduler;
  poller: Poller;
  housekeeping: Housekeeping;
  dueWork: readonly DueWork[];
  clock: Clock;
}

/** Starts and stops the work that the gateway does unasked: queued runs and what falls due. */
export class Lifecycle {
  constructor(private readonly deps: Dependencies) {}

  async start(): Promise<void> {
    const { store, cluster, config, dispatcher, scheduler, dueWork } = this.deps;
    const { broadcast } = this.deps.journal;
    broadcast.onAny((event) => event.type === 'run_queued' && dispatcher.wake(event.thread_id));
    broadcast.onSignal('thread_placed', (threadId) => dispatcher.wake(threadId));
    config.onChange(() => dispatcher.fill());
    dispatcher.start(await store.runs.waitingThreads(cluster.nodeId));
    scheduler.start(dueWork);
  }

  /** Gives running runs the grace period to finish. Queued ones wait for the next start. */
  async stop(): Promise<void> {
    const { config, clock, dispatcher, scheduler, sessions, poller } = this.deps;
    const graceMs = config.current.gateway.shutdown_grace_seconds * 1000;
    const cancelGrace = clock.after(graceMs, () => this.endGrace());
    await Promise.all([dispatcher.stop(), scheduler.stop(), this.deps.housekeeping.stop()]);
    cancelGrace();
    await Promise.all([sessions.closeAll(), poller.stop()]);
  }

  endGrace(): void {
    this.deps.runner.shutDown(SHUT_DOWN);
  }
}
