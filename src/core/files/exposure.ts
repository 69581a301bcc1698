// Which folders of this machine a sandboxed agent has been able to change. What it planted there
// outlives its thread and its config key, so the record does too, until the user says to trust the
// folder again. The marks mirror the file system, so a path's few ancestors are all there is to ask.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Environment, Home } from '../../config/home.ts';
import { ancestorsOf, isWithin, realPath } from '../../process/paths.ts';

const MARK = '.sandboxed';

export class Exposure {
  readonly #root: string;
  /** No sandbox is given a folder that holds one of these, though its thread may ask. */
  readonly #neverShared: string[];

  constructor(home: Home, env: Environment) {
    this.#root = home.exposed;
    this.#neverShared = [home.root, env.HOME || homedir()].map(realPath);
  }

  mark(folder: string): void {
    if (this.#neverShared.some((path) => isWithin(path, realPath(folder)))) return;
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
    const outermostFirst = (last: string) => [...ancestorsOf(last).reverse(), last];
    const candidates = [...outermostFirst(path).map(realPath), ...outermostFirst(realPath(path))];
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
