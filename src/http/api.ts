// What the route files share.

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ZodTypeProvider } from '@fastify/type-provider-zod';
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from 'fastify';
import type { LiveConfig } from '../config/live.ts';
import type { Approvals } from '../core/approvals.ts';
import type { AutomationRuns } from '../core/automation-runs.ts';
import type { Automations } from '../core/automations.ts';
import type { Budgets } from '../core/budgets.ts';
import type { Accounts } from '../core/chat/accounts.ts';
import type { Channels } from '../core/chat/channels.ts';
import type { Clock } from '../core/clock.ts';
import type { Commands } from '../core/commands.ts';
import type { Followups } from '../core/followups.ts';
import type { Journal } from '../core/journal.ts';
import type { Logger } from '../core/logger.ts';
import type { Nodes } from '../core/nodes.ts';
import type { Placement } from '../core/placement.ts';
import type { Runs } from '../core/runs.ts';
import { API_CHANNEL, type StatusReader } from '../core/status.ts';
import type { Store } from '../core/store.ts';
import type { Threads } from '../core/threads.ts';
import type { Caller, Tokens } from '../core/tokens.ts';
import type { Upstreams } from '../core/upstreams.ts';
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
