import { existsSync } from 'node:fs';
import { mkdir, rmdir, stat } from 'node:fs/promises';
import { isAbsolute, resolve } from 'node:path';
import { messageOf, systemCodeOf } from '../../base/errors.ts';
import { expandTilde, type Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { sandboxOf } from '../../config/sandbox/sandbox.ts';
import { isWithin } from '../../process/paths.ts';
import { shortId } from '../../protocol/ids.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Agents } from '../agents/agents.ts';
import { RunFailure } from '../agents/provider.ts';
import { type Sandbox, SandboxRefusal } from '../agents/sandbox.ts';
import type { Sessions } from '../agents/sessions.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { Site } from '../journal/tables/threads.ts';
import type { Exposure } from './exposure.ts';
import {
  folderWorkspace,
  invalidWorkspace,
  ownFolder,
  privateWorkspace,
  type Workspace,
} from './places.ts';
import type { WorktreeOptions, Worktrees } from './worktrees/worktrees.ts';

interface Dependencies {
  home: Home;
  config: LiveConfig;
  store: Store;
  journal: Journal;
  agents: Agents;
  sessions: Sessions;
  worktrees: Worktrees;
  exposure: Exposure;
  sandbox: Sandbox;
}

/** The folders that threads work in. */
export class Workspaces {
  readonly #roots = new WeakMap<Run, string>();

  constructor(private readonly deps: Dependencies) {}

  async create(
    threadId: string,
    folder?: string,
    asWorktree?: WorktreeOptions,
  ): Promise<Workspace> {
    if (folder === undefined) {
      if (asWorktree) throw needsRepository();
      const workspace = privateWorkspace(this.deps.home.workspaces, threadId);
      await makePrivateFolder(workspace.workspace_dir);
      return workspace;
    }

    const path = await this.locate(folder);
    return asWorktree
      ? this.deps.worktrees.create(threadId, path, asWorktree)
      : folderWorkspace(path);
  }

  /** Call it once the thread that `create` was for is stored, or is given up. */
  endCreating(threadId: string): Promise<void> {
    return this.deps.worktrees.endCreating(threadId);
  }

  /** The full path of an existing folder, as a user wrote it. */
  async locate(folder: string): Promise<string> {
    const path = expandTilde(folder, this.deps.config.env);
    if (!isAbsolute(path)) {
      throw invalidWorkspace(`The workspace "${folder}" must be an absolute path.`);
    }
    await requireFolder(path);
    return resolve(path);
  }

  /** Rejects unless worktrees can be made of the folder. */
  async requireRepository(folder: string | undefined): Promise<void> {
    if (folder === undefined) throw needsRepository();
    await this.deps.worktrees.inspect(await this.locate(folder));
  }

  /** Where a thread is to work, now that the user has named `folder` for it. */
  async change(thread: Site, folder: string): Promise<Workspace> {
    const path = await this.locate(folder);
    const { thread_id, workspace_kind, worktree } = thread;
    const isOwn =
      workspace_kind !== 'folder' &&
      isWithin(path, ownFolder(this.deps.home.workspaces, thread_id));
    if (isOwn) return { workspace_dir: path, workspace_kind, worktree };
    const mended =
      workspace_kind === 'worktree' && (await this.deps.worktrees.followRepository(thread, path));
    return mended || folderWorkspace(path);
  }

  /** As a stage, it makes sure that the run can start in its thread's folder. */
  async prepare(run: Run, thread: Thread, signal: AbortSignal): Promise<void> {
    const { root, worktree } = await this.enter(thread, ORIGINS[run.origin].hasAsker, signal);
    this.#roots.set(run, root);
    await this.#warnIfExposed(run, thread);
    if (worktree) await this.deps.worktrees.setUp(run, thread, worktree, signal);
  }

  /**
   * The real path of a run's folder, once `prepare` has accepted it. Never resolve the thread's own
   * path again: an agent may have left a link in its place since.
   */
  rootOf(run: Run): string | undefined {
    return this.#roots.get(run);
  }

  /** Does all that must come before the thread's agent is let into its folder. */
  async enter(thread: Thread, isByPerson: boolean, signal?: AbortSignal) {
    const { config, journal, worktrees, sandbox, exposure } = this.deps;
    const { thread_id, workspace_dir, workspace_kind } = thread;
    const sandboxed = Boolean(sandboxOf(config.current, thread));
    const problem = sandboxed && (await sandbox.problem());
    if (problem) throw new RunFailure('sandbox_unavailable', problem);
    if (sandboxed && !thread.sandboxed) {
      await journal.commit((tx) => tx.threads.update(thread_id, { sandboxed }));
    }

    const worktree =
      workspace_kind === 'worktree'
        ? await worktrees.makeUsable(thread_id, { sandboxed, isByPerson }, signal)
        : undefined;
    const update = `garyx thread update ${shortId(thread_id)} --workspace-dir`;
    // Only a private folder is ours to make again.
    if (workspace_kind === 'private') await makePrivateFolder(workspace_dir);
    else await requireFolder(workspace_dir, `If it has moved, say where with \`${update}\`.`);
    const { real, doubt } = exposure.follow(workspace_dir);
    if (sandboxed && doubt) {
      throw new RunFailure(
        'sandbox_unavailable',
        `The sandbox cannot have the workspace ${workspace_dir}: it ${doubt}.\nPut the folder back, or name the real one with \`${update}\`.`,
      );
    }
    await this.#expose(thread);
    return { root: real, worktree };
  }

  /** The user vouches for what is in the thread's folder, but cannot for what is yet to be written. */
  trust(thread: Site): void {
    const folder = this.#topOf(thread);
    if (!this.deps.sessions.hasSandboxIn(folder)) this.deps.exposure.trust(folder);
  }

  /** Removes a folder that the gateway made, unless it holds work. True if it is gone. */
  async discard(site: Pick<Site, 'thread_id' | 'workspace_kind' | 'worktree'>): Promise<boolean> {
    const { home, worktrees, exposure } = this.deps;
    if (site.workspace_kind === 'folder') return false;
    const folder = ownFolder(home.workspaces, site.thread_id);
    // Both refuse when anything would be lost.
    await (site.workspace_kind === 'private' ? rmdir(folder) : worktrees.discard(site)).catch(
      () => {},
    );
    if (existsSync(folder)) return false;
    exposure.forget(folder);
    return true;
  }

  /** The marks must come before the run's MCP servers, which may start sooner than its agent. */
  async #expose(thread: Thread): Promise<void> {
    const { config, exposure, sandbox, agents } = this.deps;
    const confined = sandboxOf(config.current, thread);
    if (!confined) return;
    const workspace = this.#topOf(thread);
    if ([workspace, ...confined.settings.write].every((one) => exposure.markedAt(one))) return;

    const agent = agents.forThread(thread);
    const session = { threadId: thread.thread_id, agent, env: config.environmentOf(agent) };
    await sandbox.admit({ ...confined, workspace, session }).catch((error) => {
      throw error instanceof SandboxRefusal
        ? new RunFailure('sandbox_unavailable', error.message)
        : error;
    });
  }

  /** Whoever runs an unconfined agent in such a folder may not know of it, so they are told once. */
  async #warnIfExposed({ thread_id, run_id }: Run, thread: Thread): Promise<void> {
    const { config, exposure, store, journal } = this.deps;
    if (sandboxOf(config.current, thread)) return;
    const exposed = exposure.holding(thread.worktree?.repository ?? thread.workspace_dir);
    if (!exposed) return;
    const last = thread.last_run && (await store.runs.get(thread.last_run.run_id));
    if (last?.started_at && Date.parse(last.started_at) > (exposure.markedAt(exposed) ?? 0)) return;
    const message =
      `A sandboxed agent has worked in ${exposed}, and this thread has no sandbox. ` +
      `\`garyx thread update ${shortId(thread_id)} --sandbox\` gives it one.`;
    journal.notice({ threadId: thread_id, runId: run_id }, 'workspace_exposed', message);
  }

  #topOf({ thread_id, workspace_dir, workspace_kind }: Omit<Site, 'worktree'>): string {
    return workspace_kind === 'worktree'
      ? ownFolder(this.deps.home.workspaces, thread_id)
      : workspace_dir;
  }
}

function makePrivateFolder(path: string) {
  return mkdir(path, { recursive: true, mode: 0o700 });
}

async function requireFolder(
  path: string,
  fix = 'Create it, or use another folder.',
): Promise<void> {
  let isFolder: boolean;
  try {
    isFolder = (await stat(path)).isDirectory();
  } catch (error) {
    const missing = systemCodeOf(error) === 'ENOENT';
    const cause = missing ? 'does not exist' : `cannot be opened (${messageOf(error)})`;
    throw invalidWorkspace(`The workspace ${path} ${cause}. ${fix}`);
  }
  if (!isFolder) throw invalidWorkspace(`The workspace ${path} is a file. Use a folder.`);
}

function needsRepository() {
  return invalidWorkspace(
    'A worktree needs a workspace that is in a git repository. Name its folder.',
  );
}
