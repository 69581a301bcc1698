import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { formatBytes } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import { readAtMost } from '../../base/read.ts';
import type { SendMessage, Upload } from '../../client/index.ts';
import { decode } from '../../config/encoding.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MAX_MESSAGE_BYTES } from '../../protocol/limits.ts';
import { note } from './output.ts';

/** The message that the command line gives, its text read from stdin if there are no words. */
export async function readMessage(words: string[], paths: string[]): Promise<SendMessage> {
  const attachments = await readAttachments(paths);
  const text = words.length > 0 ? words.join(' ') : await readStdin();
  if (!text.trim() && attachments.length === 0) {
    throw new GaryxError(
      'invalid_request',
      'The message is empty. Give it after the thread, or on stdin.',
    );
  }
  return { text, attachments };
}

async function readStdin(): Promise<string> {
  if (process.stdin.isTTY) note('Type the message, then press Ctrl-D on a line of its own.');
  const bytes = await readAtMost(process.stdin, MAX_MESSAGE_BYTES);
  if (bytes) return decodePreferringUtf8(bytes);
  throw new GaryxError(
    'too_large',
    `A message can be ${formatBytes(MAX_MESSAGE_BYTES)} at most. Attach the text with --file.`,
  );
}

/** Any common encoding. A stray byte amid UTF-8, as in a diff or a cut log, costs only itself. */
function decodePreferringUtf8(bytes: Buffer): string {
  const utf8 = new TextDecoder().decode(bytes);
  const hasWideMark = /^(fffe|feff)/.test(bytes.toString('hex', 0, 2));
  const isMostlyUtf8 = isUtf8(bytes) || (!hasWideMark && /[^\p{ASCII}\ufffd]/u.test(utf8));
  return isMostlyUtf8 ? utf8 : decode(bytes).text;
}

async function readAttachments(paths: string[]): Promise<Upload[]> {
  if (paths.length > MAX_ATTACHMENTS) {
    throw new GaryxError('too_large', `A message can have ${MAX_ATTACHMENTS} files at most.`);
  }
  const uploads: Upload[] = [];
  let room = MAX_ATTACHMENT_BYTES;
  for (const path of paths) {
    const bytes = await readAtMost(createReadStream(path), room).catch((error: unknown) => {
      throw new GaryxError('invalid_request', `Cannot attach ${path}: ${messageOf(error)}`);
    });
    if (!bytes) {
      throw new GaryxError(
        'too_large',
        `Cannot attach ${path}: a message's files can be ${formatBytes(MAX_ATTACHMENT_BYTES)} in all. Put it in the thread's workspace instead.`,
      );
    }
    room -= bytes.length;
    uploads.push({ name: basename(path), data: bytes.toString('base64') });
  }
  return uploads;
}
