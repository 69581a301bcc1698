// A page may be cut short by its size, so only `next_cursor` says whether a list has ended.
import type { PageQuery } from './common.ts';
import { MAX_PAGE_SIZE } from './limits.ts';

interface Paged {
  next_cursor: string | null;
}

export async function* pagesOf<Page extends Paged>(
  list: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<Page, void> {
  let cursor: string | undefined;
  do {
    const page = await list(cursor);
    yield page;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}

/** The items of a list, or its first `count`, from as many pages as that takes. */
export async function listAll<Page extends Paged, Item>(
  list: (query: PageQuery) => Promise<Page>,
  itemsOf: (page: Page) => Item[],
  count = Number.POSITIVE_INFINITY,
): Promise<Item[]> {
  const items: Item[] = [];
  const next = (cursor?: string) =>
    list({ cursor, limit: Math.min(count - items.length, MAX_PAGE_SIZE) });
  for await (const page of pagesOf(next)) {
    if (items.push(...itemsOf(page)) >= count) break;
  }
  return items;
}
