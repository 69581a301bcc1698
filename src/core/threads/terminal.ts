// Hands a thread's session over to a person, who carries it on in the agent's own CLI.
import type { Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { sandboxOf } from '../../config/sandbox/sandbox.ts';
import { serveEntry } from '../../config/serve-entry.ts';
import { builtFile } from '../../package.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { TerminalCommand } from '../../protocol/threads.ts';
import type { Agents } from '../agents/agents.ts';
import { type Providers, RunFailure } from '../agents/provider.ts';
import { type Sessions, tokenFor } from '../agents/sessions.ts';
import type { Attachments } from '../files/attachments/attachments.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal } from '../journal/journal.ts';
import type { StoredThread } from '../journal/tables/threads.ts';
import { requireThread } from '../runs/queue.ts';
import { requireIdle } from './status.ts';

export interface TerminalDependencies {
  home: Home;
  journal: Journal;
  config: LiveConfig;
  agents: Agents;
  providers: Providers;
  workspaces: Workspaces;
  attachments: Attachments;
  sessions: Sessions;
  cluster: Cluster;
}

/** Lets go of the thread's provider session, and says how to resume it by hand. */
export async function handToTerminal(
  threadId: string,
  deps: TerminalDependencies,
): Promise<TerminalCommand> {
  const { home, config, agents, providers, workspaces, attachments } = deps;
  const thread = await releaseSession(threadId, deps);
  const agent = agents.forThread(thread);
  const provider = await providers[agent.provider_type]();
  if (!provider.terminalArgs) {
    throw new GaryxError(
      'conflict',
      `The agent ${thread.agent_id} has no session that a terminal can open. Use \`garyx chat\`.`,
    );
  }
  const token = tokenFor(thread, agent);
  if (!token) {
    throw new GaryxError('conflict', 'The thread has no session yet. Send it a message first.');
  }
  await attachments.lend(threadId);
  const isConfined = Boolean(sandboxOf(config.current, thread));
  // In a sandbox, `mcp serve` would find no token and no way to the gateway.
  const tools = isConfined ? undefined : serveEntry(home, ['--thread', threadId]);
  const args = [...agent.args, ...provider.terminalArgs(token, agent, tools)];
  await workspaces.enter(thread, true).catch((error) => {
    throw error instanceof RunFailure ? new GaryxError('conflict', error.message) : error;
  });
  const cli = { command: agent.command, args };
  const cwd = thread.workspace_dir;
  if (!isConfined) return { ...cli, cwd };
  // A client that knows nothing of sandboxes runs the command as it stands.
  const open = [builtFile('../bin.js'), 'thread', 'open', threadId];
  return { command: process.execPath, args: open, cwd, confined: cli };
}

async function releaseSession(
  threadId: string,
  { journal, cluster, sessions }: TerminalDependencies,
): Promise<StoredThread> {
  const { thread, closed } = await journal.commit(async (tx) => {
    const thread = await requireThread(tx, threadId);
    requireIdle(thread);
    if (thread.node_id !== cluster.nodeId) {
      const message = `The thread's session is on the node ${thread.node_id}. Open it there.`;
      throw new GaryxError('conflict', message);
    }
    // Work in a terminal makes no event, and retention must not take the folder from under it.
    await tx.threads.update(threadId, { updated_at: tx.now });
    // Inside the transaction, no run can be starting on the session that this closes.
    return { thread, closed: sessions.close(threadId, 'the thread was opened in a terminal') };
  });
  await closed;
  return thread;
}
