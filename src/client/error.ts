/**
 * A request that failed. Either the gateway refused it, and `code` and `status` are the gateway's,
 * or no whole answer came: then `code` is `unreachable`, `status` is null, and the request may or
 * may not have taken effect.
 */
export class GaryxClientError extends Error {
  override readonly name = 'GaryxClientError';

  constructor(
    readonly code: string,
    readonly status: number | null,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Whether the same request may succeed later, as when the gateway is restarting. */
export function isTransient(error: unknown): error is GaryxClientError {
  if (!(error instanceof GaryxClientError)) return false;
  return error.status === null || [502, 503, 504].includes(error.status);
}
