import type { Run } from '../../../protocol/runs.ts';

export interface StoredFile {
  /** An attachment's is its `attachment_id`. */
  file_id: string;
  name: string;
  media_type: string;
  bytes: number;
  sha256: string;
}

export type NewFile = StoredFile & { content: Buffer };

/** A file is kept for as long as its thread is, or until its delivery has ended. */
type FileOwner = Pick<Run, 'thread_id' | 'run_id'> | { delivery_id: string };

export interface FileTable {
  insert(file: NewFile, owner: FileOwner): Promise<void>;
  get(fileId: string, threadId: string): Promise<StoredFile | undefined>;
  contentOf(fileId: string): Promise<Buffer | undefined>;
  /** The attachments of the thread's runs that have started, or have joined a turn. */
  givenToAgent(threadId: string): Promise<StoredFile[]>;
  /** The ids of those whose owner is gone, and that no chat may still be owed. */
  orphans(limit: number): Promise<string[]>;
  delete(fileId: string): Promise<void>;
}
