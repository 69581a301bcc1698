// Mixed load on one gateway or several, through the public API alone. It notes all that a gateway
// acknowledged, and repeats a request that got no answer, at any address.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { GaryxClient } from '../../../src/client/index.ts';
import { seededRandom } from '../settings.ts';

const KINDS = [
  'plain',
  'attach',
  'calls',
  'ask',
  'followup',
  'followup',
  'stray',
  'watch',
  'large',
];
const LARGE_TEXT = 'A long line of a pasted log.\n'.repeat(10_000);
/** How many of a thread's messages may be unanswered, so that a kill finds a queue. */
const AHEAD = 3;
const RETRY_MS = 50;

/** The part of garyx.json that each gateway needs. `ledger` is the path of a new file. */
export function configForLoad(ledger) {
  const program = (name) => ({
    command: process.execPath,
    args: [fileURLToPath(new URL(name, import.meta.url)), ledger],
  });
  return {
    agents: { load: { provider_type: 'command', ...program('agent.mjs') } },
    mcp_servers: {
      recorder: { ...program('recorder.mjs'), scope: 'shared', tools: { guarded: 'ask' } },
    },
  };
}

/** Calls `request` with a client of one of the gateways, until one answers. */
export function anyGateway(urls, token, { seed = 1, signal } = {}) {
  const random = seededRandom(seed);
  return async (request) => {
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await request(new GaryxClient({ url: random.pick(urls), token }));
      } catch (error) {
        if (!['unreachable', 'unavailable'].includes(error.code)) throw error;
        await sleep(RETRY_MS);
      }
    }
  };
}

export class Load {
  /** For the checker. */
  record = {
    threads: [],
    automations: [],
    /** In the order of their acknowledgement. */
    messages: [],
    /** Runs that it asked to stop, whether or not that was acknowledged. */
    interrupted: new Set(),
    /** By schedule id: true once acknowledged. */
    cancelled: new Map(),
    decisions: new Map(),
    /** Stored events, as live readers got them. */
    seen: [],
  };
  #stopping = new AbortController();
  #abandoned = new AbortController();
  #workers;
  #failure;

  constructor({ urls, token, seed, threads = 4 }) {
    this.call = anyGateway(urls, token, { seed, signal: this.#abandoned.signal });
    const random = (n) => seededRandom(seed * 1000 + n);
    this.#workers = [
      ...Array.from({ length: threads }, (_, n) => this.#converse(`t${n}`, random(n))),
      this.#supervise(random(threads)),
    ].map((worker) => worker.catch((error) => (this.#failure ??= error)));
  }

  /** Grows as work gets done. Time kills by it, and they fall alike on any machine. */
  get progress() {
    if (this.#failure) throw this.#failure;
    return this.record.seen.length;
  }

  /** Sends nothing more, and resolves once all that was sent or scheduled has ended. */
  async finish() {
    this.#stopping.abort();
    await Promise.all(this.#workers);
    if (this.#failure) throw this.#failure;
  }

  /** For a test that has failed: stops at once, where `finish` would wait for a gateway. */
  abandon() {
    this.#stopping.abort();
    this.#abandoned.abort();
  }

  async #converse(name, random) {
    const { thread_id } = await this.call(({ threads }) => threads.create({ agent_id: 'load' }));
    this.record.threads.push(thread_id);
    const reading = this.#read(thread_id);
    const stopAutomation = name === 't0' && (await this.#automate(thread_id));
    const unanswered = [];

    for (let n = 0; !this.#stopping.signal.aborted; n++) {
      const [job, kind] = [`${name}.${n}`, random.pick(KINDS)];
      const attachments = kind === 'attach' ? [{ name: 'job.txt', data: btoa(job) }] : [];
      const body = { text: `${kind === 'large' ? LARGE_TEXT : ''}job ${job} ${kind}`, attachments };
      const { run_id } = await this.call(({ threads }) =>
        threads.send(thread_id, body, { idempotencyKey: job }),
      );
      this.record.messages.push({ thread_id, run_id, job });
      unanswered.push(run_id);

      if (random.below(15) === 0) {
        const target = random.pick(unanswered);
        this.record.interrupted.add(target);
        await this.call(({ threads }) => threads.interrupt(thread_id, { run_id: target }));
      }
      if (unanswered.length === AHEAD) await this.#untilEnded(unanswered.shift());
    }
    if (stopAutomation) await stopAutomation();
    await reading;
  }

  async #automate(thread_id) {
    const schedule = { kind: 'interval', every_hours: 2 / 3600 };
    const request = { label: 'Tick', prompt: 'job tick plain', schedule, thread_id };
    // Creating one takes no idempotency key, so a lost reply is made good by looking.
    const { automation_id } = await this.call(
      async ({ automations }) =>
        (await automations.list()).automations[0] ?? automations.create(request),
    );
    this.record.automations.push(automation_id);
    return () =>
      this.call(({ automations }) => automations.update(automation_id, { paused: true }));
  }

  async #untilEnded(runId) {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      if ((await this.call(({ runs }) => runs.get(runId, { wait: 1 }))).ended_at) return;
    }
  }

  async #read(threadId) {
    let after_seq = 0;
    while (!this.#stopping.signal.aborted) {
      const lost = new AbortController();
      const signal = AbortSignal.any([lost.signal, this.#stopping.signal]);
      await this.call(async ({ threads }) => {
        const options = { after_seq, signal, onDisconnect: () => lost.abort() };
        for await (const event of threads.follow(threadId, options)) {
          if (event.type === 'text_delta') continue;
          this.record.seen.push(event);
          after_seq = event.seq;
        }
      });
      await sleep(RETRY_MS);
    }
  }

  /** A person who answers approvals and cancels some follow-ups, until no work is left. */
  async #supervise(random) {
    const { decisions, cancelled } = this.record;
    const isTooLate = (error) => {
      if (!['not_found', 'conflict'].includes(error.code)) throw error;
    };
    do {
      await sleep(100);
      for (const { approval_id } of (await this.call((c) => c.approvals.list())).approvals) {
        const decision = random.pick(['allow', 'allow', 'deny']);
        await this.call((c) => c.approvals.answer(approval_id, decision)).then(
          ({ status }) => decisions.set(approval_id, status),
          isTooLate,
        );
      }
      const [next] = (await this.call((c) => c.followups.list())).followups;
      if (next && random.below(20) === 0) {
        cancelled.set(next.schedule_id, false);
        await this.call((c) => c.followups.cancel(next.schedule_id)).then(
          () => cancelled.set(next.schedule_id, true),
          isTooLate,
        );
      }
    } while (!this.#stopping.signal.aborted || !(await this.#isQuiet()));
  }

  /** Nothing pending, and no thread changed while that was asked. */
  async #isQuiet() {
    const look = () =>
      Promise.all(this.record.threads.map((id) => this.call(({ threads }) => threads.get(id))));
    const before = await look();
    const { followups } = await this.call((client) => client.followups.list());
    const isStill = ({ status, last_seq }, n) =>
      status === 'idle' && last_seq === before[n]?.last_seq;
    const { automations } = await this.call((client) => client.automations.list());
    const isPlanned = followups.length > 0 || automations.some(({ paused }) => !paused);
    return !isPlanned && (await look()).every(isStill);
  }
}
