import { importSource } from '../../scripts/import-source.mjs';
import { benchFile } from './processes.mjs';

/** The pinned CLIs and the scripted model are the tests' own, and written in TypeScript. */
export const importFromTests = (name) => importSource(benchFile(`../test/full/support/${name}`));
