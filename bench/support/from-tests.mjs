import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { benchFile } from './processes.mjs';

/** The pinned CLIs and the scripted model are the tests' own, and written in TypeScript. */
export async function importFromTests(name) {
  const path = benchFile(`../test/full/support/${name}`);
  const { output } = await build({
    input: path,
    transform: { define: { 'import.meta.url': JSON.stringify(pathToFileURL(path)) } },
    platform: 'node',
    output: { codeSplitting: false },
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
}
