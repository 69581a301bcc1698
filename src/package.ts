import { fileURLToPath } from 'node:url';
import manifest from '../package.json' with { type: 'json' };

export const VERSION = manifest.version;
/** Such as `^20.19 || >=22.12`. */
export const SUPPORTED_NODES = manifest.engines.node;

/** The path of a built file. This module sits one folder below the root, bundled or not. */
export function builtFile(name: string): string {
  return fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
}
