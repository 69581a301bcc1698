import type { AlertKind } from '../../../protocol/alerts.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';

export interface Alert {
  kind: AlertKind;
  text: string;
  /** For an agent's own words. Any other text shows as it is. */
  markdown?: boolean;
  thread_id: string | null;
  run_id: string | null;
  automation_id: string | null;
  approval_id?: string;
}

/** An alert that one place has been told, and how often the same has come since. */
export interface Repeat {
  key: string;
  /** The automation or thread that it is about. Null for a cause that many share. */
  subject: string | null;
  to: ChatAddress;
  told_at: string;
  folded_until: string;
  count: number;
  last: Alert;
}

export interface RepeatTable {
  /** Inserts or replaces. */
  save(repeat: Repeat): Promise<void>;
  get(key: string): Promise<Repeat | undefined>;
  /** Those whose folding ends first. */
  soonest(limit: number): Promise<Repeat[]>;
  delete(key: string): Promise<void>;
  deleteAbout(subject: string): Promise<void>;
}
