// Checks that imports only go up the list below, and that none goes in a circle. Type imports and
// `import()` count. Usage: node scripts/layers.mjs [root]
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseSync } from 'oxc-parser';

const core = (room) => `src/core/${room}/`;
const BROWSER_SAFE = ['src/base/', 'src/protocol/', 'src/client/'];
const ADAPTERS = ['store', 'providers', 'mcp', 'channels', 'http', 'team', 'sandbox'].map(
  (n) => `src/${n}/`,
);

/** A file may import its own folder and the rows above. Folders in one row are strangers. */
const LAYERS = [
  ['src/base/'],
  ['src/protocol/', 'src/package.ts', 'src/system/'],
  ['src/config/', 'src/process/', 'src/net/'],
  [core('journal')],
  [core('agents')],
  [core('tools')],
  [core('usage')],
  [core('files')],
  [core('runs')],
  [core('followups')],
  [core('threads'), core('tokens'), core('clients')],
  [core('commands')],
  [core('chat')],
  [core('alerts')],
  [core('automations')],
  ['src/core/status.ts', 'src/core/lifecycle.ts'],
  ['src/core/core.ts'],
  ADAPTERS,
  ['src/client/', 'src/log.ts', 'src/rejoin.ts'],
  ['src/gateway.ts'],
  ['src/ops/'],
  ['src/cli/', 'console/src/'],
];

/** These reach a running gateway through its API, so of the rows above they get only a part. */
const ONLY = {
  'src/client/': BROWSER_SAFE,
  'console/src/': BROWSER_SAFE,
  'src/cli/': [
    ...BROWSER_SAFE,
    ...[
      'package.ts',
      'system/',
      'config/',
      'process/',
      'net/',
      'ops/',
      'gateway.ts',
      'channels/index.ts',
    ].map((path) => `src/${path}`),
  ],
};

process.chdir(process.argv[2] ?? join(import.meta.dirname, '..'));
const files = ['src', 'console/src']
  .flatMap((root) => readdirSync(root, { recursive: true }).map((path) => join(root, path)))
  .filter((path) => /\.tsx?$/.test(path));
const imports = new Map(files.map((file) => [file, importsOf(file)]));

const problems = [...files.flatMap(breachesIn), ...circles()];
console.log(problems.join('\n') || `The imports of ${files.length} files keep to the layers.`);
process.exitCode = problems.length > 0 ? 1 : 0;

function importsOf(file) {
  const text = readFileSync(file, 'utf8');
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  const paths = [
    ...staticImports,
    ...staticExports.flatMap(({ entries }) => entries),
    ...dynamicImports,
  ]
    .flatMap(({ moduleRequest }) => moduleRequest ?? [])
    .map(({ start, end }) => text.slice(start + 1, end - 1))
    .filter((path) => /^\..*\.tsx?$/.test(path));
  return [...new Set(paths)].map((path) => join(dirname(file), path));
}

function layerOf(file) {
  const folder = LAYERS.flat().find((prefix) => file.startsWith(prefix));
  return { folder, row: LAYERS.findIndex((row) => row.includes(folder)) };
}

function breachesIn(file) {
  const from = layerOf(file);
  if (!from.folder) return `${file} is in no layer. Add its folder to scripts/layers.mjs.`;
  const mayImport = (target) => {
    if (target.startsWith(from.folder)) return true;
    const isListed = ONLY[from.folder]?.some((prefix) => target.startsWith(prefix)) ?? true;
    return isListed && layerOf(target).row < from.row;
  };
  const forbidden = imports.get(file).filter((target) => !mayImport(target));
  return forbidden.map((target) => `${file} may not import ${target}.`);
}

function circles() {
  const found = [];
  const seen = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) {
      found.push(`A circle: ${[...trail.slice(trail.indexOf(file)), file].join(' → ')}`);
    } else if (!seen.has(file)) {
      seen.add(file);
      for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
    }
  };
  for (const file of files) visit(file, []);
  return found;
}
