import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseEnv } from 'node:util';
import { formatBytes, KiB, MiB } from '../base/bytes.ts';
import type { Environment } from '../base/environment.ts';
import { messageOf, systemCodeOf } from '../base/errors.ts';
import { GaryxError } from '../protocol/errors.ts';
import { type Decoded, decode } from './encoding.ts';

const MAX_CONFIG_BYTES = 4 * MiB;
const UNSIZED_BYTES = 64 * KiB;

/** An edit takes milliseconds, so a lock this old was left by an editor that died. */
const STALE_LOCK_MS = 15_000;

/** Reads a file in any common encoding. Undefined if there is none. */
export function readText(path: string, maxBytes = MAX_CONFIG_BYTES): Decoded | undefined {
  const checked = (stats: fs.Stats) => {
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > maxBytes) throw new Error(`it is larger than ${formatBytes(maxBytes)}`);
    return stats;
  };
  let file: number | undefined;
  try {
    checked(fs.statSync(path));
    // An agent may swap it for a pipe just now, and waiting for that would stop the gateway.
    file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    if (checked(fs.fstatSync(file)).size > 0) return decode(fs.readFileSync(file));
    // Those in /proc claim to be empty, and some have no end.
    const start = Buffer.alloc(UNSIZED_BYTES);
    return decode(start.subarray(0, fs.readSync(file, start)));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return undefined;
    throw new GaryxError('invalid_config', `Cannot read ${path}: ${messageOf(error)}.`);
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** The text of another program's file. What cannot be read is that program's to report. */
export function peekAt(path: string): string {
  try {
    return readText(path)?.text ?? '';
  } catch {
    return '';
  }
}

/** The variables of another program's `.env` file. */
export function peekAtVariables(path: string): Environment {
  return { ...parseEnv(peekAt(path)) };
}

/** The file that `path` leads to through any symlinks, whether or not it exists yet. */
export function linkTarget(path: string): string {
  try {
    return fs.realpathSync(path);
  } catch (error) {
    const isDangling =
      systemCodeOf(error) === 'ENOENT' && fs.lstatSync(path, { throwIfNoEntry: false });
    return isDangling ? linkTarget(resolve(dirname(path), fs.readlinkSync(path))) : path;
  }
}

/** Writes all of a file or none of it. Its links, mode and owner stay; a new file is private. */
export function replaceFile(path: string, content: string | Buffer): void {
  const target = linkTarget(path);
  const draft = `${target}.${randomUUID()}.tmp`;
  try {
    const old = fs.statSync(target, { throwIfNoEntry: false });
    // Renaming would succeed even over a file that the user made read-only.
    if (old) fs.accessSync(target, fs.constants.W_OK);
    fs.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, content, { mode: 0o600, flush: true });
    if (old && process.getuid?.() === 0) fs.chownSync(draft, old.uid, old.gid);
    if (old) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, target);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    throw new GaryxError('storage_failed', `Cannot write ${path}: ${messageOf(error)}.`);
  }
}

/** Of a folder, this syncs its list of names. */
export function syncToDisk(path: fs.PathLike): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Runs `action` while no other process runs one for the same path. */
export async function whileLocked<Result>(path: string, action: () => Result): Promise<Result> {
  const lock = `${path}.lock`;
  fs.mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
  while (!tryLock(lock)) await sleep(10 + Math.random() * 20);
  try {
    return action();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

function tryLock(lock: string): boolean {
  try {
    fs.writeFileSync(lock, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
    const madeAt = fs.lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (madeAt !== undefined && Math.abs(Date.now() - madeAt) > STALE_LOCK_MS) {
      fs.rmSync(lock, { force: true });
    }
    return false;
  }
}
