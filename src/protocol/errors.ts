import { messageOf, systemCodeOf } from '../base/errors.ts';

/** Every error code that the gateway sends, with its HTTP status. */
export const ERROR_STATUS = {
  invalid_request: 400,
  invalid_config: 400,
  invalid_workspace: 400,
  unknown_agent: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  limit_reached: 429,
  internal: 500,
  unavailable: 503,
  storage_failed: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** An expected failure. Its message is for a person, and names the cause and the fix. */
export class GaryxError extends Error {
  override readonly name = 'GaryxError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The error as one that a person can act on, unless it is a fault of ours. */
export function explain(error: unknown): GaryxError | undefined {
  if (error instanceof GaryxError) return error;
  const isDiskFault = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EROFS'].includes(systemCodeOf(error) ?? '');
  return isDiskFault ? storageFailed(error) : undefined;
}

export function storageFailed(cause: unknown): GaryxError {
  return new GaryxError(
    'storage_failed',
    `The gateway could not write to its disk (${messageOf(cause)}). Free some space there and ` +
      'try again. What was confirmed before is safe.',
    { cause },
  );
}
