// The files that came with messages. The store keeps them. An agent reads copies, which are outside
// the workspace so that nothing there is overwritten, and which exist only while the thread is in use.
// A session may name any path that it was ever told, so every turn begins with all of them in place.

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { formatBytes } from '../../../base/bytes.ts';
import { type Clock, DAY_MS } from '../../../base/clock.ts';
import { Turns } from '../../../base/turns.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { newId, uuidOf } from '../../../protocol/ids.ts';
import { MAX_ATTACHMENT_BYTES } from '../../../protocol/limits.ts';
import type { Attachment, Run } from '../../../protocol/runs.ts';
import type { Thread } from '../../../protocol/threads.ts';
import type { Store } from '../../journal/store.ts';
import type { NewFile, StoredFile } from '../../journal/tables/files.ts';
import { describeFile, type IncomingFile } from './incoming.ts';

/** Long enough that a conversation does not have its files written out for each turn. */
const KEPT_WHILE_IDLE_MS = 15 * 60_000;
/** The gateway cannot see a terminal's session end. */
const KEPT_FOR_TERMINAL_MS = DAY_MS;
const ALL_TIME = { from: '0000-01-01', to: '9999-12-31' };

interface DescribedFile {
  attachment: Attachment;
  file: NewFile;
}

export class Attachments {
  /** Keeps a sweep from removing what a run that starts meanwhile has just found in place. */
  readonly #turns = new Turns();
  readonly #lentUntil = new Map<string, number>();

  constructor(
    private readonly root: string,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  folderOf(threadId: string): string {
    return join(this.root, uuidOf(threadId));
  }

  /** Names and types the files. Nothing is stored yet. */
  describe(threadId: string, files: readonly IncomingFile[]): DescribedFile[] {
    const total = files.reduce((sum, { content }) => sum + content.length, 0);
    if (total > MAX_ATTACHMENT_BYTES) {
      throw new GaryxError(
        'too_large',
        `The attachments are over the limit of ${formatBytes(MAX_ATTACHMENT_BYTES)} a message. ` +
          'Put large files in the workspace and name them in the text.',
      );
    }
    return files.map((incoming) => {
      const file = describeFile(newId('attachment'), incoming);
      const { file_id, name, bytes, media_type } = file;
      const path = this.#pathOf(threadId, file_id, name);
      return { attachment: { attachment_id: file_id, name, path, bytes, media_type }, file };
    });
  }

  /** The run with the paths that its files have on this machine, which may not have taken them. */
  localise(run: Run): Run {
    const attachments = run.attachments.map((attachment) => ({
      ...attachment,
      path: this.#pathOf(run.thread_id, attachment.attachment_id, attachment.name),
    }));
    return { ...run, attachments };
  }

  /** As a stage, it puts the files of the run, and of the thread's earlier runs, at their paths. */
  prepare(run: Run, _thread?: Thread, signal?: AbortSignal): Promise<void> {
    const own = run.attachments.map(({ attachment_id, name }) => ({
      file_id: attachment_id,
      name,
    }));
    return this.#writeOut(run.thread_id, own, signal);
  }

  /** Puts a thread's files at their paths, for a session that goes on in a terminal. */
  lend(threadId: string): Promise<void> {
    this.#lentUntil.set(threadId, this.clock.now() + KEPT_FOR_TERMINAL_MS);
    return this.#writeOut(threadId, []);
  }

  discardThread(threadId: string): Promise<void> {
    return this.#turns.take(threadId, () => this.#removeFolder(threadId));
  }

  /** Removes the copies that no thread is using. A folder that resists does not stop the rest. */
  async sweep(signal: AbortSignal): Promise<void> {
    for (const [threadId, time] of this.#lentUntil) {
      if (time <= this.clock.now()) this.#lentUntil.delete(threadId);
    }
    const faults: unknown[] = [];
    for (const name of await namesIn(this.root)) {
      if (signal.aborted) return;
      const threadId = `thread::${name}`;
      await this.#turns
        .take(threadId, () => this.#sweepThread(threadId))
        .catch((error) => faults.push(error));
    }
    if (faults.length > 0) throw faults[0];
  }

  #writeOut(threadId: string, more: Pick<StoredFile, 'file_id' | 'name'>[], signal?: AbortSignal) {
    const { files } = this.store;
    return this.#turns.take(threadId, async () => {
      for (const { file_id, name } of [...(await files.givenToAgent(threadId)), ...more]) {
        signal?.throwIfAborted();
        const path = this.#pathOf(threadId, file_id, name);
        if (await entryAt(path)) continue;
        const content = await files.contentOf(file_id);
        if (!content) throw new Error(`${file_id} is missing from the store.`);
        // A copy is never written over, so it gets its name only once it is whole.
        const draft = join(dirname(path), '.partial');
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        await rm(draft, { force: true });
        await writeFile(draft, content, { mode: 0o600, flag: 'wx', flush: true });
        await rename(draft, path);
      }
    });
  }

  async #sweepThread(threadId: string): Promise<void> {
    const { store, clock } = this;
    if ((await namesIn(this.folderOf(threadId))).length === 0) return;
    const thread = await store.threads.get(threadId);
    if (!thread) {
      // Usage outlives its thread. Without any, these may be all that is left of another database.
      const { runs } = await store.usage.total({ ...ALL_TIME, thread_id: threadId });
      if (runs > 0) await this.#removeFolder(threadId);
      return;
    }
    const isRecent = clock.now() - Date.parse(thread.updated_at) < KEPT_WHILE_IDLE_MS;
    if (thread.status !== 'idle' || isRecent || this.#lentUntil.has(threadId)) return;

    // What the agent has changed or added there is in no other place, and stays.
    for (const file of await store.files.givenToAgent(threadId)) {
      const path = this.#pathOf(threadId, file.file_id, file.name);
      if (!(await isCopyOf(file, path))) continue;
      await rm(path);
      await rmdir(dirname(path)).catch(() => {});
    }
  }

  #removeFolder(threadId: string): Promise<void> {
    return rm(this.folderOf(threadId), { recursive: true, force: true });
  }

  #pathOf(threadId: string, fileId: string, name: string): string {
    return join(this.folderOf(threadId), uuidOf(fileId), name);
  }
}

const namesIn = (folder: string) => readdir(folder).catch(() => []);
const entryAt = (path: string) => lstat(path).catch(() => undefined);

async function isCopyOf({ bytes, sha256 }: StoredFile, path: string): Promise<boolean> {
  const entry = await entryAt(path);
  if (!entry?.isFile() || entry.size !== bytes) return false;
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(path)) digest.update(chunk);
  return digest.digest('hex') === sha256;
}
