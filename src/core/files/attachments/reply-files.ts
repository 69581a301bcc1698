// `![caption](path)` in a reply attaches that file. It is copied to the store once the agent has
// stopped, so it stays as it was then, and any node can serve it. The reply's text is not changed.
import { realpath } from 'node:fs/promises';
import { unescape as percentDecoded } from 'node:querystring';
import { formatBytes } from '../../../base/bytes.ts';
import type { Redactor } from '../../../base/redactor/redactor.ts';
import { oneLine } from '../../../base/text.ts';
import { isWithin } from '../../../process/paths.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { newId } from '../../../protocol/ids.ts';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '../../../protocol/limits.ts';
import { type Reference, replaceReferences } from '../../../protocol/replies/references.ts';
import type { ReplyFile, Run, RunOutcome, WithheldFile } from '../../../protocol/runs.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { Workspaces } from '../workspaces.ts';
import { describeFile, type IncomingFile } from './incoming.ts';
import { type Bounds, readInside, type Unread } from './read-inside.ts';

export const FILE_WITHHELD = 'file_withheld';

const CAPTION_LENGTH = 200;
/** Further references stay plain text. */
const MAX_REFERENCES = 5 * MAX_ATTACHMENTS;

const REASONS: Record<Unread | 'too_many' | 'secret' | 'empty' | 'unstored', string> = {
  missing: 'there is no such file in the workspace',
  outside: 'it lies outside the workspace',
  irregular: 'it is not a regular file',
  linked: 'it is a hard link, so it may lie outside the workspace too. A copy would do',
  too_large: `a reply's files can be ${formatBytes(MAX_ATTACHMENT_BYTES)} in all`,
  unreadable: 'the gateway cannot read it',
  too_many: `a reply can have ${MAX_ATTACHMENTS} files`,
  secret: "it holds one of the gateway's secrets",
  empty: 'it is empty',
  unstored: 'the gateway could not store it',
};

type Reply = Partial<Pick<RunOutcome, 'silent' | 'files' | 'withheld_files'>> & { text?: string };

interface Dependencies {
  homeRoot: string;
  workspaces: Workspaces;
  store: Store;
  journal: Journal;
  redactor: Redactor;
}

export function whyWithheld({ path, reason }: WithheldFile): string {
  return `${path} was not attached: ${reason}.`;
}

export class ReplyFiles {
  constructor(private readonly deps: Dependencies) {}

  /** As a stage, it adds the files that were attached, and those that were not, to `reply`. */
  async finish(run: Run, reply: Reply): Promise<void> {
    const { homeRoot, workspaces, journal, redactor } = this.deps;
    const root = workspaces.rootOf(run);
    if (!root || reply.silent || !reply.text?.includes('![')) return;

    const home = await realpath(homeRoot);
    const bounds = { root, except: isWithin(home, root) ? home : undefined };
    const files: ReplyFile[] = [];
    const withheld: WithheldFile[] = [];
    for (const reference of referencesIn(redactor.text(reply.text))) {
      const maxBytes = files.reduce((room, { bytes }) => room - bytes, MAX_ATTACHMENT_BYTES);
      const outcome =
        files.length < MAX_ATTACHMENTS
          ? await this.#attach(run, reference, { ...bounds, maxBytes })
          : 'too_many';
      if (typeof outcome === 'string') {
        const refusal = { path: reference.path, reason: REASONS[outcome] };
        withheld.push(refusal);
        const to = { threadId: run.thread_id, runId: run.run_id };
        journal.notice(to, FILE_WITHHELD, whyWithheld(refusal));
      } else {
        files.push(outcome);
      }
    }
    if (files.length > 0) reply.files = files;
    if (withheld.length > 0) reply.withheld_files = withheld;
  }

  /** One of the thread's attachments, or a file of one of its replies. */
  async read(threadId: string, fileId: string): Promise<IncomingFile> {
    const { files } = this.deps.store;
    const file = await files.get(fileId, threadId);
    const content = file && (await files.contentOf(fileId));
    if (file && content) return { name: file.name, content };
    throw new GaryxError('not_found', `The thread ${threadId} has no file "${fileId}".`);
  }

  async #attach({ thread_id, run_id }: Run, { path, caption }: Reference, bounds: Bounds) {
    const { journal, redactor } = this.deps;
    const { name, content } = await readAsWritten(path, bounds);
    if (typeof content === 'string') return content;
    if (content.length === 0) return 'empty';
    // Hiding the secret would damage the file.
    const text = content.toString();
    if (redactor.text(text) !== text) return 'secret';

    const stored = describeFile(newId('file'), { name, content });
    const { sha256: _sha256, content: _content, ...described } = stored;
    const file = { ...described, path, caption: oneLine(caption, CAPTION_LENGTH) };
    const storing = journal.commit(async (tx) => {
      await tx.files.insert(stored, { thread_id, run_id });
      await tx.record({ type: 'file', thread_id, run_id, ...file });
      return file;
    });
    return storing.catch(() => 'unstored' as const);
  }
}

/** Each path once, with its first caption. */
function referencesIn(text: string): Iterable<Reference> {
  const found = new Map<string, Reference>();
  replaceReferences(text, (reference) => {
    const isNew = !found.has(reference.path) && found.size < MAX_REFERENCES;
    if (isNew) found.set(reference.path, reference);
    return undefined;
  });
  return found.values();
}

/** Markdown spells a path as a URL, and agents do so about half the time. */
async function readAsWritten(path: string, bounds: Bounds) {
  const plain = path.replace(/^file:\/\//i, '');
  const content = await readInside(plain, bounds);
  const decoded = percentDecoded(plain);
  return typeof content === 'string' && decoded !== plain
    ? { name: decoded, content: await readInside(decoded, bounds) }
    : { name: plain, content };
}
