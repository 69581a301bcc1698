// What a thread's CLI offers: its models, and the user's commands and skills. These depend on the
// login and on the files in the workspace, so the CLI is asked each time, where a run would start it.
import { messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Offer } from '../../protocol/offers.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Providers } from '../agents/provider.ts';
import type { Sessions } from '../agents/sessions.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import { type SessionSources, sessionRequest } from '../runs/session-request.ts';

const PATIENCE_MS = 30_000;
const MAX_AT_ONCE = 4;
const MAX_LISTED = 500;
const DESCRIPTION_LENGTH = 120;

interface Dependencies extends SessionSources {
  providers: Providers;
  sessions: Sessions;
  workspaces: Workspaces;
  cluster: Cluster;
}

export class Offers {
  readonly #asking = new Map<string, Promise<Offer>>();

  constructor(private readonly deps: Dependencies) {}

  /** Rejects with `conflict`, and the reason, if the CLI cannot be asked now. */
  of(thread: Thread): Promise<Offer> {
    const key = `${thread.thread_id} ${thread.agent_id}`;
    const asking =
      this.#asking.get(key) ??
      this.#ask(thread)
        .catch((error) => {
          const message = `${thread.agent_id} could not be asked what it offers. ${messageOf(error)}`;
          throw new GaryxError('conflict', message);
        })
        .finally(() => this.#asking.delete(key));
    this.#asking.set(key, asking);
    return asking;
  }

  async #ask(thread: Thread): Promise<Offer> {
    const { agents, providers, sessions, workspaces, cluster, config } = this.deps;
    if (agents.find(thread.agent_id)?.provider_type === 'command') {
      return { models: [], commands: [] };
    }
    if (thread.node_id !== cluster.nodeId) throw new Error(`It is on the node ${thread.node_id}.`);
    if (thread.worktree?.state === 'absent') throw new Error('Its worktree is not there yet.');
    if (this.#asking.size >= MAX_AT_ONCE) throw new Error('Others are being asked. Try again.');

    const agent = agents.forThread(thread);
    if (thread.status !== 'running') await workspaces.enter(thread, false);
    const provider = await providers[agent.provider_type]();
    const request = sessionRequest(this.deps, thread, agent, null);
    const offer = await sessions.inspect(provider, request, AbortSignal.timeout(PATIENCE_MS));
    // An agent may have written these words.
    const tidy = (text: string) => oneLine(config.redactor.text(text), DESCRIPTION_LENGTH);
    const described = <Item extends { description: string }>(items: Item[] = []) =>
      items.slice(0, MAX_LISTED).map((item) => ({ ...item, description: tidy(item.description) }));
    return {
      models: described(offer?.models),
      commands: described(offer?.commands).map((one) => ({
        ...one,
        arguments: tidy(one.arguments),
      })),
    };
  }
}
