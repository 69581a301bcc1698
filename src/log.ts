import { appendFileSync, existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { err as describeError } from 'pino-std-serializers';
import { configure } from 'safe-stable-stringify';
import { MiB } from './base/bytes.ts';
import type { Logger } from './base/logger.ts';
import { REDACTED } from './base/redactor/markers.ts';
import type { Redactor } from './base/redactor/redactor.ts';
import { logFiles } from './config/log-files.ts';

const MAX_FILE_BYTES = 10 * MiB;

/** Without limits, every way through objects that refer to one another would be written out. */
const stringifyInPart = configure({ deterministic: false, maximumDepth: 5, maximumBreadth: 100 });

/** Writes redacted JSON lines. Each write opens the file anew, so it may be moved or deleted. */
export function openLog(
  folder: string,
  redactor: Redactor,
  onWarning?: (message: string) => void,
): Logger {
  const { current, older } = logFiles(folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  const write = (fields: object) => {
    const entry = redactor.json(JSON.parse(stringify(fields)));
    const { level, msg, err } = entry;
    if (level !== 'info') onWarning?.(err?.message ? `${msg}: ${err.message}` : msg);
    // A secret of digits may be logged as a number, and must become a string to be redacted.
    const line = JSON.stringify(entry, (_key, value) =>
      typeof value === 'number' && redactor.text(String(value)) !== String(value)
        ? REDACTED
        : value,
    );
    try {
      const size = statSync(current, { throwIfNoEntry: false })?.size;
      if (size === undefined) mkdirSync(folder, { recursive: true, mode: 0o700 });
      else if (size >= MAX_FILE_BYTES) shift(current, older);
      appendFileSync(current, `${line}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not turn reporting a problem into another one.
    }
  };

  const logAt = (level: keyof Logger) => (fields: Record<string, unknown>, msg: string) => {
    const err = fields.err instanceof Error ? describeError(fields.err) : fields.err;
    write({ level, time: new Date(), ...fields, err, msg });
  };
  return { info: logAt('info'), warn: logAt('warn'), error: logAt('error') };
}

/** An error's fields may hold anything, even a circle or a BigInt. */
function stringify(fields: object): string {
  try {
    return JSON.stringify(fields);
  } catch {
    return stringifyInPart(fields) ?? '';
  }
}

/** Moves a file to the first of `older`, that one to the next, and so on over the last. */
function shift(file: string, [next, ...rest]: string[]): void {
  if (!next || !existsSync(file)) return;
  shift(next, rest);
  renameSync(file, next);
}
