import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';

/** Imports a TypeScript module, which Node 20 cannot do by itself. */
export async function importSource(path) {
  const { output } = await build({
    input: path,
    transform: { define: { 'import.meta.url': JSON.stringify(pathToFileURL(path)) } },
    platform: 'node',
    output: { codeSplitting: false },
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
}
