// Bundles src/ and console/ into dist/, unless dist/ is already what they would give. One bundle
// starts several times faster than its loose modules, and splitting keeps each heavy library in a
// chunk that loads when first used.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { fingerprint } from './fingerprint.mjs';

/** Fastify requires these only for features that we replace or do not use. Each would cost its parsing. */
const NEVER_LOADED = [
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  'light-my-request',
];

/** All that a build depends on. The lockfile stands for the installed packages. */
const INPUTS = [
  'src',
  'console',
  'scripts',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'tsconfig.client.json',
];
/** Holds the fingerprints of the last build's inputs and output. */
const RECORD = 'node_modules/.cache/garyx-build';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// The inputs are read first, so that an edit made during a build is picked up by the next one.
const inputs = fingerprint(INPUTS);
const currentState = () => `${inputs} ${fingerprint(['dist'])}`;

if (!existsSync(RECORD) || readFileSync(RECORD, 'utf8') !== currentState()) {
  rmSync('dist', { recursive: true, force: true });
  await Promise.all([
    bundlePrograms(),
    bundleClient(),
    runTool('vite', 'build', 'console'),
    runTool('tsc', '--project', 'tsconfig.client.json'),
  ]);
  mkdirSync(dirname(RECORD), { recursive: true });
  writeFileSync(RECORD, currentState());
}

function bundlePrograms() {
  return build({
    entryPoints: {
      cli: 'src/cli/main.ts',
      probe: 'src/providers/probe/main.ts',
      bridge: 'src/providers/bridge/main.ts',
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
}

/** The client stands alone, so that it loads in a browser too. */
function bundleClient() {
  return build({
    entryPoints: { client: 'src/client/index.ts' },
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'browser',
    logLevel: 'warning',
  });
}

async function runTool(name, ...args) {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  const tool = spawn(`node_modules/.bin/${name}`, args, { env, stdio: 'inherit' });
  const [code] = await once(tool, 'exit');
  if (code !== 0) throw new Error(`${name} failed.`);
}
