// Shows what runs changed, takes it back, and tells the agent so.
import { messageOf } from '../../../base/errors.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { Person } from '../../../protocol/approvals.ts';
import type { Changes, Restored, RunChanges } from '../../../protocol/changes.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { shortId } from '../../../protocol/ids.ts';
import { MAX_PAGE_SIZE } from '../../../protocol/limits.ts';
import { BUILT_IN_SERVER } from '../../../protocol/mcp-servers.ts';
import type { Run, RunOutcome } from '../../../protocol/runs.ts';
import { listSome, showPath } from '../../../protocol/words/changes.ts';
import { qualifiedName } from '../../../protocol/words/tool-names.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { Snapshot } from '../../journal/tables/snapshots.ts';
import { combine, diffOf, leftOutOf } from './diff.ts';
import { type Change, pathAsText, reversed, whyLeftOut } from './entries.ts';
import type { Folder, Folders } from './folder.ts';
import { restore, type Step } from './restore.ts';
import { areNested, changesSince, type Snapshots } from './snapshots.ts';

/** A thread's diff, and its /undo, reach this many runs back, counting those that changed a file. */
const RUNS_REACHED = 500;
const UNDOS_TOLD = 20;
const FILES_TOLD = 20;

const NOTHING = { files: [], patch: '', left_out: [], truncated: false };

export type Direction = 'undo' | 'redo';

interface Dependencies {
  store: Store;
  journal: Journal;
  cluster: Cluster;
  config: LiveConfig;
  folders: Folders;
  snapshots: Snapshots;
}

export class FileChanges {
  /** The runs whose prompts have told of an undo. */
  readonly #briefed = new WeakSet<Run>();

  constructor(private readonly deps: Dependencies) {}

