// What no sandbox is given, whatever the config says or a link leads to.
import { homedir } from 'node:os';
import type { Environment } from '../base/environment.ts';
import type { Home } from '../config/home.ts';
import { Exposure } from '../core/files/exposure.ts';
import { isWithin, realPath, trace } from '../process/paths.ts';

/** Programs that run outside, which nothing inside may replace, each with what to call it. */
export type Trusted = readonly (readonly [path: string, name: string])[];

export class Bounds {
  readonly #gatewayHome: string;
  readonly #workspaces: string;
  readonly #userHome: string;
  readonly #exposure: Exposure;

  constructor(
    home: Home,
    env: Environment,
    private readonly trusted: Trusted,
  ) {
    this.#gatewayHome = realPath(home.root);
    this.#workspaces = realPath(home.workspaces);
    this.#userHome = realPath(env.HOME || homedir());
    this.#exposure = new Exposure(home);
  }

  /** Why `path` may not be read inside, as the rest of a sentence about it. */
  againstReading(path: string): string | undefined {
    const { real, doubt } = this.#exposure.follow(path);
    if (doubt) return doubt;
    if (isWithin(this.#gatewayHome, real)) return `holds GARYX_HOME (${this.#gatewayHome})`;
    if (isWithin(this.#userHome, real)) return 'holds your whole home folder';
    if (isWithin(real, '/proc')) return 'shows other processes';
    const isOwnFile = isWithin(real, this.#gatewayHome) && !this.#isInWorkspace(real);
    return isOwnFile ? 'is part of GARYX_HOME' : undefined;
  }

  againstWriting(path: string): string | undefined {
    const real = realPath(path);
    const overlaps = ([other]: Trusted[number]) => {
      const found = trace(other);
      const steps = [found.real, ...found.links.map((link) => link.path)];
      return steps.some((step) => isWithin(step, real)) || isWithin(real, found.real);
    };
    const [other, name] = this.trusted.find(overlaps) ?? [];
    return this.againstReading(path) ?? (name && `would let it change ${name} (${other})`);
  }

  #isInWorkspace(real: string): boolean {
    return real !== this.#workspaces && isWithin(real, this.#workspaces);
  }
}
