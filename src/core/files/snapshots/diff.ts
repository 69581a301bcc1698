// A set of changes as people read it: files with their lines, and a patch.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { MiB } from '../../../base/bytes.ts';
import type { Redactor } from '../../../base/redactor/redactor.ts';
import type { ChangedFile, LeftOut } from '../../../protocol/changes.ts';
import type { ChangeSummary } from '../../../protocol/runs.ts';
import { type Change, foldersOf, isSame, pathAsText, whyLeftOut } from './entries.ts';
import { runsLater } from './runs-later.ts';
import { unescaped, type Vault } from './vault.ts';

const MAX_PATCH_BYTES = 4 * MiB;
const MAX_LISTED = 5000;
const MAX_POINTED_OUT = 20;

const DIFF = [
  ...['-c', 'core.bigFileThreshold=1m', 'diff-tree', '-r', '-M', '-l1000'],
  ...['--relative=files/', '--ignore-submodules'],
];
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

export interface Pair {
  before: string;
  after: string;
}

/**
 * What either snapshot left out was not seen both times, so all that is known is that it differs.
 * A file that is no longer ignored must not look new, or an undo would delete it.
 */
export function knowable(changes: Change[]): Change[] {
  const unseen = new Map<string, Change>();
  for (const { path, before, after } of changes) {
    const marker = [after, before].find(whyLeftOut);
    if (marker) unseen.set(path, { path, after: marker });
  }
  return changes.flatMap((change) =>
    foldersOf(change.path).some((folder) => unseen.has(folder))
      ? []
      : (unseen.get(change.path) ?? change),
  );
}

/** Each file from before the first run that changed it to after the last. */
export function combine(oldestFirst: Change[][]): Change[] {
  const total = new Map<string, Change>();
  for (const change of oldestFirst.flat()) {
    total.set(change.path, { ...(total.get(change.path) ?? change), after: change.after });
  }
  return knowable([...total.values()].filter(({ before, after }) => !isSame(before, after)));
}

export function leftOutOf(changes: Change[]): LeftOut[] {
  return changes.flatMap(({ path, after }) => {
    const reason = whyLeftOut(after);
    return reason ? { path: pathAsText(path), reason, runs_later: runsLater(path) } : [];
  });
}

export async function summarise(vault: Vault, pair: Pair, changes: Change[], signal: AbortSignal) {
  const files = await filesOf(vault, pair, signal);
  const running = changes.map(({ path }) => pathAsText(path)).filter(runsLater);
  if (files.length === 0 && running.length === 0) return undefined;
  const summary: ChangeSummary = {
    files: files.length,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
  if (running.length > 0) summary.runs_later = running.slice(0, MAX_POINTED_OUT);
  return summary;
}

export async function diffOf(vault: Vault, pair: Pair, redactor: Redactor) {
  const left_out = leftOutOf(await vault.compare(pair.before, pair.after));
  const all = await filesOf(vault, pair);
  const patches = all.length > 0 ? await patchesOf(vault, pair) : [];
  const files = all
    .map((file, index) => ({ ...file, patch: patches[index] ?? null }))
    // No number of other files may crowd out the one that matters.
    .filter((file, index) => index < MAX_LISTED || file.runs_later)
    .slice(0, 2 * MAX_LISTED)
    .map((file) => ({ ...file, patch: file.patch && redactor.text(file.patch) }));
  return {
    files,
    patch: files.map(({ patch }) => patch ?? '').join(''),
    left_out: left_out.slice(0, MAX_LISTED),
    truncated: Math.min(patches.length, files.length) < all.length || left_out.length > MAX_LISTED,
  };
}

async function filesOf(vault: Vault, { before, after }: Pair, signal?: AbortSignal) {
  if (before === after) return [];
  const output = await vault.run([...DIFF, '-z', '--raw', '--numstat', before, after], { signal });
  const fields = String(output).split('\0').reverse();
  const next = () => fields.pop() ?? '';

  const named: Pick<ChangedFile, 'path' | 'old_path' | 'status'>[] = [];
  while (fields.at(-1)?.startsWith(':')) {
    const status = STATUSES[next().split(' ')[4]?.[0] ?? ''] ?? 'modified';
    const old_path = status === 'renamed' ? unescaped(next()) : undefined;
    named.push({ path: unescaped(next()), old_path, status });
  }
  return named.map((file) => {
    const [added, removed] = next().split('\t');
    if (file.status === 'renamed') fields.length -= 2;
    const lines = { additions: Number(added) || 0, deletions: Number(removed) || 0 };
    const runs_later = runsLater(file.path) || runsLater(file.old_path ?? '');
    return { ...file, ...lines, binary: added === '-', runs_later };
  });
}

/** One for each file, in the same order, as far as they fit whole. */
async function patchesOf(vault: Vault, { before, after }: Pair): Promise<string[]> {
  const start = await vault.withScratch(async (folder) => {
    const file = join(folder, 'patch');
    await vault.run([...DIFF, '--patch', `--output=${file}`, before, after]);
    return buffer(createReadStream(file, { end: MAX_PATCH_BYTES }));
  });
  const patches: string[] = [];
  let lastHeading = '';
  for (const section of String(start).split(/(?<=\n)(?=diff --git )/)) {
    const heading = section.slice(0, section.indexOf('\n'));
    // A file that has become a link, or the reverse, has two sections.
    const earlier = heading === lastHeading ? patches.pop() : '';
    patches.push(earlier + section.replace(/^.*?(?=\n@@|$)/s, withRealNames));
    lastHeading = heading;
  }
  return start.length > MAX_PATCH_BYTES ? patches.slice(0, -1) : patches;
}

function withRealNames(header: string): string {
  return header.replace(/[^\s"]+/g, unescaped);
}
