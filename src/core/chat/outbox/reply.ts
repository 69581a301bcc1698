// A run's reply as a chat gets it: the text, and then its files.

import { ORIGINS } from '../../../protocol/origins.ts';
import { withoutNoReply } from '../../../protocol/replies/no-reply.ts';
import { replaceReferences } from '../../../protocol/replies/references.ts';
import type { ReplyFile, Run } from '../../../protocol/runs.ts';
import { whyWithheld } from '../../files/attachments/reply-files.ts';
import type { Content } from '../../journal/tables/chats.ts';

const PICTURE_TYPES = ['image/png', 'image/jpeg', 'image/webp'];

export function replyOf(run: Run): Content[] {
  const text = textOf(run);
  const files = (run.files ?? []).map(contentOf);
  return text.trim() ? [{ kind: 'text', text, markdown: true }, ...files] : files;
}

function textOf({ text, origin, files = [], withheld_files = [] }: Run): string {
  const spoken = withoutNoReply(text, !ORIGINS[origin].hasAsker);
  const shown = replaceReferences(spoken, ({ path, caption }, standsAlone) => {
    const file = files.find((one) => one.path === path);
    if (file) return standsAlone ? '' : caption || file.name;
    const withheld = withheld_files.find((one) => one.path === path);
    return (
      withheld && `(${whyWithheld({ ...withheld, path: `\`${path.replaceAll('`', "'")}\`` })})`
    );
  });
  return shown === spoken ? spoken : shown.trimEnd();
}

function contentOf({ file_id, name, caption, media_type }: ReplyFile): Content {
  return { kind: 'file', file_id, name, caption, isPicture: PICTURE_TYPES.includes(media_type) };
}
