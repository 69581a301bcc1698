type Log = (fields: Record<string, unknown>, message: string) => void;

/** Structured logging. Pass an error as `err`. Secrets are redacted on the way out. */
export interface Logger {
  info: Log;
  warn: Log;
  error: Log;
}
