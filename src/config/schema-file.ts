import { readFileSync } from 'node:fs';
import { builtFile } from '../package.ts';
import { readText, replaceFile } from './file.ts';
import type { Home } from './home.ts';

/** Puts the build's JSON Schema beside the config, for `"$schema": "./garyx.schema.json"`. */
export function writeJsonSchema(home: Home): void {
  try {
    const schema = readFileSync(builtFile('garyx.schema.json'), 'utf8');
    if (readText(home.configSchema)?.text !== schema) replaceFile(home.configSchema, schema);
  } catch {
    // Only editors read it, so a full or read-only disk is no reason to stop.
  }
}
