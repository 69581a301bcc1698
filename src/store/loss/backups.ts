// What makes a folder a backup, and which backup is a home's newest.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readText, syncToDisk } from '../../config/file.ts';
import type { Home } from '../../config/home.ts';
import { VERSION } from '../../package.ts';

export const MANIFEST = 'backup.json';
/** In the name of a backup that is not whole yet. */
export const PARTIAL = '.partial-';

const Manifest = z.object({ version: z.string(), created_at: z.string(), home: z.string() });

/** The last step in filling a backup of `home`. */
export function writeManifest(folder: string, home: Home, created_at: string): void {
  const manifest = { version: VERSION, created_at, home: home.root };
  writeFileSync(join(folder, MANIFEST), JSON.stringify(manifest), { flush: true });
  syncToDisk(folder);
}

export function readManifest(folder: string) {
  try {
    return Manifest.parse(JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Among those in the home, and the last one that was made elsewhere. */
export function newestBackup(home: Home) {
  const names = existsSync(`${home.backups}/.`) ? readdirSync(home.backups) : [];
  return names
    .filter((name) => !name.includes(PARTIAL))
    .map((name) => join(home.backups, name))
    .concat(readText(home.lastBackup)?.text ?? [])
    .flatMap((path) => {
      const manifest = readManifest(path);
      return manifest ? { path, created_at: manifest.created_at } : [];
    })
    .sort((one, other) => one.created_at.localeCompare(other.created_at))
    .at(-1);
}

/** Such as `lost-20270104T120000000Z`. */
export function datedName(kind: string, isoTime = new Date().toISOString()): string {
  return `${kind}-${isoTime.replace(/[-:.]/g, '')}`;
}
