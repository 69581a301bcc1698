/** Set for each child and inherited by all that it starts, whatever group those move to. */
export const OWNER_VARIABLE = 'GARYX_PROCESS_ID';

export interface ProcessInfo {
  pid: number;
  /** When it started, as opaque text. Pids are reused, so only the two together identify it. */
  startTime: string;
  parent: number;
  group: number;
  leadsSession: boolean;
  /** Its `OWNER_VARIABLE`, if it has one and the system shows it. */
  owner: string | undefined;
  /** For people to read. It may hold secrets. */
  command: string;
}

/** What the system knows of its processes. Nothing here holds up the event loop for long. */
export interface ProcessTable {
  /** Every process that has not ended. */
  list(): Promise<ProcessInfo[]>;
  /** May also reject when the process has gone. */
  startTimeOf(pid: number): Promise<string | undefined>;
}
