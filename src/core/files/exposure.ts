// Which folders of this machine a sandboxed agent has been able to change. What it planted there
// outlives its thread and its config key, so the record does too, until the user says to trust the
// folder again. The marks mirror the file system, so a path's few ancestors are all there is to ask.
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Environment, Home } from '../../config/home.ts';

const MARK = '.sandboxed';

export class Exposure {
  readonly #root: string;
  /** No sandbox is given a folder that holds one of these, though its thread may ask. */
  readonly #neverShared: string[];

  constructor(home: Home, env: Environment) {
    this.#root = home.exposed;
    this.#neverShared = [home.root, env.HOME || homedir()].flatMap((it) => ancestry(realPath(it)));
  }

  mark(folder: string): void {
    if (this.#neverShared.includes(realPath(folder))) return;
    const mark = join(this.#root, realPath(folder), MARK);
    if (existsSync(mark)) return;
    mkdirSync(dirname(mark), { recursive: true, mode: 0o700 });
    writeFileSync(mark, '', { flush: true });
  }

  /** Trusts a folder again, with all that is in it. */
  forget(folder: string): void {
    rmSync(join(this.#root, realPath(folder)), { recursive: true, force: true });
  }

  /** The outermost exposed folder that `path` is in, as it is written or by where its links lead. */
  holding(path: string): string | undefined {
    if (!existsSync(this.#root)) return undefined;
    const candidates = [
      ...ancestry(path).reverse().map(realPath),
      ...ancestry(realPath(path)).reverse(),
    ];
    return candidates.find((folder) => existsSync(join(this.#root, folder, MARK)));
  }

  /** The exposed folders that are in `folder`. */
  within(folder: string): string[] {
    const real = realPath(folder);
    if (!existsSync(join(this.#root, real))) return [];
    return readdirSync(join(this.#root, real), { recursive: true, encoding: 'utf8' })
      .filter((path) => basename(path) === MARK)
      .map((path) => join(real, dirname(path)));
  }
}

export function isIn(path: string, folder: string): boolean {
  return ancestry(path).includes(folder);
}

/** A path and the folders above it, innermost first. */
export function ancestry(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...ancestry(dirname(path))];
}

/** As far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}
