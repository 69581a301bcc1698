import type { Pin, PinTable } from '../../core/journal/tables/pins.ts';
import { type Database, fromJson } from '../schema.ts';
import { insertRows } from './insert.ts';
import { readPage } from './paging.ts';

const UNREVIEWED = ['changed', 'told'] as const;

/** A tool's name is stored as JSON, since Postgres takes no text with a NUL in it. */
export function pinTable(db: Database): PinTable {
  const keyOf = ({ server, state, place, digest }: Pin) => ({ server, state, place, digest });
  const nameOf = ({ tool }: { tool: string }) => fromJson<string>(tool);
  const update = (server: string) =>
    db.updateTable('pins').where('server', '=', server).returning('tool');
  const places = (server: string) => db.selectFrom('pin_places').where('server', '=', server);
  const placesToReview = (server: string) =>
    db
      .selectFrom('pins')
      .select('place')
      .where('server', '=', server)
      .where('state', 'in', UNREVIEWED);

  return {
    async insert(pins) {
      const rows = pins.map((pin) => ({ ...pin, tool: JSON.stringify(pin.tool) }));
      await insertRows(db, 'pins', rows);
    },

    async of(server, place) {
      const rows = await db
        .selectFrom('pins')
        .select(['server', 'place', 'tool', 'digest', 'state'])
        .where('server', '=', server)
        .where((row) => row.or([row('state', '<>', 'local'), row('place', '=', place)]))
        .orderBy('position')
        .execute();
      return rows.map((row) => ({ ...row, tool: nameOf(row) }));
    },

    async definitionOf(pin) {
      const query = db.selectFrom('pins').select('definition');
      const found = await query.where((row) => row.and(keyOf(pin))).executeTakeFirst();
      return found?.definition ?? null;
    },

    async delete(pin) {
      await db
        .deleteFrom('pins')
        .where((row) => row.and(keyOf(pin)))
        .execute();
    },

    async accept(server, digests) {
      const changes = update(server)
        .where('state', 'in', UNREVIEWED)
        .where('digest', 'in', digests);
      return (await changes.set({ state: 'accepted', earlier: null }).execute()).map(nameOf);
    },

    async markTold(server) {
      const untold = update(server).where('state', '=', 'changed');
      return (await untold.set({ state: 'told' }).execute()).map(nameOf);
    },

    async changes(servers, paging) {
      const query = db
        .selectFrom('pins')
        .selectAll()
        .where('server', 'in', ['', ...servers])
        .where('state', 'in', UNREVIEWED);
      const weigh = ['earlier', 'definition'];
      const page = await readPage(query, { ...paging, key: 'position', order: 'oldest', weigh });
      const changed_tools = page.rows.map((row) => {
        const { server, digest, earlier, definition, seen_at } = row;
        return { server, tool: nameOf(row), digest, before: earlier, after: definition, seen_at };
      });
      return { changed_tools, next_cursor: page.next_cursor };
    },

    countChanges: () =>
      db
        .selectFrom('pins')
        .select(['server', db.fn.countAll<number>().as('count')])
        .where('state', 'in', UNREVIEWED)
        .groupBy('server')
        .orderBy('server')
        .execute(),

    async hasPlace(server, place) {
      return (await places(server).select('place').where('place', '=', place).execute()).length > 0;
    },

    async addPlace(server, place, limit, isHolding) {
      await db.insertInto('pin_places').values({ server, place }).execute();
      let workspaces = places(server).select('place').where('place', '<>', '');
      if (isHolding) workspaces = workspaces.where('place', 'not in', placesToReview(server));
      const newestFirst = await workspaces.orderBy('position', 'desc').execute();
      for (const { place } of newestFirst.slice(limit)) {
        const pins = db.deleteFrom('pins').where('state', '<>', 'accepted');
        await pins.where((row) => row.and({ server, place })).execute();
        await db
          .deleteFrom('pin_places')
          .where((row) => row.and({ server, place }))
          .execute();
      }
    },
  };
}
