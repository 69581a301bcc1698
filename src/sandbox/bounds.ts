// What no sandbox is given, whatever the config says or a link leads to.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment, Home } from '../config/home.ts';
import { ancestorsOf, isWithin, type Link, trace } from '../process/paths.ts';

export class Bounds {
  readonly #gatewayHome: string;
  readonly #workspaces: string;
  readonly #userHome: string;
  /** Holds a mark for each folder of the user's that a sandbox has ever been able to write. */
  readonly #marks: string;

  /** `trusted` are the programs that run outside, each with what to call it. */
  constructor(
    home: Home,
    env: Environment,
    private readonly trusted: readonly (readonly [path: string, name: string])[],
  ) {
    this.#gatewayHome = trace(home.root).real;
    this.#workspaces = trace(home.workspaces).real;
    this.#userHome = trace(env.HOME || homedir()).real;
    this.#marks = join(home.sandboxes, 'written');
  }

  /** Why `path` may not be read inside, as the rest of a sentence about it. */
  againstReading(path: string): string | undefined {
    const { real, links } = trace(path);
    const planted = links.find((link) => this.#mayBePlanted(link));
    if (planted) return `leads through ${planted.path}, a link that an agent could have changed`;
    if (isWithin(this.#gatewayHome, real)) return `holds GARYX_HOME (${this.#gatewayHome})`;
    if (isWithin(this.#userHome, real)) return 'holds your whole home folder';
    if (isWithin(real, '/proc')) return 'shows other processes';
    const isOwnFile = isWithin(real, this.#gatewayHome) && !this.#isInWorkspace(real);
    return isOwnFile ? 'is part of GARYX_HOME' : undefined;
  }

  againstWriting(path: string): string | undefined {
    const { real } = trace(path);
    const overlaps = ([other]: readonly [string, string]) => {
      const found = trace(other);
      const steps = [found.real, ...found.links.map((link) => link.path)];
      return steps.some((step) => isWithin(step, real)) || isWithin(real, found.real);
    };
    const [other, name] = this.trusted.find(overlaps) ?? [];
    return this.againstReading(path) ?? (name && `would let it change ${name} (${other})`);
  }

  /** From now on, no link in this folder decides what any sandbox is given. */
  noteWritable(real: string): void {
    if (this.#isInWorkspace(real) || existsSync(this.#markOf(real))) return;
    mkdirSync(this.#marks, { recursive: true, mode: 0o700 });
    writeFileSync(this.#markOf(real), `${real}\n`);
  }

  #mayBePlanted({ path }: Link): boolean {
    return (
      this.#isInWorkspace(path) ||
      ancestorsOf(path).some((folder) => existsSync(this.#markOf(folder)))
    );
  }

  #isInWorkspace(real: string): boolean {
    return real !== this.#workspaces && isWithin(real, this.#workspaces);
  }

  #markOf(folder: string): string {
    return join(this.#marks, createHash('sha256').update(folder).digest('hex'));
  }
}
