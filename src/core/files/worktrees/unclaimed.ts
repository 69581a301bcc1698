// A new thread's worktree is made before the thread is stored, so that a failure leaves no thread.
// In between, only a note on disk says what a crash would leave: a folder, and perhaps a branch.
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tryParseJson } from '../../../base/json.ts';
import { peekAt } from '../../../config/file.ts';
import { uuidOf } from '../../../protocol/ids.ts';
import type { StoredWorktree } from '../../journal/tables/threads.ts';

interface Note {
  threadId: string;
  planned: StoredWorktree;
}

export class Unclaimed {
  /** The notes that this process wrote, whose threads are still being made. */
  readonly #inHand = new Set<string>();

  constructor(private readonly folder: string) {}

  async add(note: Note): Promise<void> {
    const name = uuidOf(note.threadId);
    this.#inHand.add(name);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(join(this.folder, name), JSON.stringify(note));
  }

  async remove(threadId: string): Promise<void> {
    const name = uuidOf(threadId);
    if (!this.#inHand.has(name)) return;
    await rm(join(this.folder, name), { force: true });
    this.#inHand.delete(name);
  }

  /** Goes through the notes that an earlier process left. */
  async sweep(settle: (note: Note) => Promise<void>): Promise<void> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      if (this.#inHand.has(name)) continue;
      const note = tryParseJson<Note>(peekAt(join(this.folder, name)));
      if (note) await settle(note);
      await rm(join(this.folder, name), { force: true });
    }
  }
}
