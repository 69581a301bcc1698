import * as z from 'zod';
import type { JsonObject } from '../../../base/json.ts';
import { stringifyJson } from '../../../base/raw-json.ts';
import { CODE, RpcError } from '../../wire.ts';
import { ServerInfo } from './details.ts';
import { ToolTable } from './tools.ts';

/**
 * The lists that a CLI asks for as it connects. We gather their pages, since not every CLI does.
 * Past `maxPages`, the server's own cursor is handed on.
 */
export const LISTS = {
  'tools/list': { key: 'tools', capability: 'tools', maxPages: 1000 },
  'prompts/list': { key: 'prompts', capability: 'prompts', maxPages: 10 },
  'resources/list': { key: 'resources', capability: 'resources', maxPages: 10 },
  'resources/templates/list': { key: 'resourceTemplates', capability: 'resources', maxPages: 10 },
} as const;
export type ListMethod = keyof typeof LISTS;
export const LIST_METHODS = Object.keys(LISTS) as ListMethod[];

const MAX_ITEMS = 10_000;

export function isListMethod(method: string): method is ListMethod {
  return Object.hasOwn(LISTS, method);
}

const Listing = z.object({ items: z.array(z.unknown()), nextCursor: z.string().optional() });
export type Listing = z.infer<typeof Listing>;

/** What a server offers, in its own words. */
export const Offer = z.object({
  description: z.object({
    serverInfo: ServerInfo,
    capabilities: z.record(z.string(), z.unknown()),
    instructions: z.string().optional(),
  }),
  lists: z.partialRecord(z.enum(LIST_METHODS), Listing),
});
export type Offer = z.infer<typeof Offer>;

/** What a server offers, as agents see it. */
export class Catalogue {
  #tools: ToolTable | undefined;

  constructor(
    private readonly server: string,
    readonly offer: Offer,
    /** Where it was listed. Null if that was for no thread. */
    readonly workspace: string | null,
  ) {}

  static empty(server: string): Catalogue {
    const description = { serverInfo: { name: server, version: 'unknown' }, capabilities: {} };
    return new Catalogue(server, { description, lists: {} }, null);
  }

  get tools(): ToolTable {
    this.#tools ??= new ToolTable(this.server, this.offer.lists['tools/list']?.items ?? []);
    return this.#tools;
  }

  result(method: Exclude<ListMethod, 'tools/list'>): JsonObject {
    const { items = [], nextCursor } = this.offer.lists[method] ?? {};
    return { [LISTS[method].key]: items, nextCursor };
  }

  /** A copy with this listing, or the same catalogue if that changes nothing. */
  with(method: ListMethod, listing: Listing): Catalogue {
    if (stringifyJson(listing) === stringifyJson(this.offer.lists[method])) return this;
    // In a fixed order, whichever came first, so that equal catalogues are equal as text.
    const lists = Object.fromEntries(
      LIST_METHODS.map((it) => [it, it === method ? listing : this.offer.lists[it]]),
    );
    return new Catalogue(this.server, { ...this.offer, lists }, this.workspace);
  }
}

export async function fetchList(
  method: ListMethod,
  request: (params: JsonObject) => Promise<JsonObject>,
): Promise<Listing> {
  const { key, maxPages } = LISTS[method];
  const cursors = new Set<string>();
  let items: unknown[] = [];
  let cursor: string | undefined;
  do {
    const page = await request({ cursor }).catch((error): JsonObject => {
      if (error instanceof RpcError && error.code === CODE.methodNotFound) return {};
      throw error;
    });
    items = items.concat(page[key] ?? []);
    const next = page.nextCursor;
    cursor = typeof next === 'string' && next !== '' && !cursors.has(next) ? next : undefined;
    if (cursor) cursors.add(cursor);
  } while (cursor && cursors.size < maxPages && items.length < MAX_ITEMS);
  return { items, nextCursor: cursor };
}
