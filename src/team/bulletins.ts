// Each transaction's news is a row that commits with it. NOTIFY only says when to look, so a node
// whose connection drops misses nothing but deltas.
import type { News, Relay } from '../core/cluster.ts';
import type { Tables } from '../core/store.ts';
import type { TextDelta } from '../protocol/events.ts';
import type { Standing } from './standing.ts';

export const CHANNEL = 'garyx';
/** Postgres refuses a larger notification. */
const MAX_NOTIFICATION_BYTES = 7999;

const READ = `select (select term from nodes where node_id = $1) as term,
  (select coalesce(json_agg(json_build_array(position, case when term <> $2 then news end)
     order by position), '[]') from bulletins where position > $3) as bulletins`;
const POST = `with posted as (insert into bulletins (term, news) values ($1, $2) returning position)
  select position, pg_notify('${CHANNEL}', $3) from posted`;

interface Reading {
  term: string | null;
  bulletins: [position: number, othersNews: string | null][];
}

interface Notification {
  term: string;
  /** Absent when there is a new bulletin to read. */
  delta?: TextDelta;
  /** The last bulletin that the sender of the delta had written. */
  after?: number;
}

export class Bulletins implements Relay {
  /** The last one read. Undefined until the node has joined. */
  #cursor: number | undefined;
  #lastPosted = 0;
  /** For each thread, the bulletin that held its newest whole message. */
  readonly #messagesRead = new Map<string, number>();

  constructor(
    private readonly store: Tables,
    private readonly standing: Standing,
    private readonly onSend: (tables: Tables, news: readonly News[]) => Promise<void>,
  ) {}

  /** The position of the newest bulletin, from which a node that joins now must read. */
  async newest(tables: Tables): Promise<number> {
    const query = 'select coalesce(max(position), 0) as position from bulletins';
    return (await tables.execute<{ position: number }>(query))[0]?.position ?? 0;
  }

  readAfter(position: number): void {
    this.#cursor = position;
  }

  async receive(tables: Tables): Promise<News[]> {
    if (this.#cursor === undefined) return [];
    const { nodeId, term } = this.standing;
    const { bulletins } = await this.standing.confirmWith(async () => {
      const [reading] = await tables.execute<Reading>(READ, [nodeId, term, this.#cursor]);
      return reading;
    });

    return bulletins.flatMap(([position, json]) => {
      this.#cursor = position;
      const news: News[] = JSON.parse(json ?? '[]');
      for (const item of news) {
        if ('type' in item && item.type === 'text')
          this.#messagesRead.set(item.thread_id, position);
      }
      return news;
    });
  }

  async send(tables: Tables, news: readonly News[]): Promise<void> {
    const { term } = this.standing;
    const values = [term, JSON.stringify(news), JSON.stringify({ term } satisfies Notification)];
    const [posted] = await tables.execute<{ position: number }>(POST, values);
    this.#lastPosted = posted?.position ?? this.#lastPosted;
    await this.onSend(tables, news);
  }

  async stream(deltas: readonly TextDelta[]): Promise<void> {
    const { term } = this.standing;
    const payloads = deltas
      .map((delta) =>
        JSON.stringify({ term, delta, after: this.#lastPosted } satisfies Notification),
      )
      .filter((payload) => Buffer.byteLength(payload) <= MAX_NOTIFICATION_BYTES);
    const notify = `select pg_notify('${CHANNEL}', payload) from unnest($1::text[]) as payload`;
    await this.store.execute(notify, [payloads]).catch(() => {});
  }

  /** The news that a notification brings. Call this in turn with the journal's writes. */
  async hear(payload: string): Promise<News[]> {
    const { term, delta, after = 0 }: Notification = JSON.parse(payload);
    if (term === this.standing.term) return [];
    if (!delta) return this.receive(this.store);
    // A read may have run ahead, to the whole message that this delta is a part of.
    const isStale = (this.#messagesRead.get(delta.thread_id) ?? 0) > after;
    return isStale ? [] : [delta];
  }

  /** No node is this far behind: it would have lost its place long before. */
  async prune(): Promise<void> {
    this.#messagesRead.clear();
    await this.store.execute(
      "delete from bulletins where posted_at < now() - interval '10 minutes'",
    );
  }
}
