import { formatBytes } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import { MAX_MCP_MESSAGE_BYTES } from '../wire.ts';

/**
 * A request got no answer. The message continues "The MCP server "x" …". What it says of the
 * request decides what may be done next: only one that certainly did not run may be sent again.
 */
export class Failure extends Error {
  constructor(
    message: string,
    readonly request: 'not_run' | 'unknown' | 'ran' = 'not_run',
  ) {
    super(message);
  }

  static from(error: unknown): Failure {
    return error instanceof Failure ? error : new Failure(`failed: ${messageOf(error)}`, 'unknown');
  }
}

/** The connection was over before the request reached the server, so a new one may carry it. */
export class Disconnected extends Failure {}

export class TimedOut extends Failure {}

export class LoginRequired extends Failure {}

export class HttpFailure extends Failure {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message, status >= 500 ? 'unknown' : 'not_run');
  }
}

export function tooLarge(): Failure {
  return new Failure(`sent more than the limit of ${formatBytes(MAX_MCP_MESSAGE_BYTES)}`, 'ran');
}
