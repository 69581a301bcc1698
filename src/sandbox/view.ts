// The files that one sandbox sees. It starts with none. Everything keeps the path that it has
// outside, links included, so that a path means the same to the agent, the gateway and the user.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ancestorsOf, realPath, trace } from '../process/paths.ts';
import type { Bounds } from './bounds.ts';

export type Access = 'read' | 'write';

export type Mount = { path: string } & (
  | { kind: Access; source: string; isPinned?: boolean }
  | { kind: 'link'; target: string }
  /** These two are in memory, and go with the sandbox. */
  | { kind: 'empty' }
  | { kind: 'text'; text: string; hidesRealFile?: boolean }
);

export class View {
  readonly #mounts = new Map<string, Mount>();

  constructor(private readonly bounds: Bounds) {}

  /** Shows these read-only, but for any that is missing or out of bounds. */
  offer(...paths: (string | undefined)[]): void {
    for (const path of paths) {
      const isThere = path?.startsWith('/') && existsSync(path);
      if (path && isThere && !this.bounds.againstReading(path)) this.share(path, 'read');
    }
  }

  /** For a path that the caller has checked. Gives the real one. */
  share(path: string, access: Access): string {
    const real = this.#reach(path);
    const earlier = this.#mounts.get(real);
    if (!earlier || (earlier.kind === 'read' && access === 'write')) {
      this.#mounts.set(real, { path: real, kind: access, source: real });
    }
    return real;
  }

  /** A mount cannot be removed or renamed, so this holds a real path in place in a writable folder. */
  pin(real: string, access: Access): void {
    this.#mounts.set(real, { path: real, kind: access, source: real, isPinned: true });
  }

  /** An empty, writable folder in place of the real one. */
  hide(path: string): void {
    const real = this.#reach(path);
    this.#mounts.set(real, { path: real, kind: 'empty' });
  }

  /** The gateway's folder `source`, writable, in place of the real one. */
  substitute(path: string, source: string): void {
    const at = this.#reachParent(path);
    this.#mounts.set(at, { path: at, kind: 'write', source: realPath(source) });
  }

  put(path: string, text: string): void {
    const at = this.#reachParent(path);
    this.#mounts.set(at, { path: at, kind: 'text', text });
  }

  kindAt(path: string): Mount['kind'] | undefined {
    return this.#mounts.get(realPath(path))?.kind;
  }

  /** Outermost first, without those that an outer one makes needless. */
  mounts(): Mount[] {
    const kept = new Map<string, Mount>();
    for (const mount of [...this.#mounts.values()].sort((a, b) => a.path.length - b.path.length)) {
      const outer = ancestorsOf(mount.path).flatMap((folder) => kept.get(folder) ?? [])[0];
      const isShared = outer?.kind === 'read' || outer?.kind === 'write';
      const needed = isShared ? withinShared(mount, outer.kind) : mount;
      if (needed) kept.set(mount.path, needed);
    }
    return [...kept.values()];
  }

  #reach(path: string): string {
    const { real, links } = trace(path);
    for (const link of links) {
      if (!this.#mounts.has(link.path)) this.#mounts.set(link.path, { ...link, kind: 'link' });
    }
    return real;
  }

  #reachParent(path: string): string {
    return join(this.#reach(dirname(path)), basename(path));
  }
}

/** In a real folder, a mount on what is not there would leave a file of the user's behind. */
function withinShared(mount: Mount, access: Access): Mount | undefined {
  if (mount.kind === 'link' || !existsSync(mount.path)) return undefined;
  if (mount.kind === 'empty') return mount;
  if (mount.kind === 'text') return { ...mount, hidesRealFile: true };
  const addsAccess = mount.kind === 'write' && (access === 'read' || mount.source !== mount.path);
  return mount.isPinned || addsAccess ? mount : undefined;
}
