import { revealHidden } from '../../base/text.ts';
import type { ChangedTool } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { listAll } from '../../protocol/pages.ts';
import { differenceOf } from '../../protocol/words/tool-difference.ts';
import { confirm } from '../shared/confirm.ts';
import { connect } from '../shared/connect.ts';
import { requirePerson } from '../shared/in-a-run.ts';
import { type JsonFlag, localTime, note, printData } from '../shared/output.ts';

export interface ReviewFlags extends JsonFlag {
  tool?: string[];
  yes?: boolean;
}

export async function reviewTools(server: string, flags: ReviewFlags): Promise<void> {
  const { mcpServers } = connect();
  await mcpServers.check(server);
  const all = await listAll(
    (paging) => mcpServers.changedTools({ ...paging, server }),
    (page) => page.changed_tools,
  );
  const missing = flags.tool?.find((name) => !all.some(({ tool }) => tool === name));
  if (missing) throw new GaryxError('not_found', `${server} has no changed tool "${missing}".`);
  const chosen = all.filter(({ tool }) => flags.tool?.includes(tool) ?? true);
  const changed_tools = chosen.slice(0, MAX_PAGE_SIZE);
  if (changed_tools.length === 0 && !flags.json) return note(`No tool of ${server} has changed.`);

  printData(flags, { changed_tools }, () => changed_tools.map(show).join('\n\n'));
  if (chosen.length > MAX_PAGE_SIZE) note('More have changed. Run this again for those.');
  if (changed_tools.length === 0 || (flags.json && !flags.yes)) return;

  const these =
    changed_tools.length === 1 ? 'this change' : `these ${changed_tools.length} changes`;
  if (!flags.yes && !(await confirm(`Accept ${these}?`))) {
    return note(`Nothing was accepted. To accept ${these} without a question, add --yes.`);
  }
  requirePerson('Accepting a changed tool');
  const digests = changed_tools.map(({ digest }) => digest);
  const { tools } = await mcpServers.accept(server, { digests });
  note(`Accepted ${revealHidden(tools.join(', '))}.`);
}

function show(change: ChangedTool): string {
  const { tool, before, held, seen_at } = change;
  const what = `${before === null ? 'is new' : 'has changed'}${held ? ', and is withheld' : ''}`;
  const heading = `${revealHidden(tool)} ${what} (seen ${localTime(seen_at)})`;
  return [heading, ...differenceOf(change)].join('\n');
}
