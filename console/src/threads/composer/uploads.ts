import { formatBytes } from '../../../../src/base/bytes.ts';
import type { Upload } from '../../../../src/client/index.ts';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '../../../../src/protocol/limits.ts';

/** Why one message cannot carry these files, if it cannot. */
export function objectionTo(files: File[]): string | undefined {
  if (files.length > MAX_ATTACHMENTS) {
    return `A message takes ${MAX_ATTACHMENTS} files at most. Remove some.`;
  }
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (bytes <= MAX_ATTACHMENT_BYTES) return undefined;
  return `These files come to ${formatBytes(bytes)}, and a message takes ${formatBytes(MAX_ATTACHMENT_BYTES)}. Remove some.`;
}

export function toUpload(file: File): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const data = String(reader.result).split(';base64,')[1] ?? '';
      resolve({ name: file.name, data });
    };
    reader.onerror = () =>
      reject(new Error(`Cannot read "${file.name}". If it is a folder, attach the files in it.`));
    reader.readAsDataURL(file);
  });
}
