import type { EventList, EventQuery, ThreadEvent } from '../../../protocol/events.ts';
import type { SearchQuery, SearchResults } from '../../../protocol/search.ts';

export interface EventTable {
  insert(events: readonly ThreadEvent[]): Promise<void>;
  list(threadId: string, query: EventQuery): Promise<EventList>;
  /** A page of the events after `afterSeq`, without the messages that are still queued. */
  pastTheQueue(threadId: string, afterSeq: number): Promise<EventList>;
  /** The next events, up to `maxBytes`. Of one that is longer than that, it reads only the number. */
  nextShort(
    threadId: string,
    afterSeq: number,
    maxBytes: number,
  ): Promise<{ events: (ThreadEvent | { seq: number })[]; hasMore: boolean }>;
  /** Finds messages of people and agents, newest first. */
  search(query: SearchQuery): Promise<SearchResults>;
}
