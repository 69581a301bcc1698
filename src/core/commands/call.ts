// What every command's handler is given, and what they all use.
import type { Clock } from '../../base/clock.ts';
import type { Command, CommandReply } from '../../protocol/commands.ts';
import { ERROR_STATUS, GaryxError } from '../../protocol/errors.ts';
import { matchesId } from '../../protocol/ids.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Agents } from '../agents/agents.ts';
import type { FileChanges } from '../files/snapshots/changes.ts';
import type { Followups } from '../followups/followups.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { Message, Runs } from '../runs/runs.ts';
import type { Offers } from '../threads/offers.ts';
import type { Threads } from '../threads/threads.ts';
import type { Approvals } from '../tools/approvals/approvals.ts';

export const LISTED = 20;

export interface CommandDependencies {
  store: Store;
  journal: Journal;
  threads: Threads;
  runs: Runs;
  followups: Followups;
  approvals: Approvals;
  changes: FileChanges;
  offers: Offers;
  agents: Agents;
  clock: Clock;
}

export interface Call {
  thread: Thread;
  args: string;
  message: Message;
  catalogue: Command[];
}

export type Handler = (call: Call, deps: CommandDependencies) => Promise<string | CommandReply>;

/** The one item whose id starts with what was typed. With nothing typed, the only item. */
export function choose<Item>(
  items: Item[],
  noun: string,
  typed: string,
  idOf: (item: Item) => string,
  describe: (item: Item) => string,
): Item {
  const matches = items.filter((item) => matchesId(idOf(item), typed));
  const [first] = matches;
  if (!first) throw misuse(typed ? `There is no ${noun} "${typed}".` : `There is no ${noun}.`);
  if (matches.length === 1) return first;
  throw misuse(`Which ${noun}? Give its id:\n${matches.slice(0, LISTED).map(describe).join('\n')}`);
}

export function misuse(message: string): GaryxError {
  return new GaryxError('invalid_request', message);
}

/** Whether the sender asked for what cannot be done, so that the error's message is their answer. */
export function isRefusal(error: unknown): error is GaryxError {
  return error instanceof GaryxError && ERROR_STATUS[error.code] < 500;
}

/** A line for each of the first items, and one that counts the rest. */
export function linesOf<Item>(
  items: Item[],
  describe: (item: Item) => string,
  most = LISTED,
): string[] {
  const lines = items.slice(0, most).map((item) => describe(item));
  return items.length > most ? [...lines, `…and ${items.length - most} more.`] : lines;
}
