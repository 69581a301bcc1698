// Counters follow the events, and gauges are read at each scrape. No label comes from an agent or
// a sender, so the number of series is bounded by the config.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { ThreadEvent } from '../protocol/events.ts';
import type { Usage } from '../protocol/runs.ts';
import type { Services } from './api.ts';
import { LoopDelay } from './loop-delay.ts';

const RUN_BUCKETS = [0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
const CALL_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 60, 300];
const DELAY_BUCKETS = [0.005, 0.025, 0.1, 0.25, 1, 5];
const TOKEN_KINDS = ['input', 'output', 'cache_read', 'cache_write'] as const;

interface RunningRun {
  agent: string;
  startedAt: number;
  /** The server of each call in flight, by call id. */
  servers: Map<string, string>;
}

export class Metrics {
  readonly #registry = new Registry();
  readonly #running = new Map<string, RunningRun>();

  readonly #queued = this.#counter('runs_queued', 'Runs that were queued.', 'origin');
  readonly #ended = this.#counter('runs_ended', 'Runs that ended.', 'agent', 'status', 'error');
  readonly #tokens = this.#counter('tokens', 'Tokens, as the CLIs report them.', 'agent', 'kind');
  readonly #cost = this.#counter('cost_usd', 'Dollars, where the CLI reports them.', 'agent');
  readonly #calls = this.#counter('tool_calls', 'Calls of MCP tools.', 'server', 'outcome');
  readonly #runTime = this.#histogram('run', 'From start to end.', 'agent', RUN_BUCKETS);
  readonly #callTime = this.#histogram('tool_call', 'Approval included.', 'server', CALL_BUCKETS);
  readonly #delays = new Histogram({
    name: 'garyx_event_loop_delay_seconds',
    help: 'How long work had to wait for the event loop.',
    buckets: DELAY_BUCKETS,
    registers: [this.#registry],
  });
  readonly #loopDelay = new LoopDelay((seconds) => this.#delays.observe(seconds));

  constructor(private readonly services: Services) {}

  count(event: ThreadEvent): void {
    const runId = event.run_id ?? '';
    const run = this.#running.get(runId);
    switch (event.type) {
      case 'run_queued':
        this.#queued.inc({ origin: event.origin });
        break;
      case 'run_started': {
        const startedAt = performance.now();
        this.#running.set(runId, { agent: event.agent_id, startedAt, servers: new Map() });
        break;
      }
      case 'tool_started':
        if (event.server) run?.servers.set(event.call_id, event.server);
        break;
      case 'tool_ended': {
        const server = run?.servers.get(event.call_id);
        if (!server) break;
        run?.servers.delete(event.call_id);
        this.#calls.inc({ server, outcome: event.outcome });
        this.#callTime.observe({ server }, event.duration_ms / 1000);
        break;
      }
      case 'run_ended': {
        this.#running.delete(runId);
        const agent = run?.agent ?? '';
        this.#ended.inc({ agent, status: event.status, error: event.error?.code ?? '' });
        if (run) this.#runTime.observe({ agent }, (performance.now() - run.startedAt) / 1000);
        if (event.usage) this.#countUsage(agent, event.usage);
      }
    }
  }

  async render(): Promise<string> {
    this.#loopDelay.keepSampling();
    return Registry.merge([this.#registry, await readGauges(this.services)]).metrics();
  }

  #countUsage(agent: string, usage: Usage): void {
    // The figures are a CLI's, and a counter throws at a negative one.
    for (const kind of TOKEN_KINDS) {
      this.#tokens.inc({ agent, kind }, Math.max(0, usage[`${kind}_tokens`]));
    }
    if (usage.cost_usd !== null) this.#cost.inc({ agent }, Math.max(0, usage.cost_usd));
  }

  #counter(name: string, help: string, ...labelNames: string[]) {
    const registers = [this.#registry];
    return new Counter({ name: `garyx_${name}_total`, help, labelNames, registers });
  }

  #histogram(name: string, help: string, label: string, buckets: number[]) {
    const options = { help, labelNames: [label], buckets, registers: [this.#registry] };
    return new Histogram({ name: `garyx_${name}_duration_seconds`, ...options });
  }
}

async function readGauges({ readStatus, store, clock }: Services): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name, help, labelNames, registers: [registry] });

  const { version, threads, config, mcp_servers, channels } = await readStatus();
  gauge('garyx_build_info', 'Always 1.', 'version').set({ version }, 1);
  gauge('garyx_config_valid', '0 while garyx.json does not load.').set(config.error ? 0 : 1);
  gauge('garyx_threads', 'Threads that are stored.').set(threads.total);
  gauge('garyx_runs_running', 'Runs in progress.').set(threads.active);

  const waiting = await store.runs.waitingThreads(null);
  gauge('garyx_threads_waiting', 'Threads with a queued run.').set(waiting.length);
  gauge('garyx_approvals_pending', 'Approvals that wait.').set(
    await store.approvals.countPending(),
  );
  const [next] = await store.followups.soonest(1);
  const overdueMs = next ? Math.max(0, clock.now() - Date.parse(next.scheduled_for)) : 0;
  gauge('garyx_followup_overdue_seconds', 'How late the latest follow-up is.').set(
    overdueMs / 1000,
  );

  const serverState = gauge('garyx_mcp_server_state', '1 for its state.', 'server', 'state');
  for (const { name, state } of mcp_servers) serverState.set({ server: name, state }, 1);
  const channelState = gauge('garyx_channel_state', '1 for its state.', 'channel', 'state');
  for (const { name, state } of channels) channelState.set({ channel: name, state }, 1);

  // Not the library's default metrics, which wake an idle process every 10 ms.
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  gauge('process_start_time_seconds', 'Since 1970.').set(Math.round(performance.timeOrigin / 1000));
  gauge('process_resident_memory_bytes', 'Without child processes.').set(rss);
  gauge('nodejs_heap_size_used_bytes', 'The JavaScript heap in use.').set(heapUsed);
  const cpu = { name: 'process_cpu_seconds_total', help: 'Without child processes.' };
  new Counter({ ...cpu, registers: [registry] }).inc((user + system) / 1e6);
  return registry;
}