  /** For a running run, what it has changed so far. */
  async ofRun(run: Run): Promise<RunChanges> {
    const { folders, snapshots, config } = this.deps;
    if (!run.started_at) return { ...NOTHING, ...doubtsOf([]), undone_at: null };
    const folder = folders.at((await this.#require(run)).folder);
    const showing = snapshots.inTime(folder, undefined, async (signal) => {
      const snapshot = await this.#require(run, folder);
      const soFar = snapshot.is_open && (await changesSince(folder, snapshot.before, signal)).pair;
      const diff = await diffOf(folder.vault, soFar || snapshot, config.redactor);
      return { ...diff, ...doubtsOf([snapshot]), undone_at: snapshot.undone_at ?? null };
    });
    return showing.catch(explained);
  }

  /** The ended runs that stand, taken together. It covers the folder in which the last one worked. */
  async ofThread(threadId: string): Promise<Changes> {
    const { folders, config } = this.deps;
    const standing = (await this.history(threadId)).filter(({ undone_at }) => !undone_at);
    const last = standing.at(-1);
    if (!last) return { ...NOTHING, ...doubtsOf([]) };
    this.#requireHere(last);
    const here = standing.filter(
      (one) => one.folder === last.folder && one.node_id === last.node_id,
    );
    const folder = folders.at(last.folder);
    const showing = folder.inTurn(async () => {
      const { vault } = folder;
      const sets: Change[][] = [];
      for (const { before, after } of here) sets.push(await vault.compare(before, after));
      const diff = await diffOf(vault, await vault.writePair(combine(sets)), config.redactor);
      return { ...diff, ...doubtsOf(here) };
    });
    return showing.catch(explained);
  }

  /** The thread's ended runs that changed anything, oldest first. */
  history(threadId: string): Promise<Snapshot[]> {
    return this.deps.store.snapshots.changing(threadId, RUNS_REACHED);
  }

  /** Nothing is lost either way, since each direction takes the other back. */
  async turn(run: Run, direction: Direction, by: Person, force = false): Promise<Restored> {
    const { folders } = this.deps;
    if (!run.ended_at) throw conflict('The run has not ended. Stop it, or wait for it.');
    if (!run.started_at) throw conflict('The run never started, so it changed nothing.');
    const folder = folders.at((await this.#require(run)).folder);
    const turning = folder.inTurn(async () => {
      const snapshot = await this.#require(run, folder);
      await this.#requireFit(snapshot, direction, force);
      await folder.requireInPlace();

      const all = await folder.vault.compare(snapshot.before, snapshot.after);
      const changes = all.filter(isReversible);
      const steps = await restore(folder, direction === 'undo' ? changes.map(reversed) : changes);
      const files = steps.map((step) => ({ path: pathAsText(step.path), status: statusOf(step) }));
      await this.#record(snapshot, direction, by, files);
      return { files, left_out: leftOutOf(all), tools_called: await this.#toolsCalled(run) };
    });
    return turning.catch(explained);
  }

  /** As a stage, it tells the agent of the files that were changed behind its back. */
  async brief(run: Run): Promise<string | undefined> {
    const untold = await this.deps.store.snapshots.untold(run.thread_id);
    if (untold.length === 0) return undefined;
    this.#briefed.add(run);
    const sentences = untold.slice(-UNDOS_TOLD).map(({ taken_at, undone_at, untold_files }) => {
      const act = undone_at ? 'undone' : 'put back, after undoing them,';
      return `The user has ${act} the file changes of your turn of ${taken_at}: ${untold_files}.`;
    });
    const advice = 'Read these files again before you rely on them, and redo nothing unasked.';
    return `[${sentences.join(' ')} Commits and tool calls were not touched. ${advice}]`;
  }

  /** A run that failed may never have reached its model, so the next one is told again. */
  async settle(tx: Transaction, run: Run, { status }: Pick<RunOutcome, 'status'>): Promise<void> {
    if (!this.#briefed.has(run) || status !== 'completed') return;
    for (const snapshot of await tx.snapshots.untold(run.thread_id)) {
      await tx.snapshots.save({ ...snapshot, untold_files: undefined });
    }
  }

  /** With the folder, in a turn on it, this also makes sure that the trees are there. */
  async #require({ run_id }: Run, folder?: Folder): Promise<Snapshot> {
    const snapshot = await this.deps.store.snapshots.get(run_id);
    if (snapshot?.problem) {
      throw new GaryxError('not_found', `The run has no snapshot. ${snapshot.problem}`);
    }
    if (snapshot) this.#requireHere(snapshot);
    if (snapshot && (!folder || (await holdsTrees(folder, snapshot)))) return snapshot;
    throw new GaryxError(
      'not_found',
      'The run has no snapshot. Its agent has "snapshots": false, or the snapshot has been pruned.',
    );
  }

  #requireHere({ node_id }: Snapshot): void {
    if (node_id === null || node_id === this.deps.cluster.nodeId) return;
    throw conflict(`The snapshots are on the node ${node_id}. Send it this request.`);
  }

  async #requireFit(snapshot: Snapshot, direction: Direction, force: boolean): Promise<void> {
    const { store, cluster } = this.deps;
    const { summary, undone_at, overlaps, folder, thread_id } = snapshot;
    if (!summary?.files) throw conflict('The run changed no file that a snapshot holds.');
    if (direction === 'undo' && undone_at) {
      throw conflict('The run has been undone already. A redo puts its changes back.');
    }
    if (direction === 'redo' && !undone_at) throw conflict('The run has not been undone.');

    const open = await store.snapshots.open(cluster.nodeId);
    const working =
      (await store.runs.runningOn(thread_id)) ?? open.find((one) => areNested(one.folder, folder));
    if (working) {
      throw conflict(
        `The run ${shortId(working.run_id)} is working in this folder. Stop it, or wait for it.`,
      );
    }
    if (direction === 'undo' && overlaps.length > 0 && !force) {
      throw conflict(
        `Other runs worked in this folder meanwhile (${listSome(overlaps.map(shortId))}), and ` +
          'their changes would be undone too. Read the diff, then force the undo.',
      );
    }
  }

  #record(snapshot: Snapshot, direction: Direction, by: Person, files: Restored['files']) {
    const { thread_id, run_id } = snapshot;
    const names = files.map(({ path }) => JSON.stringify(showPath(path)));
    // An undo and a redo between two turns leave the agent nothing to learn.
    const untold_files = snapshot.untold_files ? undefined : listSome(names, FILES_TOLD) || 'none';
    return this.deps.journal.commit(async (tx) => {
      const undone_at = direction === 'undo' ? tx.now : undefined;
      await tx.snapshots.save({ ...snapshot, undone_at, untold_files });
      const type = direction === 'undo' ? 'run_undone' : 'run_redone';
      await tx.record({ type, thread_id, run_id, file_count: files.length, by });
    });
  }

  async #toolsCalled({ run_id }: Run): Promise<string[]> {
    const query = { run_id, order: 'oldest', limit: MAX_PAGE_SIZE } as const;
    const { tool_calls } = await this.deps.store.toolCalls.list(query);
    const made = tool_calls.filter(
      (one) => one.outcome !== 'denied' && one.server !== BUILT_IN_SERVER,
    );
    return [...new Set(made.map(qualifiedName))];
  }
}

async function holdsTrees({ vault }: Folder, { before, after }: Snapshot): Promise<boolean> {
  return before === after || (await vault.sizes([before, after])).size === 2;
}

/** A repository that the run made or removed is not in the snapshot, so its config is left alone. */
function isReversible({ path, before, after }: Change): boolean {
  return !whyLeftOut(after) && !(/(?:^|\/)\.git\/config$/.test(path) && !(before && after));
}

function statusOf({ after, isMerge }: Step): Restored['files'][number]['status'] {
  if (isMerge) return 'merged';
  return after ? 'restored' : 'removed';
}

function doubtsOf(snapshots: Snapshot[]) {
  return {
    overlapping_run_ids: [...new Set(snapshots.flatMap(({ overlaps }) => overlaps))],
    after_crash: snapshots.some(({ after_crash }) => after_crash),
  };
}

/** What goes wrong here comes of the folder's state, which the person can look into. */
function explained(error: unknown): never {
  throw error instanceof GaryxError ? error : conflict(`That cannot be done. ${messageOf(error)}`);
}

function conflict(message: string): GaryxError {
  return new GaryxError('conflict', message);
}
