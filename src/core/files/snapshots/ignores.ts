// Git judges each name by the `.gitignore` files, once. The verdict stands until a run begins under
// other rules, so an agent cannot hide its edit of a file by ignoring it.
import { existsSync, lstatSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { ancestorsOf } from '../../../process/paths.ts';
import type { Found } from './survey.ts';
import type { Vault } from './vault.ts';

export class Ignores {
  /** By path, with a slash after a folder's. */
  readonly #verdicts = new Map<string, boolean>();
  /** The state of the rules when the oldest verdict was given. */
  #rules: string | undefined;

  constructor(
    private readonly root: string,
    private readonly vault: Vault,
  ) {}

  get size(): number {
    return this.#verdicts.size;
  }

  async among(found: Found[], signal: AbortSignal): Promise<Set<string>> {
    const ignored = new Set<string>();
    const unjudged: Found[] = [];
    for (const one of found) {
      const verdict = this.#verdicts.get(keyOf(one));
      if (verdict === undefined) unjudged.push(one);
      else if (verdict) ignored.add(one.path);
    }
    if (unjudged.length === 0) return ignored;

    const asked = unjudged.map(({ path }) => `./${path}`);
    const matches = await this.vault.ignored(await this.#top(signal), this.root, asked, signal);
    for (const one of unjudged) {
      const verdict = matches.has(`./${one.path}`);
      this.#verdicts.set(keyOf(one), verdict);
      if (verdict) ignored.add(one.path);
    }
    return ignored;
  }

  /** Forgets the verdicts, and says so, if a survey shows that the rules have changed since. */
  renew(found: Found[]): boolean {
    const inside = found.filter(({ path }) => path.endsWith('.gitignore'));
    const above = ancestorsOf(this.root).map((folder) =>
      lstatSync(join(folder, '.gitignore'), { throwIfNoEntry: false }),
    );
    const rules = [...inside.map(({ stats }) => stats), ...above].map(stampOf).sort().join();
    const haveChanged = this.#rules !== undefined && rules !== this.#rules;
    if (haveChanged) this.#verdicts.clear();
    this.#rules = rules;
    return haveChanged;
  }

  forget(): void {
    this.#verdicts.clear();
    this.#rules = undefined;
  }

  /** A repository's rules reach a workspace inside it, unless they would leave out the whole of it. */
  async #top(signal: AbortSignal): Promise<string> {
    const { root, vault } = this;
    const top =
      [root, ...ancestorsOf(root)].find((folder) => existsSync(join(folder, '.git'))) ?? root;
    if (top === root) return root;
    const itself = Buffer.from(`../${basename(root)}`).toString('latin1');
    return (await vault.ignored(top, root, [itself], signal)).size > 0 ? root : top;
  }
}

function keyOf({ path, stats }: Found): string {
  return stats?.isDirectory() ? `${path}/` : path;
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}
