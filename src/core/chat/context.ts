import type { Clock } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { AccountConfig } from '../../config/schema/channels.ts';
import type { Platform } from '../../protocol/platforms.ts';
import type { Agents } from '../agents/agents.ts';
import type { Commands } from '../commands/commands.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { Threads } from '../threads/threads.ts';
import type { Approvals } from '../tools/approvals/approvals.ts';
import type { Channel, OpenChannel } from './channel.ts';

export interface ChatDependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  agents: Agents;
  threads: Threads;
  commands: Commands;
  approvals: Approvals;
  openChannel: OpenChannel;
  clock: Clock;
  log: Logger;
}

export interface HeldAccount {
  account: string;
  platform: Platform;
  /** As the config has them now. */
  settings(): AccountConfig;
  /** Aborts when this node no longer holds the account. */
  signal: AbortSignal;
}

/** What the parts that serve one account share. */
export interface AccountContext extends ChatDependencies, HeldAccount {
  channel: Channel;
}
