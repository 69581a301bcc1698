// Nothing else notices a missing folder until a message is refused for it. The database is read
// directly, so this works with the gateway up or down.
import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { keyOf } from '../../config/accounts.ts';
import type { Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { nodeIdOf } from '../../config/node-id.ts';
import { shortId } from '../../protocol/ids.ts';
import { type FolderUses, readFolderUses } from '../../store/folder-uses.ts';
import { about, type Check } from './check.ts';

const MAX_THREADS_NAMED = 10;

interface Use {
  folder: string | undefined;
  kind: 'setting' | 'automation' | 'paused automation' | 'chat' | 'thread';
  name: string;
}

/** One check for each folder that is missing. */
export async function checkWorkspaces(home: Home, config: LiveConfig, canReadDatabase: boolean) {
  const checks: Check[] = [];
  let uses = usesInConfig(config);
  try {
    const { gateway } = config.current;
    const source = gateway.database_url
      ? { url: gateway.database_url, nodeId: nodeIdOf(gateway) }
      : { path: home.database };
    if (canReadDatabase) uses = uses.concat(usesInDatabase(await readFolderUses(source), config));
  } catch (error) {
    const detail = `The folders of threads and automations could not be read: ${messageOf(error)}`;
    checks.push(about('workspace').warning(detail, 'Run `garyx doctor` again.'));
  }

  for (const folder of new Set(uses.map((use) => use.folder))) {
    if (!folder || existsSync(`${folder}/.`)) continue;
    checks.push(
      judge(
        folder,
        uses.filter((use) => use.folder === folder),
      ),
    );
  }
  return checks;
}

function usesInConfig({ current, accounts }: LiveConfig): Use[] {
  const setting = (key: string, folder: string | undefined): Use => ({
    folder,
    kind: 'setting',
    name: `${key}.workspace_dir`,
  });
  return [
    ...Object.entries(current.agents).map(([id, one]) =>
      setting(`agents.${id}`, one.workspace_dir),
    ),
    ...[...accounts.values()].flatMap((one) =>
      one.state === 'enabled' ? setting(keyOf(one), one.settings.workspace_dir) : [],
    ),
  ];
}

function usesInDatabase(
  { threads, chats, automations }: FolderUses,
  { current }: LiveConfig,
): Use[] {
  const folders = new Map(threads.map((thread) => [thread.thread_id, thread.workspace_dir]));
  const named = (id: string, title: string | null) =>
    title ? `${shortId(id)} "${oneLine(title, 60)}"` : shortId(id);
  return [
    ...automations.map(({ thread_id, workspace_dir, agent_id, ...one }): Use => {
      const agent = current.agents[agent_id ?? current.default_agent ?? ''];
      return {
        folder: thread_id ? folders.get(thread_id) : (workspace_dir ?? agent?.workspace_dir),
        kind: one.paused ? 'paused automation' : 'automation',
        name: named(one.automation_id, one.label),
      };
    }),
    ...chats.map(({ account, chat, thread_id }): Use => {
      return { folder: folders.get(thread_id), kind: 'chat', name: `${chat} of ${account}` };
    }),
    ...threads.map(({ thread_id, title, workspace_dir }): Use => {
      return { folder: workspace_dir, kind: 'thread', name: named(thread_id, title) };
    }),
  ];
}

/** An old thread may be done with its folder. An automation or a chat will fail when nobody looks. */
function judge(folder: string, uses: Use[]): Check {
  const of = (...kinds: Use['kind'][]) => uses.filter((use) => kinds.includes(use.kind));
  const threads = of('thread');
  const unnamed = threads.length - MAX_THREADS_NAMED;
  const shown = uses
    .filter((use) => use.kind !== 'thread')
    .concat(threads.slice(0, MAX_THREADS_NAMED));
  const detail = [
    `There is no folder ${folder}, which these use:`,
    ...shown.map(({ kind, name }) => `  the ${kind} ${name}`),
    ...(unnamed > 0 ? [`  and ${unnamed} more thread(s)`] : []),
  ].join('\n');

  const fixes = [
    ...of('setting').map(({ name }) => `correct ${name} in the config`),
    of('automation', 'paused automation').length > 0 &&
      'give each automation another with `garyx automation update`',
    of('chat').length > 0 && 'send `/new <folder>` in each chat',
    threads.length > 0 && 'delete the threads that you are done with',
  ].filter(Boolean);
  const verdict = about('workspace')[of('automation', 'chat').length > 0 ? 'failed' : 'warning'];
  return verdict(detail, `Make it, or ${fixes.join('; ')}.`);
}
