import type { Clock } from '../../base/clock.ts';
import { formatDuration } from '../../base/text.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { type ProviderEvent, RunFailure } from './provider.ts';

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

type Retry = Extract<ProviderEvent, { type: 'retry' }>;

/**
 * Fails a run that takes too long, goes quiet, or retries for too long. It counts ticks, so a
 * laptop's sleep is just one.
 */
export class Watchdog {
  #elapsedMs = 0;
  #quietMs = 0;
  /** The CLI's latest retry, until its model answers again. */
  #retry: Retry | undefined;
  #outageMs = 0;
  #cancelTick: () => void;

  constructor(private readonly options: Options) {
    this.#cancelTick = options.clock.after(TICK_MS, () => this.#tick());
  }

  note(event: ProviderEvent): void {
    if (event.type === 'notice') return;
    this.#quietMs = 0;
    this.#retry = event.type === 'retry' ? event : undefined;
    if (!this.#retry) this.#outageMs = 0;
  }

  stop(): void {
    this.#cancelTick();
  }

  #tick(): void {
    const { clock, isWaiting, isPaused, onFailure } = this.options;
    if (!isPaused()) this.#elapsedMs += TICK_MS;
    if (!isPaused() && this.#retry) this.#outageMs += TICK_MS;
    this.#quietMs = isPaused() || isWaiting() ? 0 : this.#quietMs + TICK_MS;

    // A CLI that waits to retry is quiet for a reason, so it is not judged to have stalled.
    const failure = this.#retry
      ? this.#judgeOutage(this.#retry)
      : (this.#judgeLength() ?? this.#judgeSilence());
    if (failure) onFailure(failure);
    else this.#cancelTick = clock.after(TICK_MS, () => this.#tick());
  }

  #judgeLength(): RunFailure | undefined {
    if (this.#elapsedMs < this.options.agent.timeout_seconds * 1000) return undefined;
    return new RunFailure(
      'timed_out',
      `The run was stopped at its time limit of ${formatDuration(this.#elapsedMs)}. ` +
        "Send a message to carry on, or raise the agent's timeout_seconds.",
    );
  }

  #judgeOutage({ failure, maxSilenceMs }: Retry): RunFailure | undefined {
    if (maxSilenceMs !== undefined && this.#quietMs > maxSilenceMs) return failure;
    const { outage_seconds, timeout_seconds } = this.options.agent;
    const isTimeUp = this.#elapsedMs >= timeout_seconds * 1000;
    if (!isTimeUp && this.#outageMs < outage_seconds * 1000) return undefined;
    return new RunFailure(
      failure.kind,
      `The run was stopped after ${formatDuration(this.#outageMs)} of retries ` +
        `(the agent's ${isTimeUp ? 'timeout_seconds' : 'outage_seconds'}). ${failure.message}`,
      failure.outlook,
    );
  }

  #judgeSilence(): RunFailure | undefined {
    const { provider_type, stall_seconds } = this.options.agent;
    // An arbitrary program owes no sign of life.
    if (provider_type === 'command' || this.#quietMs <= stall_seconds * 1000) return undefined;
    return new RunFailure(
      'stalled',
      `The agent showed no sign of life for ${formatDuration(this.#quietMs)} and was stopped. ` +
        "Check the network and send the message again, or raise the agent's stall_seconds.",
    );
  }
}
