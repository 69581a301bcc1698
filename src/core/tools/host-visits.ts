// A sandbox's connections follow the rules of tool calls. The first to each host in a run is a call
// of the tool `<host>` on the server `@network`, so it is asked about, audited and shown like any
// other, and "allow for this thread" covers that host alone. The rest share its ruling.

import { deferred } from '../../base/deferred.ts';
import { messageOf } from '../../base/errors.ts';
import { RawJson } from '../../base/raw-json.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { NETWORK } from '../../protocol/words/tool-names.ts';
import type { Journal } from '../journal/journal.ts';
import { allowanceFor } from './approvals/records.ts';
import type { Grant } from './grants.ts';
import type { ToolCalls } from './tool-calls.ts';
import { Denial, resultText } from './tool-results.ts';

const MAX_HOSTS_IN_A_RUN = 1000;
export const MAX_OPEN_QUESTIONS = 10;
/** A notice goes to the chat too. The audit has every refusal. */
const MAX_NOTICES = 3;

export interface Visit {
  /** With its port, unless that is one of the web's. */
  host: string;
  needsApproval: boolean;
  /** How the user can allow the host for good. It is added to a refusal that comes from here. */
  fix: string;
  /** Called only once the host is approved. It gives the addresses, or rejects with a `Denial`. */
  lookUp(): Promise<string[]>;
}

interface Rulings {
  /** Each resolves to the refusal, if there is one. */
  byHost: Map<string, Promise<string | undefined>>;
  openQuestions: number;
  refusals: number;
}

interface Dependencies {
  journal: Journal;
  toolCalls: ToolCalls;
}

export class HostVisits {
  readonly #rulings = new WeakMap<Grant, Rulings>();

  constructor(private readonly deps: Dependencies) {}

  /** The addresses that a run may connect to. */
  async admit(grant: Grant, visit: Visit): Promise<string[]> {
    const rulings = this.#rulings.get(grant) ?? {
      byHost: new Map(),
      openQuestions: 0,
      refusals: 0,
    };
    this.#rulings.set(grant, rulings);
    const ruling = rulings.byHost.get(visit.host);
    if (!ruling) return this.#admitFirst(grant, visit, rulings);
    const refusal = await ruling;
    if (refusal) throw new Denial(refusal);
    return visit.lookUp();
  }

  async isAllowedForThread(threadId: string, host: string): Promise<boolean> {
    const tool = { server: NETWORK, tool: host };
    return Boolean(await this.deps.journal.commit((tx) => allowanceFor(tx, threadId, tool)));
  }

  async #admitFirst(grant: Grant, visit: Visit, rulings: Rulings): Promise<string[]> {
    const { host, needsApproval, fix } = visit;
    if (rulings.byHost.size >= MAX_HOSTS_IN_A_RUN) {
      throw new GaryxError('limit_reached', `A run may try ${MAX_HOSTS_IN_A_RUN} hosts.`);
    }
    if (needsApproval && rulings.openQuestions >= MAX_OPEN_QUESTIONS) {
      const message = `${MAX_OPEN_QUESTIONS} hosts are waiting for approval. Try ${host} later.`;
      throw new GaryxError('limit_reached', message);
    }
    const ruling = deferred<string | undefined>();
    rulings.byHost.set(host, ruling.promise);

    // A program that gives up waiting leaves the question open, so that its next try does not ask again.
    const caller = new AbortController();
    const request = {
      name: { server: NETWORK, tool: host },
      arguments: new RawJson('{}'),
      verdict: needsApproval ? 'ask' : 'allow',
      caller: { signal: caller.signal, cancel: (why: string) => caller.abort(new Denial(why)) },
    } as const;
    let lookedUp: Promise<string[]> | undefined;
    const lookUp = async () => {
      ruling.resolve(undefined);
      lookedUp = visit.lookUp();
      const place = (await lookedUp).join(', ') || "the user's proxy";
      return { content: [{ type: 'text', text: `Allowed, at ${place}.` }] };
    };

    rulings.openQuestions += Number(needsApproval);
    try {
      const result = await this.deps.toolCalls.perform(grant, request, lookUp);
      if (lookedUp) return await lookedUp;
      throw new Denial(`The sandbox refused ${host}. ${resultText(result)} ${fix}`);
    } catch (error) {
      ruling.resolve(messageOf(error));
      // Whoever was asked knows already.
      const isNews = error instanceof Denial && (lookedUp || !needsApproval);
      if (isNews && ++rulings.refusals <= MAX_NOTICES) {
        this.deps.journal.notice(grant, 'host_refused', error.message);
      }
      // A fault, such as a full disk, is no ruling.
      if (!lookedUp && !(error instanceof Denial)) rulings.byHost.delete(host);
      throw error;
    } finally {
      rulings.openQuestions -= Number(needsApproval);
    }
  }
}
