// Builds dist/ from src/ and console/, unless it is already what they would give.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { fingerprint } from './fingerprint.mjs';
import { importSource } from './import-source.mjs';
import { precompile } from './precompile.mjs';

/** What these packages require only for features that we replace or do not use. It is left out. */
const UNUSED = {
  fastify: [
    '@fastify/ajv-compiler',
    '@fastify/fast-json-stringify-compiler',
    '@fastify/proxy-addr',
    'light-my-request',
    'node:http2',
    'pino',
  ],
  '@fastify/websocket': ['duplexify'],
};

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
/** Holds the last build's version of Node, and the fingerprints of its inputs and output. */
const RECORD = 'node_modules/.cache/garyx-build';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// The inputs are read first, so that an edit made during a build is picked up by the next one.
const inputs = fingerprint(INPUTS);
const currentState = () => `${process.version} ${inputs} ${fingerprint(['dist'])}`;

if (!existsSync(RECORD) || readFileSync(RECORD, 'utf8') !== currentState()) {
  rmSync('dist', { recursive: true, force: true });
  mkdirSync('dist');
  await Promise.all([
    Promise.all([bundleEntries(), bundleCommands(), writeConfigSchema()]).then(precompile),
    bundleClient(),
    runTool('vite', 'build', 'console'),
    runTool('tsc', '--project', 'tsconfig.client.json'),
  ]);
  mkdirSync(dirname(RECORD), { recursive: true });
  writeFileSync(RECORD, currentState());
}

/** What Node is asked to run. Installed services name dist/cli.js, so that path must stay. */
function bundleEntries() {
  return bundleForNode(
    {
      cli: 'src/cli/main.ts',
      loader: 'src/cli/loader.ts',
      probe: 'src/providers/probe/main.ts',
      bridge: 'src/providers/bridge/main.ts',
    },
    { format: 'esm' },
  );
}

/** The gateway and every command, in the form that src/cli/loader.ts takes. */
function bundleCommands() {
  return bundleForNode(
    { program: 'src/cli/program.ts' },
    {
      format: 'cjs',
      strict: true,
      dynamicImportInCjs: false,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
    },
  );
}

/** Each `import()` begins a chunk, so that a heavy library loads when it is first used. */
function bundleForNode(input, output) {
  return build({
    input,
    platform: 'node',
    transform: { target: 'node20.19' },
    external: ['@photostructure/sqlite', 'pg', 'pg-boss'],
    plugins: [leaveOutUnused()],
    resolve: {
      alias: {
        // Its default build is UMD, whose `require` calls a bundler cannot follow.
        'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
        // grammY's node-fetch wants only `URL` from it, and on loading it prints a deprecation warning.
        'whatwg-url': 'node:url',
      },
    },
    output: {
      dir: 'dist',
      comments: { legal: true, annotation: false, jsdoc: false },
      // Names and lines stay, for stack traces. V8 holds text that is all ASCII in half the memory.
      minify: { mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
      ...output,
    },
  });
}

function leaveOutUnused() {
  const EMPTY = '\0unused';
  const isUnused = (id, importer) =>
    Object.entries(UNUSED).some(
      ([name, ids]) => ids.includes(id) && importer.includes(`/node_modules/${name}/`),
    );
  return {
    name: 'leave-out-unused',
    resolveId: (id, importer) => (isUnused(id, importer) ? EMPTY : null),
    load: (id) => (id === EMPTY ? '' : null),
  };
}

/** Every start puts this in the home, and making it would be a twentieth of one. */
async function writeConfigSchema() {
  const { jsonSchema } = await importSource('src/config/schema/json-schema.ts');
  writeFileSync('dist/garyx.schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);
}

/** The client stands alone, so that it loads in a browser too. */
function bundleClient() {
  return build({
    input: { client: 'src/client/index.ts' },
    platform: 'browser',
    output: { dir: 'dist' },
  });
}

async function runTool(name, ...args) {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  const tool = spawn(`node_modules/.bin/${name}`, args, { env, stdio: 'inherit' });
  const [code] = await once(tool, 'exit');
  if (code !== 0) throw new Error(`${name} failed.`);
}
