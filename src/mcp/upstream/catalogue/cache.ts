// Only what a server lists before its first call is kept, so nothing that a thread did can be in
// it. What it lists inside a workspace is kept for that workspace alone. The common entry, which
// any thread may see, comes from a connection that belongs to none.

import * as z from 'zod';
import { stringifyJson } from '../../../base/raw-json.ts';
import { replaceFile } from '../../../config/file.ts';
import { readStored } from '../stored.ts';
import { Catalogue, Offer } from './catalogue.ts';

const MAX_ENTRIES = 32;

const Stored = z.array(
  z.object({
    workspace: z.string().nullable(),
    stamp: z.string(),
    listedAt: z.number(),
    offer: Offer,
  }),
);

export interface CacheKey {
  /** Null for the common entry. */
  workspace: string | null;
  /** The fingerprint of the server's config, then whatever changes with its program. */
  stamp: string;
}

interface Entry extends CacheKey {
  listedAt: number;
  catalogue: Catalogue;
}

export class CatalogueCache {
  /** Newest first. */
  #loaded: Entry[] | undefined;

  constructor(
    private readonly server: string,
    private readonly path: string,
    private readonly onWriteError: (error: unknown) => void,
  ) {}

  get({ workspace, stamp }: CacheKey): Entry | undefined {
    return this.#entries.find((entry) => entry.workspace === workspace && entry.stamp === stamp);
  }

  newest(fingerprint: string): Catalogue | undefined {
    return this.#entries.find(({ stamp }) => stamp.startsWith(fingerprint))?.catalogue;
  }

  /** True if `catalogue` differs from what that workspace would have been shown. */
  put(key: CacheKey, catalogue: Catalogue, listedAt: number): boolean {
    const known = this.get(key) ?? this.get({ ...key, workspace: null });
    const isSame = known && stringifyJson(known.catalogue.offer) === stringifyJson(catalogue.offer);
    // A listing that differs may mean a new release of the server, so the common one is now in doubt.
    const replaced = (entry: Entry) =>
      isSame ? entry === known : entry.workspace === key.workspace || entry.workspace === null;

    const { workspace, stamp } = isSame ? known : key;
    const others = this.#entries.filter((entry) => !replaced(entry));
    this.#save([{ workspace, stamp, listedAt, catalogue }, ...others].slice(0, MAX_ENTRIES));
    return !isSame;
  }

  clear(): void {
    if (this.#entries.length > 0) this.#save([]);
  }

  get #entries(): Entry[] {
    this.#loaded ??= (readStored(this.path, Stored) ?? []).map(({ offer, ...entry }) => ({
      ...entry,
      catalogue: new Catalogue(this.server, offer, entry.workspace),
    }));
    return this.#loaded;
  }

  #save(entries: Entry[]): void {
    this.#loaded = entries;
    try {
      const stored = entries.map(({ catalogue, ...entry }) => ({
        ...entry,
        offer: catalogue.offer,
      }));
      replaceFile(this.path, stringifyJson(stored));
    } catch (error) {
      this.onWriteError(error);
    }
  }
}
