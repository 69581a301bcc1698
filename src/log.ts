import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import type { Redactor } from './config/redactor.ts';
import type { Logger } from './core/logger.ts';
import { MiB } from './protocol/limits.ts';

const MAX_FILE_BYTES = 10 * MiB;

/** Writes redacted JSON lines to `gateway.log`, keeping one older file. */
export function openLog(
  folder: string,
  redactor: Redactor,
  onWarning?: (message: string) => void,
): Logger {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, 'gateway.log');

  const write = (rawLine: string) => {
    const line = redactor.text(rawLine);
    const { level, msg, err } = JSON.parse(rawLine);
    if (level !== 'info') onWarning?.(redactor.text(err?.message ? `${msg}: ${err.message}` : msg));
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (size >= MAX_FILE_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, line, { mode: 0o600 });
    } catch {
      // A full disk must not turn reporting a problem into another one.
    }
  };

  return pino(
    {
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write },
  );
}
