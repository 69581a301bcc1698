// The `garyx` command, run from its sources, with sandbox-runtime in the place of bubblewrap.
// The plan, the door and the proof are the product's own.
import { registerHooks } from 'node:module';

const at = (path) => new URL(path, import.meta.url).href;
const REPLACEMENTS = new Map([
  [at('../../../../src/sandbox/walls.ts'), at('walls.ts')],
  [at('../../../../src/core/agents/sandbox.ts'), at('door-url.ts')],
]);

registerHooks({
  resolve(specifier, context, next) {
    const found = next(specifier, context);
    const url = REPLACEMENTS.get(found.url);
    return url && url !== context.parentURL ? { ...found, url } : found;
  },
});
const { runProgram } = await import('../../../../src/cli/program.ts');
await runProgram(process.argv.slice(2));
