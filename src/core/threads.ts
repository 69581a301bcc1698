import type { Redactor } from '../config/redactor.ts';
import { GaryxError } from '../protocol/errors.ts';
import type {
  CreateThread,
  DeletedThread,
  TerminalCommand,
  Thread,
  UpdateThread,
} from '../protocol/threads.ts';
import type { Agents } from './agents.ts';
import type { Attachments } from './attachments.ts';
import type { Providers } from './execution.ts';
import { newId } from './ids.ts';
import type { Journal, Transaction } from './journal.ts';
import { requireThread } from './queue.ts';
import type { Runs } from './runs.ts';
import type { Sessions } from './sessions.ts';
import type { Store } from './store.ts';
import type { Upstreams } from './upstreams.ts';
import type { Workspaces } from './workspaces.ts';

interface Dependencies {
  store: Store;
  journal: Journal;
  agents: Agents;
  providers: Providers;
  workspaces: Workspaces;
  attachments: Attachments;
  runs: Runs;
  sessions: Sessions;
  upstreams: Upstreams;
  redactor: Redactor;
}

export class Threads {
  constructor(private readonly deps: Dependencies) {}

  create(request: CreateThread): Promise<Thread> {
    return this.createWith(request, requireThread);
  }

  /** Creates a thread and does `work` on it in one transaction. */
  async createWith<Result>(
    request: CreateThread,
    work: (tx: Transaction, threadId: string) => Promise<Result>,
  ): Promise<Result> {
    const { agents, workspaces, journal, redactor } = this.deps;
    const thread_id = newId('thread');
    const agent_id = request.agent_id ?? agents.defaultId();
    const agent = agents.get(agent_id);
    const title = redactor.json(request.title ?? null);
    const folder = request.workspace_dir ?? agent.workspace_dir;
    const workspace = await workspaces.create(thread_id, folder, request.worktree);

    try {
      return await journal.commit(async (tx) => {
        await tx.threads.insert({ thread_id, agent_id, title, ...workspace, created_at: tx.now });
        return work(tx, thread_id);
      });
    } catch (error) {
      await workspaces.discard(thread_id, workspace);
      throw error;
    }
  }

  get(threadId: string): Promise<Thread> {
    return requireThread(this.deps.store, threadId);
  }

  /** A new agent takes over from the next run. */
  async update(threadId: string, changes: UpdateThread): Promise<Thread> {
    const { agents, journal, redactor } = this.deps;
    if (changes.agent_id !== undefined) agents.get(changes.agent_id);
    return journal.commit(async (tx) => {
      await tx.threads.update(threadId, redactor.json(changes));
      return requireThread(tx, threadId);
    });
  }

  async delete(threadId: string): Promise<DeletedThread> {
    const { runs, journal, sessions, upstreams, attachments, workspaces } = this.deps;
    await runs.interrupt(threadId, { all: true });
    const thread = await journal.commit(async (tx) => {
      const thread = requireIdle(await requireThread(tx, threadId));
      await tx.threads.delete(threadId);
      tx.signal('thread_deleted', threadId);
      return thread;
    });

    await Promise.all([sessions.close(threadId), upstreams.releaseThread(threadId)]);
    await attachments.discardThread(threadId);
    const removed = await workspaces.discard(threadId, thread);
    return { thread_id: threadId, kept_workspace_dir: removed ? null : thread.workspace_dir };
  }

  /** Lets go of the thread's provider session, and says how to resume it by hand. */
  async handOver(threadId: string): Promise<TerminalCommand> {
    const { journal, agents, providers, sessions } = this.deps;
    const { thread, closed } = await journal.commit(async (tx) => {
      const thread = requireIdle(await requireThread(tx, threadId));
      // Inside the transaction, no run can be starting on the session that this closes.
      return { thread, closed: sessions.close(threadId) };
    });
    await closed;

    const agent = agents.get(thread.agent_id);
    const provider = await providers[agent.provider_type]();
    if (!provider.terminalArgs) {
      throw new GaryxError(
        'conflict',
        `The agent ${thread.agent_id} has no session that a terminal can open. Use \`garyx chat\`.`,
      );
    }
    if (thread.session?.agent_id !== thread.agent_id) {
      throw new GaryxError('conflict', 'The thread has no session yet. Send it a message first.');
    }
    const args = provider.terminalArgs(thread.session.token);
    return { command: agent.command, args, cwd: thread.workspace_dir };
  }
}

function requireIdle<Idle extends Thread>(thread: Idle): Idle {
  if (thread.status === 'idle') return thread;
  throw new GaryxError(
    'conflict',
    `The thread has a ${thread.status} run. Wait for it, or run \`garyx thread stop --all\` first.`,
  );
}
