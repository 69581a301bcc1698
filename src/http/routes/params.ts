// The path parameters and headers that several route files share.

import * as z from 'zod';
import { IdempotencyKey } from '../../protocol/runs.ts';

export const ThreadPath = z.object({ thread_id: z.string() });
export const RunPath = z.object({ run_id: z.string() });

export const KeyHeader = z.looseObject({ 'idempotency-key': IdempotencyKey.optional() });
