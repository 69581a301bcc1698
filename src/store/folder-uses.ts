// What points at a folder of the user's. It is read without the home's lock and without migrating,
// so these statements must suit every format, on both engines.
import type { StoredAutomation } from '../core/journal/tables/automations.ts';
import { sizeOf } from './loss/inspect.ts';
import { fromJson, type Schema } from './schema.ts';
import { withDatabase } from './sqlite/files.ts';

export interface FolderUses {
  /** Newest first, without those whose folder the gateway would make again. */
  threads: { thread_id: string; title: string | null; workspace_dir: string }[];
  chats: { account: string; chat: string; thread_id: string }[];
  automations: StoredAutomation[];
}

type Select = <Row>(statement: string) => Promise<Row[]>;

const NONE: FolderUses = { threads: [], chats: [], automations: [] };

/** In a team, the folders on other nodes are left out. */
export async function readFolderUses(source: { path: string } | { url: string; nodeId: string }) {
  if ('path' in source) {
    if (!sizeOf(source.path)) return NONE;
    return usesOn(null, async (statement) =>
      withDatabase(source.path, { readOnly: true }, (db) => db.prepare(statement).all()),
    );
  }
  const { Pool } = await import('./postgres/pool.ts');
  const pool = new Pool(source.url, '(doctor)');
  return pool
    .withConnection(async (query) => {
      if (!(await query(`select to_regclass('threads') as name`)).rows[0].name) return NONE;
      return usesOn(source.nodeId, async (statement) => (await query(statement)).rows);
    })
    .finally(() => pool.end());
}

async function usesOn(nodeId: string | null, select: Select): Promise<FolderUses> {
  const isHere = ({ node_id }: { node_id: string | null }) =>
    !nodeId || !node_id || node_id === nodeId;
  const threads = await select<
    Pick<Schema['threads'], 'thread_id' | 'title' | 'workspace_dir' | 'node_id'>
  >(
    `select thread_id, title, workspace_dir, node_id from threads
     where workspace_kind <> 'private' order by position desc`,
  );
  const automations = await select<{ automation: string }>(
    'select automation from automations order by position',
  );
  return {
    threads: threads.filter(isHere).map((row) => ({ ...row, title: fromJson(row.title) })),
    chats: await select('select account, chat, thread_id from bindings where is_current = 1'),
    automations: automations
      .map((row) => fromJson<StoredAutomation>(row.automation))
      .filter(isHere),
  };
}
