// What the route files share.

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ZodTypeProvider } from '@fastify/type-provider-zod';
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from 'fastify';
import type { Clock } from '../base/clock.ts';
import type { Logger } from '../base/logger.ts';
import type { LiveConfig } from '../config/live.ts';
import type { AutomationRuns } from '../core/automations/automation-runs.ts';
import type { Automations } from '../core/automations/automations.ts';
import type { Accounts } from '../core/chat/accounts.ts';
import type { Channels } from '../core/chat/channels.ts';
import type { Commands } from '../core/commands/commands.ts';
import type { Followups } from '../core/followups/followups.ts';
import type { Journal } from '../core/journal/journal.ts';
import type { Store } from '../core/journal/store.ts';
import type { Runs } from '../core/runs/runs.ts';
import { API_CHANNEL, type StatusReader } from '../core/status.ts';
import type { Nodes } from '../core/threads/nodes.ts';
import type { Placement } from '../core/threads/placement.ts';
import type { Threads } from '../core/threads/threads.ts';
import type { Caller, Tokens } from '../core/tokens/tokens.ts';
import type { Approvals } from '../core/tools/approvals.ts';
import type { Upstreams } from '../core/tools/upstreams.ts';
import type { Budgets } from '../core/usage/budgets.ts';
import type { Person } from '../protocol/approvals.ts';
import type { Streams } from './streams.ts';

export function personOf({ name }: Caller): Person {
  return { channel: API_CHANNEL, sender: name };
}

export type Api = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface Services {
  /** For reading. Every change goes through one of the others. */
  store: Store;
  journal: Journal;
  threads: Threads;
  runs: Runs;
  followups: Followups;
  commands: Commands;
  accounts: Accounts;
  channels: Channels;
  approvals: Approvals;
  budgets: Budgets;
  automations: Automations;
  automationRuns: AutomationRuns;
  tokens: Tokens;
  nodes: Nodes;
  placement: Placement;
  upstreams: Upstreams;
  config: LiveConfig;
  readStatus: StatusReader;
  clock: Clock;
  log: Logger;
}

export type Routes = (api: Api, services: Services, streams: Streams) => void;
