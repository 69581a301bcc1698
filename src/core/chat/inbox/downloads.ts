import { formatBytes } from '../../../base/bytes.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '../../../protocol/limits.ts';
import type { IncomingFile } from '../../files/attachments/incoming.ts';
import type { Channel, Inbound, RemoteFile } from '../channel.ts';

/**
 * A message's own files, all or none. Those of the message that it replies to follow where they fit
 * and can be had: its quote names them, and the sender could do nothing about them.
 */
export async function downloadFiles(
  channel: Channel,
  { files, quotedFiles = [] }: Inbound,
): Promise<IncomingFile[]> {
  if (!fit(files)) {
    throw new GaryxError(
      'too_large',
      `The message was not passed on: it can have ${MAX_ATTACHMENTS} files, of ` +
        `${formatBytes(MAX_ATTACHMENT_BYTES)} in all. Put larger ones in the workspace.`,
    );
  }
  const download = async (file: RemoteFile) => ({
    name: file.name,
    content: await channel.download(file),
  });
  const own = await Promise.all(files.map(download));
  if (!fit([...files, ...quotedFiles])) return own;
  const quoted = await Promise.all(quotedFiles.map((file) => download(file).catch(() => [])));
  return [...own, ...quoted.flat()];
}

function fit(files: RemoteFile[]): boolean {
  const bytes = files.reduce((sum, file) => sum + (file.bytes ?? 0), 0);
  return files.length <= MAX_ATTACHMENTS && bytes <= MAX_ATTACHMENT_BYTES;
}
