import { truncate } from '../../base/text.ts';
import type { Changes } from '../../protocol/changes.ts';
import { shortId, uuidOf } from '../../protocol/ids.ts';
import type { Run } from '../../protocol/runs.ts';
import { describeRestored, fileLine, remarksOn } from '../../protocol/words/changes.ts';
import type { Direction } from '../files/snapshots/changes.ts';
import type { Snapshot } from '../journal/tables/snapshots.ts';
import {
  type Call,
  type CommandDependencies,
  choose,
  type Handler,
  LISTED,
  linesOf,
  misuse,
} from './call.ts';
import { requireUsable } from './standing.ts';

/** With the list of files, this fits one message on Telegram and Slack. */
const PATCH_LENGTH = 2500;

export const CHANGE_HANDLERS = {
  async diff(call, deps) {
    const { thread_id } = call.thread;
    if (call.args.toLowerCase() === 'all') {
      const changes = await deps.changes.ofThread(thread_id);
      return show('This thread', changes, `garyx thread diff ${shortId(thread_id)}`);
    }
    const running = call.args ? undefined : await deps.store.runs.runningOn(thread_id);
    const run = running ?? (await runOf(call, call.args, deps, (history) => history.at(-1)));
    if (!run) return 'No run of this thread has changed a file, as far as its snapshots go.';
    const id = shortId(run.run_id);
    const heading = run.ended_at ? `Run ${id}` : `Run ${id}, so far`;
    return show(heading, await deps.changes.ofRun(run), `garyx run diff ${id}`);
  },
  undo: (call, deps) => undoOrRedo('undo', call, deps),
  redo: (call, deps) => undoOrRedo('redo', call, deps),
} satisfies Record<string, Handler>;

/** Each /undo goes a run further back, and each /redo takes back the latest of them. */
const NEXT: Record<Direction, (oldestFirst: Snapshot[]) => Snapshot | undefined> = {
  undo: (history) => history.findLast(({ summary, undone_at }) => summary?.files && !undone_at),
  redo: (history) =>
    history
      .filter(({ undone_at }) => undone_at)
      .sort((a, b) => String(b.undone_at).localeCompare(String(a.undone_at)))[0],
};

async function undoOrRedo(
  direction: Direction,
  call: Call,
  deps: CommandDependencies,
): Promise<string> {
  const words = call.args.split(/\s+/);
  const force = words.at(-1)?.toLowerCase() === 'force';
  const typed = (force ? words.slice(0, -1) : words).join(' ');
  const run = await runOf(call, typed, deps, NEXT[direction]);
  if (!run) return `This thread has nothing to ${direction}.`;

  const { channel, sender } = call.message;
  const restored = await deps.changes.turn(run, direction, { channel, sender }, force);
  const id = shortId(run.run_id);
  const done =
    direction === 'undo' ? `Undid run ${id}. /redo ${id} puts it back.` : `Put back run ${id}.`;
  return `${done}\n${describeRestored(restored, LISTED)}`;
}

/** An id may be of another thread, as an automation's is, if the sender could go there. */
async function runOf(
  { thread, message }: Call,
  typed: string,
  { store, runs, threads, changes }: CommandDependencies,
  byDefault: (oldestFirst: Snapshot[]) => Snapshot | undefined,
): Promise<Run | undefined> {
  if (!typed) {
    const chosen = byDefault(await changes.history(thread.thread_id));
    return chosen && runs.get(chosen.run_id);
  }
  // A slip of a finger must not pick some other thread's run.
  if (uuidOf(typed).length < 4) throw misuse("Give at least 4 characters of the run's id.");
  const found = await store.runs.overview({ id_prefix: `run::${uuidOf(typed)}`, limit: LISTED });
  const visible = found.runs.filter(
    (run) => run.thread_id === thread.thread_id || !message.ownThreadsOnly,
  );
  const idOf = ({ run_id }: Run) => run_id;
  const run = choose(visible, 'run', typed, idOf, idOf);
  await requireUsable(message.standing, await threads.get(run.thread_id));
  return run;
}

function show(heading: string, changes: Changes, command: string): string {
  const { files, patch } = changes;
  const lines = [`${heading}:`, ...linesOf(files, fileLine), ...remarksOn(changes)];
  if (patch.length > PATCH_LENGTH) lines.push(`The patch is cut here. \`${command}\` prints it.`);
  return [...lines, '', truncate(patch, PATCH_LENGTH)].join('\n').trimEnd();
}
