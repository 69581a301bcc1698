import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { benchFile } from './processes.mjs';

/** The pinned CLIs and the scripted model are the tests' own, and written in TypeScript. */
export async function importFromTests(name) {
  const path = benchFile(`../test/full/support/${name}`);
  const { outputFiles } = await build({
    entryPoints: [path],
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(path)) },
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
