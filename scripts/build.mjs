// Bundles src/ and console/ into dist/. One bundle starts several times faster than its loose
// modules, and splitting keeps each heavy library in a chunk that loads when first used.
import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Fastify requires these only for features that we replace or do not use. Each would cost its parsing. */
const NEVER_LOADED = [
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  'light-my-request',
];

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

// These run beside the bundling below, and the script ends when they have.
runTool('vite', 'build', 'console');
runTool('tsc', '--project', 'tsconfig.client.json');

await build({
  entryPoints: {
    cli: 'src/cli/main.ts',
    probe: 'src/providers/probe/main.ts',
    bridge: 'src/providers/acp/bridge.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  // Less text is parsed sooner. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: ['@photostructure/sqlite', 'pg', 'pg-boss', ...NEVER_LOADED],
  alias: {
    // Its default build is UMD, whose `require` calls a bundler cannot follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // grammY's node-fetch wants only `URL` from it, and on loading it prints a deprecation warning.
    'whatwg-url': 'node:url',
  },
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});

// The client stands alone, so that it loads in a browser too.
await build({
  entryPoints: { client: 'src/client/index.ts' },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'browser',
  logLevel: 'warning',
});

function runTool(name, ...args) {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  spawn(`node_modules/.bin/${name}`, args, { env, stdio: 'inherit' }).on('exit', (code) => {
    if (code !== 0) process.exitCode = 1;
  });
}
