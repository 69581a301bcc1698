import { stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Command } from 'commander';
import { messageOf, systemCodeOf } from '../../base/errors.ts';
import type { GaryxClient, ReplyFile, ThreadEvent } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { matchesId } from '../../protocol/ids.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { connect } from '../shared/connect.ts';
import { resolveThreadId } from '../shared/ids.ts';
import { print } from '../shared/output.ts';

type Named = Pick<ReplyFile, 'file_id' | 'name'>;

export function addDownloadCommand(thread: Command): void {
  thread
    .command('download')
    .description("save a file that a reply attached, or a message's attachment")
    .argument('<thread>')
    .argument('[file]', "its name or the start of its id; by default, the newest reply's files")
    .option('--output <path>', 'the folder to save in, the file to write, or - for stdout', '.')
    .action(download);
}

async function download(given: string, wanted: string | undefined, flags: { output: string }) {
  const { output } = flags;
  const client = connect();
  const threadId = await resolveThreadId(client, given);
  const files = await findFiles(client, threadId, wanted);
  const isFolder = output !== '-' && (await stat(output).catch(() => undefined))?.isDirectory();
  if (!isFolder && files.length > 1) {
    const names = files.map(({ name }) => name).join(', ');
    throw new GaryxError('invalid_request', `Name one of ${names}, or give --output a folder.`);
  }

  for (const { file_id, name } of files) {
    const content = await client.threads.download(threadId, file_id);
    if (output === '-') process.stdout.write(content);
    else if (isFolder) print(await saveIn(output, basename(name), content).catch(cannotSave));
    else await writeFile(output, content).then(() => print(output), cannotSave);
  }
}

async function findFiles(client: GaryxClient, threadId: string, wanted: string | undefined) {
  const pick = (event: ThreadEvent): Named[] => {
    if (wanted === undefined) return (event.type === 'run_ended' && event.files) || [];
    const isWanted = ({ file_id, name }: Named) => name === wanted || matchesId(file_id, wanted);
    return wanted ? filesOf(event).filter(isWanted) : [];
  };
  const query = { order: 'newest', limit: MAX_PAGE_SIZE } as const;
  const list = (cursor?: string) => client.threads.events(threadId, { ...query, cursor });
  for await (const { events } of client.pages(list)) {
    const found = events.map(pick).find((files) => files.length > 0);
    if (found) return found;
  }
  const lack = wanted === undefined ? 'no reply with a file' : `no file "${wanted}"`;
  throw new GaryxError('not_found', `The thread has ${lack}. See \`garyx thread history\`.`);
}

function filesOf(event: ThreadEvent): Named[] {
  if (event.type === 'file') return [event];
  if (event.type !== 'run_queued') return [];
  return event.attachments.map(({ attachment_id, name }) => ({ file_id: attachment_id, name }));
}

/** The agent chose the name, so it never replaces a file of the user's. */
async function saveIn(folder: string, name: string, content: Uint8Array): Promise<string> {
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? name : name.replace(/(\.[^.]*)?$/, `-${copy}$1`));
    try {
      await writeFile(path, content, { flag: 'wx' });
      return path;
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    }
  }
}

function cannotSave(error: unknown): never {
  throw new GaryxError('invalid_request', `Cannot save it: ${messageOf(error)}. Change --output.`);
}
