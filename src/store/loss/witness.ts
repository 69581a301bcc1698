// A database cannot tell what it has lost, so the home keeps a witness: a small file that says how
// far the database had come. It is written after each commit and never synced. A crash can
// therefore leave it behind the database, or unreadable, but never ahead, so it raises no false alarm.
import { hash } from 'node:crypto';
import { closeSync, constants, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { syncToDisk } from '../../config/file.ts';

/** Every record is as long, so one overwrites the last in place, even on a full disk. */
const RECORD_BYTES = 128;

const recordOf = (words: string) =>
  `${`${words} ${hash('sha256', words).slice(0, 16)}`.padEnd(RECORD_BYTES - 1)}\n`;

/** `words` has no spaces. A witness that cannot be written says less, which is safe. */
export function writeWitness(path: string, words: string): void {
  try {
    const file = openSync(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      writeSync(file, recordOf(words));
    } finally {
      closeSync(file);
    }
  } catch {
    // The next commit tries again.
  }
}

/** Undefined if there is none, or it is torn. */
export function readWitness(path: string): string | undefined {
  try {
    const record = readFileSync(path, 'latin1').slice(0, RECORD_BYTES);
    const [words = ''] = record.split(' ');
    return record === recordOf(words) ? words : undefined;
  } catch {
    return undefined;
  }
}

/** For good: one that came back after a power loss would speak of another database. */
export function dismissWitness(path: string): void {
  rmSync(path, { force: true });
  syncToDisk(dirname(path));
}
