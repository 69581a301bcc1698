// Which folders of this machine a sandbox has been able to change. What was planted there outlives
// its thread and its config key, so the record does too, until the user says to trust the folder
// again. The marks mirror the file system, so a path's few ancestors are all there is to ask.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Home } from '../../config/home.ts';
import { ancestorsOf, entryAt, isWithin, realPath, trace } from '../../process/paths.ts';

const MARK = '.sandboxed';

export class Exposure {
  readonly #root: string;
  readonly #workspaces: string;

  constructor(home: Home) {
    this.#root = home.exposed;
    this.#workspaces = realPath(home.workspaces);
  }

  mark(folder: string): void {
    const mark = this.#markOf(realPath(folder));
    if (existsSync(mark)) return;
    mkdirSync(dirname(mark), { recursive: true, mode: 0o700 });
    writeFileSync(mark, '', { flush: true });
  }

  /** Undefined unless this very folder has a mark. */
  markedAt(folder: string): number | undefined {
    return entryAt(this.#markOf(realPath(folder)))?.mtimeMs;
  }

  /** The folders in it keep their own marks, or trusting a home folder would clear them all. */
  trust(folder: string): void {
    rmSync(this.#markOf(realPath(folder)), { force: true });
  }

  /** For a folder that has been removed. */
  forget(folder: string): void {
    rmSync(join(this.#root, realPath(folder)), { recursive: true, force: true });
  }

  /** The outermost exposed folder that `path` is in, as it is written or by where its links lead. */
  holding(path: string): string | undefined {
    if (!existsSync(this.#root)) return undefined;
    const outermostFirst = (last: string) => [...ancestorsOf(last).reverse(), last];
    const candidates = [...outermostFirst(path).map(realPath), ...outermostFirst(realPath(path))];
    return candidates.find((folder) => existsSync(this.#markOf(folder)));
  }

  /** The exposed folders that are in `folder`. */
  within(folder: string): string[] {
    const real = realPath(folder);
    if (!existsSync(join(this.#root, real))) return [];
    return readdirSync(join(this.#root, real), { recursive: true, encoding: 'utf8' })
      .filter((path) => basename(path) === MARK)
      .map((path) => join(real, dirname(path)));
  }

  /** Where `path` leads. `doubt` says why not to go there, as the rest of a sentence about it. */
  follow(path: string): { real: string; doubt?: string } {
    const { real, links } = trace(path);
    const planted = links.find((link) =>
      ancestorsOf(link.path).some(
        (folder) => isWithin(folder, this.#workspaces) || existsSync(this.#markOf(folder)),
      ),
    );
    if (!planted) return { real };
    return {
      real,
      doubt: `leads through ${planted.path}, a link that an agent could have changed`,
    };
  }

  #markOf(real: string): string {
    return join(this.#root, real, MARK);
  }
}
