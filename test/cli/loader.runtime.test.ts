// Each load is a process of its own, since V8 remembers what one has compiled.
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { ROOT } from './harness.ts';

const LOADER = new URL('../../dist/loader.js', import.meta.url);

/** Evaluates `expression` with a `loader`, and tells of each chunk whether V8 took its bytecode. */
async function withLoader(folder, expression, flags = []) {
  const program = `
    import vm from 'node:vm';
    const taken = [];
    vm.Script = class extends vm.Script {
      constructor(...args) {
        super(...args);
        taken.push(this.cachedDataRejected === false);
      }
    };
    const { Loader } = await import(${JSON.stringify(LOADER)});
    const loader = new Loader(${JSON.stringify(folder)});
    console.log(JSON.stringify({ value: ${expression}, taken }));`;
  const args = [...flags, '--input-type=module', '--eval', program];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env: {} })).stdout);
}

async function savedChunk() {
  const folder = scratchDir();
  const source = join(folder, 'word.cjs');
  writeFileSync(source, "exports.word = 'old';");
  await withLoader(folder, "[loader.require('./word.cjs'), loader.saveBytecode()]");
  const saved = readdirSync(folder, { recursive: true }).find((path) => path.endsWith('.bin'));
  const load = (flags) => withLoader(folder, "loader.require('./word.cjs').word", flags);
  expect(await load()).toEqual({ value: 'old', taken: [true] });
  return { source, bytecode: join(folder, saved), load };
}

test('the build leaves bytecode that this Node takes', async () => {
  const { taken } = await withLoader(join(ROOT, 'dist'), "loader.require('./program.cjs')");
  expect(new Set(taken)).toEqual(new Set([true]));
});

test('every chunk of the build loads, however rarely it is needed', async () => {
  const dist = join(ROOT, 'dist');
  const ids = readdirSync(dist).flatMap((name) => (name.endsWith('.cjs') ? `./${name}` : []));
  const { taken } = await withLoader(dist, `${JSON.stringify(ids)}.map(loader.require).length`);
  expect(taken).toHaveLength(ids.length);
});

test('an edit to a chunk wins over its bytecode, even one that keeps its length', async () => {
  const { source, load } = await savedChunk();
  writeFileSync(source, "exports.word = 'new';");
  expect(await load()).toEqual({ value: 'new', taken: [false] });
});

test.for([
  ['altered', (saved) => saved.replace('old', 'bad')],
  ['cut short', (saved) => saved.slice(0, 100)],
  ['empty', () => ''],
])('bytecode that is %s is passed over', async ([, damage]) => {
  const { bytecode, load } = await savedChunk();
  writeFileSync(bytecode, damage(readFileSync(bytecode, 'latin1')), 'latin1');
  expect(await load()).toEqual({ value: 'old', taken: [false] });
});

test('bytecode that cannot be read is passed over', async () => {
  const { bytecode, load } = await savedChunk();
  // Unlike a file's mode, this stops root too.
  rmSync(bytecode);
  mkdirSync(bytecode);
  expect(await load()).toEqual({ value: 'old', taken: [false] });
});

test('a chunk still runs under flags that its bytecode was not made for', async () => {
  const { load } = await savedChunk();
  expect(await load(['--no-lazy'])).toEqual({ value: 'old', taken: [false] });
});

test('a chunk that failed to load is not handed out half made', async () => {
  const folder = scratchDir();
  writeFileSync(join(folder, 'bad.cjs'), "throw new Error('No.');");
  const attempt = "Promise.resolve('./bad.cjs').then(loader.require).catch((it) => it.message)";
  const { value } = await withLoader(folder, `[await ${attempt}, await ${attempt}]`);
  expect(value).toEqual(['No.', 'No.']);
});
