import type { Clock } from '../../base/clock.ts';
import { formatDuration } from '../../base/text.ts';
import type { AgentConfig } from '../../config/schema.ts';
import { RunFailure } from './provider.ts';

const TICK_MS = 500;

interface Options {
  agent: AgentConfig;
  clock: Clock;
  /** Whether the agent has a reason to be quiet, such as a slow tool. */
  isWaiting(): boolean;
  /** Time that a person takes to answer is not the run's. */
  isPaused(): boolean;
  onFailure(failure: RunFailure): void;
}

/** Fails a run that takes too long or goes quiet. It counts ticks, so a laptop's sleep is just one. */
export class Watchdog {
  #elapsedMs = 0;
  #quietMs = 0;
  #cancelTick: () => void;

  constructor(private readonly options: Options) {
    this.#cancelTick = options.clock.after(TICK_MS, () => this.#tick());
  }

  noteActivity(): void {
    this.#quietMs = 0;
  }

  stop(): void {
    this.#cancelTick();
  }

  #tick(): void {
    const { agent, clock, isWaiting, isPaused, onFailure } = this.options;
    if (!isPaused()) this.#elapsedMs += TICK_MS;
    this.#quietMs = isPaused() || isWaiting() ? 0 : this.#quietMs + TICK_MS;

    const failure = judge(agent, this.#elapsedMs, this.#quietMs);
    if (failure) onFailure(failure);
    else this.#cancelTick = clock.after(TICK_MS, () => this.#tick());
  }
}

function judge(agent: AgentConfig, elapsedMs: number, quietMs: number): RunFailure | undefined {
  if (elapsedMs >= agent.timeout_seconds * 1000) {
    return new RunFailure(
      'timed_out',
      `The run was stopped at its time limit of ${formatDuration(elapsedMs)}. ` +
        "Send a message to carry on, or raise the agent's timeout_seconds.",
    );
  }
  // An arbitrary program owes no sign of life.
  if (agent.provider_type !== 'command' && quietMs > agent.stall_seconds * 1000) {
    return new RunFailure(
      'stalled',
      `The agent showed no sign of life for ${formatDuration(quietMs)} and was stopped. ` +
        "Check the network and send the message again, or raise the agent's stall_seconds.",
    );
  }
  return undefined;
}
