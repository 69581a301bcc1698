import { isUtf8 } from 'node:buffer';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { formatBytes } from '../../base/bytes.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId, uuidOf } from '../../protocol/ids.ts';
import { MAX_ATTACHMENT_BYTES } from '../../protocol/limits.ts';
import type { Attachment, Run } from '../../protocol/runs.ts';
import type { Store } from '../journal/store.ts';

/** In characters, which keeps even four-byte ones under the usual limit of 255 bytes. */
const LONGEST_STEM = 48;
const LONGEST_EXTENSION = 12;

/** The type comes from the content: a model's API rejects an image that is not what it claims. */
const SIGNATURES: [RegExp, string][] = [
  [/^89504e470d0a1a0a/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^474946383[79]61/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
  [/^255044462d/, 'application/pdf'],
];

export interface IncomingFile {
  name: string;
  content: Buffer;
}

interface DescribedFile {
  attachment: Attachment;
  content: Buffer;
}

/**
 * The files that came with messages. The store keeps them, and each is written out when its run
 * starts: outside the workspace, so that nothing there is overwritten.
 */
export class Attachments {
  constructor(
    private readonly root: string,
    private readonly store: Store,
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
    return files.map(({ name, content }) => {
      const named = { attachment_id: newId('attachment'), name: safeFileName(name) };
      const path = this.#pathOf(threadId, named);
      const attachment = {
        ...named,
        path,
        bytes: content.length,
        media_type: mediaTypeOf(content),
      };
      return { attachment, content };
    });
  }

  /** The run with the paths that its files have on this machine, which may not have taken them. */
  localise(run: Run): Run {
    const attachments = run.attachments.map((attachment) => ({
      ...attachment,
      path: this.#pathOf(run.thread_id, attachment),
    }));
    return { ...run, attachments };
  }

  /** As a stage, it writes a run's files to their paths on this machine. */
  async prepare(run: Run): Promise<void> {
    for (const { attachment_id, path } of this.localise(run).attachments) {
      const content = await this.store.attachments.contentOf(attachment_id);
      if (!content) throw new Error(`${attachment_id} is missing from the store.`);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(path, content, { mode: 0o600 });
    }
  }

  async discardThread(threadId: string): Promise<void> {
    await rm(this.folderOf(threadId), { recursive: true, force: true });
  }

  #pathOf(threadId: string, file: Pick<Attachment, 'attachment_id' | 'name'>): string {
    return join(this.folderOf(threadId), uuidOf(file.attachment_id), file.name);
  }
}

/** A name that is no path, option or hidden file, and needs no quotes in a shell. */
export function safeFileName(name: string): string {
  const plain = (name.split(/[\\/]/).at(-1) ?? '')
    .normalize('NFC')
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_')
    .replace(/^[.-]+/, '');
  const extension = extname(plain);
  const stem = plain.slice(0, plain.length - extension.length) || 'file';
  return [...stem]
    .slice(0, LONGEST_STEM)
    .concat([...extension].slice(0, LONGEST_EXTENSION))
    .join('');
}

function mediaTypeOf(content: Buffer): string {
  const start = content.toString('hex', 0, 12);
  const known = SIGNATURES.find(([signature]) => signature.test(start));
  if (known) return known[1];
  return isUtf8(content) && !content.includes(0) ? 'text/plain' : 'application/octet-stream';
}
