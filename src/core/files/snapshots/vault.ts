// A bare repository of the gateway's own, which holds one folder's snapshots as trees. It has no
// index and no refs, so a crash leaves no lock in it. Git is handed the content of each file, and
// reads nothing in a workspace but its `.gitignore` files.
//
// A tree has the files under `files/`, and under `modes/` the permissions of the private ones.
import { existsSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { join } from 'node:path';
import { MiB } from '../../../base/bytes.ts';
import { replaceFile } from '../../../config/file.ts';
import type { Git, GitOptions } from '../git.ts';
import { type Change, type Entry, LEFT_OUT, type NewEntry } from './entries.ts';

/** Git knows this tree without its being stored. */
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** How much content is held in memory at once. */
export const BATCH_BYTES = 16 * MiB;

/** A private folder seldom has a `.gitignore`. One that has can take these back with `!`. */
const ALWAYS_IGNORED = ['node_modules/', '.venv/', '__pycache__/', '.DS_Store'];

const SETTINGS = [
  // A pack reaches the disk before git exits, which a loose object does not.
  'fastimport.unpackLimit=0',
  'core.compression=1',
  'pack.threads=1',
  // These refuse names that a file may well have here.
  'core.protectNTFS=false',
  'core.protectHFS=false',
  'core.quotePath=false',
].flatMap((setting) => ['-c', setting]);

/** Git may rename a pack while it is being measured. */
const GONE = { size: 0, mtimeMs: 0 };
const RAW_CHANGE = /:(\d+) (\d+) (\w+) (\w+) \w+\0(files|modes)\/([^\0]+)\0/g;

/** Without an entry, the path is removed. */
export type Edit = [path: string, entry?: NewEntry];

export class Vault {
  constructor(
    readonly path: string,
    private readonly git: Git,
  ) {}

  /** Its owner may have deleted it, to make room. */
  get exists(): boolean {
    return existsSync(join(this.path, 'HEAD'));
  }

  async run(args: string[], options: Partial<GitOptions> = {}): Promise<Buffer> {
    if (!this.exists) await this.#create();
    return this.git.run([...SETTINGS, ...args], { cwd: this.path, ...options, gitDir: this.path });
  }

  /** Gives the tree that the edits make of `base`. */
  async write(base: string, edits: Edit[], signal?: AbortSignal): Promise<string> {
    if (edits.length === 0) return base;
    const commands = [
      'commit refs/draft\ncommitter <> 0 +0000\ndata 0\n',
      base === EMPTY_TREE ? '' : `M 040000 ${base} ""\n`,
      ...edits.flatMap(commandsFor),
      'ls ""\n\nreset refs/draft\n\ndone\n',
    ];
    const input = Buffer.concat(commands.map((one) => Buffer.from(one)));
    const output = await this.run(['fast-import', '--quiet', '--done'], { input, signal });
    return /^040000 tree (\w+)/.exec(String(output))?.[1] ?? EMPTY_TREE;
  }

  /** Two trees that hold these changes and nothing else. */
  async writePair(changes: Change[], signal?: AbortSignal) {
    const side = (name: 'before' | 'after') => {
      const edits = changes.flatMap((one): Edit[] => (one[name] ? [[one.path, one[name]]] : []));
      return this.write(EMPTY_TREE, edits, signal);
    };
    return { before: await side('before'), after: await side('after') };
  }

  async compare(before: string, after: string, signal?: AbortSignal): Promise<Change[]> {
    if (before === after) return [];
    const output = await this.run(['diff-tree', '-r', '-z', before, after], { signal });
    const changes = new Map<string, Change>();
    for (const match of output.toString('latin1').matchAll(RAW_CHANGE)) {
      const [, oldMode = '', newMode = '', oldId = '', newId = '', part, stored = ''] = match;
      const path = unescaped(stored);
      const [old, fresh] = [entryOf(oldMode, oldId), entryOf(newMode, newId)];
      const change = changes.get(path);
      if (part === 'files') changes.set(path, { path, before: old, after: fresh });
      if (old && change?.before) change.before.permissions = permissionsIn(old);
      if (fresh && change?.after) change.after.permissions = permissionsIn(fresh);
    }
    return [...changes.values()];
  }

  /** The size of each of these objects that is here. */
  async sizes(ids: string[]): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map();
    const output = await this.run(['cat-file', '--batch-check'], { input: lines(ids) });
    const found = String(output).matchAll(/^(\w+) \w+ (\d+)$/gm);
    return new Map([...found].map(([, id = '', size]) => [id, Number(size)]));
  }

  /** The content of each blob, in order. */
  async *contents(ids: string[]): AsyncGenerator<Buffer, undefined> {
    const sizes = await this.sizes(ids);
    if (ids.some((id) => !sizes.has(id))) throw new Error('The snapshot is damaged.');
    const size = (id = '') => sizes.get(id) ?? 0;
    for (let start = 0, end = 0; start < ids.length; start = end) {
      for (let bytes = 0; end < ids.length && bytes < BATCH_BYTES; ) bytes += size(ids[end++]);
      const batch = ids.slice(start, end);
      const output = await this.run(['cat-file', '--batch'], { input: lines(batch) });
      let offset = 0;
      for (const id of batch) {
        offset = output.indexOf('\n', offset) + 1;
        yield output.subarray(offset, offset + size(id));
        offset += size(id) + 1;
      }
    }
  }

  /** `current` with the change from `base` to `wanted`. Undefined if they clash, or are no text. */
  async merge(current: Buffer, base: string, wanted: string): Promise<Buffer | undefined> {
    const sides = [current];
    for await (const content of this.contents([base, wanted])) sides.push(content);
    return this.withScratch(async (folder) => {
      const names = sides.map((_, index) => join(folder, String(index)));
      await Promise.all(sides.map((side, index) => fs.writeFile(join(folder, `${index}`), side)));
      return this.run(['merge-file', '--stdout', ...names]).catch(() => undefined);
    });
  }

  /** Those of `paths`, written from `cwd`, that the `.gitignore` files from `top` down leave out. */
  async ignored(top: string, cwd: string, paths: string[], signal: AbortSignal) {
    const input = Buffer.from(`${paths.join('\0')}\0`, 'latin1');
    const options = { cwd, env: { GIT_WORK_TREE: top }, input, signal, okCodes: [1] };
    const output = await this.run(['check-ignore', '--no-index', '--stdin', '-z'], options);
    return new Set(output.toString('latin1').split('\0').filter(Boolean));
  }

  /** Erases all that these trees do not hold. */
  async keepOnly(trees: string[], signal: AbortSignal): Promise<void> {
    const packs = join(this.path, 'objects', 'pack');
    const input = lines([...(await this.sizes(trees)).keys()]);
    const args = ['pack-objects', '--revs', '--quiet', '--delta-base-offset', join(packs, 'pack')];
    const kept = String(await this.run(args, { input, signal })).trim();
    // A pack without its index is never read, so a crash here leaves nothing half there.
    for (const name of (await fs.readdir(packs)).sort()) {
      if (!name.startsWith(`pack-${kept}.`)) await fs.rm(join(packs, name), { force: true });
    }
  }

  async erase(): Promise<void> {
    await fs.rm(this.path, { recursive: true, force: true });
  }

  /** One caller at a time. What a crash leaves there goes with the next. */
  async withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    const folder = join(this.path, 'scratch');
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
    return work(folder).finally(() => fs.rm(folder, { recursive: true, force: true }));
  }

  /** This is all that makes a repository, in the format that every version of git reads. */
  async #create(): Promise<void> {
    for (const folder of ['objects/pack', 'refs', 'info']) {
      await fs.mkdir(join(this.path, folder), { recursive: true, mode: 0o700 });
    }
    await fs.writeFile(join(this.path, 'config'), '[core]\n\tbare = true\n');
    await fs.writeFile(join(this.path, 'info', 'exclude'), lines(ALWAYS_IGNORED));
    replaceFile(join(this.path, 'HEAD'), 'ref: refs/heads/none\n');
  }
}

