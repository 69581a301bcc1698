import type { Problem } from '../../protocol/common.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Ending } from './queue.ts';

/**
 * How a feature takes part in every run. The stages are listed in core.ts, and each member is
 * called in that order. A feature in a folder above this one has the shape without naming it.
 */
export interface RunStage {
  /**
   * Runs in the transaction that claims a queued run. A problem fails the run unstarted, and the
   * later stages never see it.
   */
  admit?: (tx: Transaction, run: Run, thread: Thread) => Promise<Problem | undefined>;
  /** Runs before the agent starts. A rejection fails the run. `signal` aborts if it is stopped. */
  prepare?: (run: Run, thread: Thread, signal: AbortSignal) => Promise<void>;
  /** What the agent must know before it reads the prompt, if anything. */
  brief?: (run: Run) => Promise<string | undefined>;
  /**
   * Runs once the agent has stopped and its grant is dead, however the run went, even if `prepare`
   * was never reached. The run ends only afterwards, so it must bound its own time. It may add to
   * `ending`. A rejection is logged and changes nothing. A crash skips it.
   */
  finish?: (run: Run, ending: Ending, thread: Thread) => Promise<void>;
  /**
   * Runs in the transaction that ends a run which has started. After a crash that is another
   * process, and in a team perhaps another machine, so it can rely on nothing but the store.
   */
  settle?: (tx: Transaction, run: Run, ending: Ending) => Promise<void>;
}
