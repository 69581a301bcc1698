// What the route files share.

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ZodTypeProvider } from '@fastify/type-provider-zod';
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from 'fastify';
import type { Clock } from '../base/clock.ts';
import type { Logger } from '../base/logger.ts';
import type { LiveConfig } from '../config/live.ts';
import type { Core } from '../core/core.ts';
import type { Journal } from '../core/journal/journal.ts';
import type { Store } from '../core/journal/store.ts';
import type { Caller } from '../core/tokens/tokens.ts';
import type { Pins } from '../core/tools/pins.ts';
import type { Upstreams } from '../core/tools/upstreams.ts';
import type { Allowance } from '../net/bodies/allowance.ts';
import type { Person } from '../protocol/approvals.ts';
import { API_CHANNEL } from '../protocol/runs.ts';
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

export interface Services extends Core {
  /** For reading. Every change goes through the core. */
  store: Store;
  journal: Journal;
  upstreams: Upstreams;
  pins: Pins;
  allowance: Allowance;
  config: LiveConfig;
  clock: Clock;
  log: Logger;
}

export type Routes = (api: Api, services: Services, streams: Streams) => void;