export async function measure(
  vaultPath: string,
): Promise<{ packs: number; bytes: number; usedAt: number }> {
  const folder = join(vaultPath, 'objects', 'pack');
  const names = await fs.readdir(folder).catch(() => []);
  const files = await Promise.all(
    names.map((name) => fs.stat(join(folder, name)).catch(() => GONE)),
  );
  return {
    packs: names.filter((name) => name.endsWith('.pack')).length,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    usedAt: files.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
  };
}

function commandsFor([path, entry]: Edit): (string | Buffer)[] {
  const [file, modes] = ['files', 'modes'].map((part) => quoted(`${part}/${escaped(path)}`));
  if (!entry) return [`D ${file}\nD ${modes}\n`];
  const { mode, id, content, permissions } = entry;
  const marker = permissions?.toString(8).padStart(3, '0').padEnd(id.length, 'f');
  const noted = marker ? `M ${LEFT_OUT} ${marker} ${modes}\n` : `D ${modes}\n`;
  if (!content) return [`${noted}M ${mode} ${id} ${file}\n`];
  return [`${noted}M ${mode} inline ${file}\ndata ${content.length}\n`, content, '\n'];
}

function entryOf(mode: string, id: string): Entry | undefined {
  return Number(mode) === 0 ? undefined : { mode, id };
}

function permissionsIn({ id }: Entry): number {
  return Number.parseInt(id.slice(0, 3), 8);
}

/** No tree may have a name `.git`, so that gains a `%`, as does any name that it could then be. */
function escaped(path: string): string {
  return path.replace(/(?<=^|\/)\.git%*(?=\/|$)/gi, '$&%');
}

export function unescaped(path: string): string {
  return path.replace(/(?<=^|\/)(\.git%*)%(?=\/|$)/gi, '$1');
}

function quoted(path: string): string {
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"${path.replace(/[^ -~]|["\\]/g, octal)}"`;
}

function lines(items: string[]): string {
  return items.map((item) => `${item}\n`).join('');
}
