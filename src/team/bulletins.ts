// Each transaction's news is a row that commits with it. NOTIFY only says when to look, so a node
// whose connection drops misses nothing but deltas.

import { stringifyJson } from '../base/raw-json.ts';
import type { News, Relay } from '../core/journal/cluster.ts';
import type { Tables } from '../core/journal/store.ts';
import type { TextDelta } from '../protocol/events.ts';
import { parseRecord } from '../protocol/json/records.ts';
import { MAX_PAGE_BYTES } from '../protocol/limits.ts';
import type { Lease } from './lease.ts';

export const CHANNEL = 'garyx';
/** At up to 6 bytes a character, this fits the 8,000 that Postgres allows a notification. */
const PIECE_OF_TEXT = /.{1,1200}/gsu;

/** The first bulletin of a page is given whatever its size. */
const READ = `with unread as (select position, case when term <> $2 then news end as news,
    coalesce(sum(octet_length(news)) filter (where term <> $2) over earlier, 0) < ${MAX_PAGE_BYTES} as fits
    from bulletins where position > $3
    window earlier as (order by position rows between unbounded preceding and 1 preceding))
  select (select term from nodes where node_id = $1) as term, not bool_and(fits) as has_more,
    coalesce(json_agg(json_build_array(position, news) order by position) filter (where fits), '[]')
    as bulletins from unread`;
const POST = 'insert into bulletins (term, news) values ($1, $2)';
const NOTIFY = `select pg_notify('${CHANNEL}',
  format('[%s,"%s",%s]', (select coalesce(max(position), 0) from bulletins), $1::text, delta))
  from unnest($2::text[]) as delta`;

interface Reading {
  term: string | null;
  has_more: boolean | null;
  bulletins: [position: number, othersNews: string | null][];
}

/** The newest bulletin, and the sender's term. Without a delta, that bulletin is new. */
type Notification = [position: number, term: string, delta: TextDelta | null];

export class Bulletins implements Relay {
  /** The last one read. Undefined until the node has joined. */
  #cursor: number | undefined;
  /** For each thread, the bulletin that held its newest whole message. */
  readonly #messagesRead = new Map<string, number>();

  constructor(
    private readonly store: Tables,
    private readonly lease: Lease,
  ) {}

  /** The position of the newest bulletin, from which a node that joins now must read. */
  async newest(tables: Tables): Promise<number> {
    const query = 'select coalesce(max(position), 0) as position from bulletins';
    return (await tables.execute<{ position: number }>(query))[0]?.position ?? 0;
  }

  readAfter(position: number): void {
    this.#cursor = position;
  }

  async *receive(tables: Tables): AsyncGenerator<News[]> {
    const { nodeId, term } = this.lease;
    for (let hasMore = this.#cursor !== undefined; hasMore; ) {
      const { bulletins, has_more } = await this.lease.confirmWith(async () => {
        const [reading] = await tables.execute<Reading>(READ, [nodeId, term, this.#cursor]);
        return reading;
      });
      hasMore = has_more === true;
      yield bulletins.flatMap(([position, json]) => {
        this.#cursor = position;
        const news = parseRecord<News[]>(json ?? '[]');
        for (const { thread_id } of news.filter(isMessage)) {
          this.#messagesRead.set(thread_id, position);
        }
        return news;
      });
    }
  }

  /** No delta goes in the row, where a node that reads ahead would get it before earlier ones. */
  async send(tables: Tables, news: readonly News[]): Promise<void> {
    const stored = stringifyJson(news.filter((item) => !isDelta(item)));
    const { term } = this.lease;
    await tables.execute(POST, [term, stored]);
    await tables.execute(NOTIFY, [term, ['null', ...piecesOf(unfinished(news))]]);
  }

  async stream(deltas: readonly TextDelta[]): Promise<void> {
    await this.store.execute(NOTIFY, [this.lease.term, piecesOf(deltas)]).catch(() => {});
  }

  /** The news that a notification brings. Call this in turn with the journal's writes. */
  async *hear(payload: string): AsyncGenerator<News[]> {
    const [position, term, delta]: Notification = JSON.parse(payload);
    if (term === this.lease.term) return;
    if (!delta && position > (this.#cursor ?? 0)) yield* this.receive(this.store);
    // A read may have run ahead, to the whole message that this delta is a part of.
    if (delta && (this.#messagesRead.get(delta.thread_id) ?? 0) <= position) yield [delta];
  }

  /** No node is this far behind: it would have lost its place long before. */
  async prune(): Promise<void> {
    this.#messagesRead.clear();
    await this.store.execute(
      "delete from bulletins where posted_at < now() - interval '10 minutes'",
    );
  }
}

function isDelta(item: News) {
  return 'type' in item && item.type === 'text_delta';
}

function isMessage(item: News) {
  return 'type' in item && item.type === 'text';
}

/** The deltas whose whole message does not follow them. */
function unfinished(news: readonly News[]): TextDelta[] {
  const lastMessages = new Map<string, number>();
  for (const [index, item] of news.entries()) {
    if (isMessage(item)) lastMessages.set(item.thread_id, index);
  }
  return news.flatMap((item, index) =>
    isDelta(item) && index > (lastMessages.get(item.thread_id) ?? -1) ? item : [],
  );
}

/** As JSON, and each short enough for a notification. */
function piecesOf(deltas: readonly TextDelta[]): string[] {
  return deltas.flatMap((delta) =>
    [...delta.text.matchAll(PIECE_OF_TEXT)].map(({ 0: text, index }) =>
      JSON.stringify({ ...delta, offset: delta.offset + index, text }),
    ),
  );
}
