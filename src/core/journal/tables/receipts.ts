interface Receipt<Reply> {
  /** Null in one that format 1 saved. */
  request_sha256: string | null;
  reply: Reply;
}

/** The answers to requests that make no run, by idempotency key. */
export interface ReceiptTable {
  /** Inserts or replaces. */
  save(key: string, receipt: Receipt<unknown>, at: string): Promise<void>;
  get<Reply>(key: string): Promise<Receipt<Reply> | undefined>;
  /** Deletes those saved before `time`. */
  prune(time: string): Promise<void>;
}
