import { readFile } from 'node:fs/promises';
import { MiB } from '../base/bytes.ts';
import { messageOf } from '../base/errors.ts';
import { RunFailure, type TurnInput } from '../core/agents/provider.ts';
import type { Attachment } from '../protocol/runs.ts';

/** The formats that every model takes as an image. Anything else is a file. */
const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);
/** Codex and Gemini CLI send an image at full size, with every later request of the session. */
const MAX_IMAGE_BYTES = 5 * MiB;

/** Whether it goes to the model as an image, and not just by its path. */
export function isImage({ media_type, bytes }: Attachment): boolean {
  return IMAGE_TYPES.has(media_type) && bytes <= MAX_IMAGE_BYTES;
}

export async function base64Of({ name, path }: Attachment): Promise<string> {
  try {
    return await readFile(path, 'base64');
  } catch (error) {
    throw new RunFailure(
      'agent_error',
      `The attachment ${name} cannot be read: ${messageOf(error)}\nSend it again.`,
    );
  }
}

/** A message's texts: where its attachments are, if it has any, and then the user's own words. */
export function textsOf({ text, attachments }: TurnInput): string[] {
  const paths = attachments.map(({ path, media_type }) => `- ${path} (${media_type})`);
  const note = paths.length > 0 ? `[Files attached to this message:\n${paths.join('\n')}]` : '';
  // Model services refuse a blank text.
  return [note, text].filter((part) => part.trim());
}
