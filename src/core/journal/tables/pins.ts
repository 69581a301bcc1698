import type { ChangedTool, ChangedToolQuery } from '../../../protocol/changed-tools.ts';

/** One definition of a tool, as a server has listed it. */
export interface Pin {
  server: string;
  /** Where it was listed: a workspace, or '' for the empty folder. */
  place: string;
  tool: string;
  digest: string;
  /** A `local` one is accepted for its place alone. A `changed` one is `told` once a thread has heard. */
  state: 'accepted' | 'local' | 'changed' | 'told';
}

export interface DefinedPin extends Pin {
  definition: string;
  /** For a change, the definition that it departs from. */
  earlier: string | null;
  seen_at: string;
}

export interface PinTable {
  insert(pins: readonly DefinedPin[]): Promise<void>;
  /** Oldest first, without what is `local` to other places. */
  of(server: string, place: string): Promise<Pin[]>;
  definitionOf(pin: Pin): Promise<string | null>;
  delete(pin: Pin): Promise<void>;
  /** Gives the tools of the changes that were there to take the state. */
  accept(server: string, digests: readonly string[]): Promise<string[]>;
  markTold(server: string): Promise<string[]>;
  changes(
    servers: readonly string[],
    query: ChangedToolQuery,
  ): Promise<{ changed_tools: Omit<ChangedTool, 'held'>[]; next_cursor: string | null }>;
  countChanges(): Promise<{ server: string; count: number }[]>;

  hasPlace(server: string, place: string): Promise<boolean>;
  /**
   * Forgets the oldest workspaces past `limit`, with all that is not accepted of theirs. If the server
   * `isHolding`, one with a change to review stays, since its change would pass in a new workspace.
   */
  addPlace(server: string, place: string, limit: number, isHolding: boolean): Promise<void>;
}
