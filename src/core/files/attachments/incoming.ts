// What the gateway makes of a file that it is given, whether for an agent or for a chat.
import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { extname } from 'node:path';
import type { NewFile } from '../../journal/tables/files.ts';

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

export function describeFile(file_id: string, { name, content }: IncomingFile): NewFile {
  return {
    file_id,
    name: safeFileName(name),
    media_type: mediaTypeOf(content),
    bytes: content.length,
    sha256: hash('sha256', content),
    content,
  };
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
