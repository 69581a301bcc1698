import type { ServerResponse } from 'node:http';
import { messageOf } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import type { Problem } from '../protocol/common.ts';
import { ERROR_STATUS, explain, GaryxError } from '../protocol/errors.ts';

/** Any error as one fit to send. The details of a fault of ours go to the log alone. */
export function publicError(error: unknown, log: Logger): GaryxError {
  const known = explain(error);
  if (known) return known;

  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  if (status < 500) return new GaryxError('invalid_request', messageOf(error));
  log.error({ err: error }, 'A request failed');
  return new GaryxError('internal', 'The gateway failed. Its log has the details.');
}

export function problemOf({ code, message }: GaryxError): Problem {
  return { code, message };
}

export function sendError(response: ServerResponse, error: GaryxError): void {
  response
    .writeHead(ERROR_STATUS[error.code], { 'content-type': 'application/json' })
    .end(JSON.stringify({ error: problemOf(error) }));
}
