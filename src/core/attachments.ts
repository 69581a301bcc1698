import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { GaryxError } from '../protocol/errors.ts';
import { uuidOf } from '../protocol/ids.ts';
import { formatBytes, MAX_ATTACHMENT_BYTES } from '../protocol/limits.ts';
import type { Attachment } from '../protocol/runs.ts';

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

/** The files that came with messages, kept outside the workspace so that none is overwritten. */
export class Attachments {
  constructor(private readonly root: string) {}

  folderOf(threadId: string): string {
    return join(this.root, uuidOf(threadId));
  }

  /** Once this resolves, the files survive a power loss. */
  async save(threadId: string, files: readonly IncomingFile[]): Promise<Attachment[]> {
    const total = files.reduce((sum, { content }) => sum + content.length, 0);
    if (total > MAX_ATTACHMENT_BYTES) {
      throw new GaryxError(
        'too_large',
        `The attachments are over the limit of ${formatBytes(MAX_ATTACHMENT_BYTES)} a message. ` +
          'Put large files in the workspace and name them in the text.',
      );
    }

    const saved: Attachment[] = [];
    try {
      for (const { name: givenName, content } of files) {
        const name = safeFileName(givenName);
        const path = join(this.folderOf(threadId), randomUUID(), name);
        saved.push({ name, path, bytes: content.length, media_type: mediaTypeOf(content) });
        await this.#write(path, content);
      }
      return saved;
    } catch (error) {
      await this.discard(saved);
      throw error;
    }
  }

  async discard(attachments: readonly Attachment[]): Promise<void> {
    for (const { path } of attachments) await rm(dirname(path), { recursive: true, force: true });
  }

  async discardThread(threadId: string): Promise<void> {
    await rm(this.folderOf(threadId), { recursive: true, force: true });
  }

  async #write(path: string, content: Buffer): Promise<void> {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, content, { mode: 0o600, flush: true });
    // A new name is durable only once the folder that holds it has been synced.
    for (let name = path; name.startsWith(this.root); name = dirname(name)) {
      const folder = await open(dirname(name));
      await folder.sync().finally(() => folder.close());
    }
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
