// Whatever a run does to a folder, an undo gives back the folder as it was, and a redo as it became.
import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';

/** As bytes, one to a character. Few, so that files, links and folders often take each other's places. */
const NAMES = [
  ...['a', 'b', 'A', '-rf', ' sp ace ', 'new\nline', 'q"uo\\te', '*', ':(top)x', '.gitattributes'],
  ...['.gitmodules', '.GIT', '.git%', 'git~1', 'k\xc5\xaf\xc5\x88'],
  ...(process.platform === 'linux' ? ['not-utf8-\xff'] : []),
];

const content = fc.oneof(
  fc.constantFrom('', 'one\r\ntwo\r\n', '* text eol=lf ident\n$Id$', 'a line\n'.repeat(30)),
  fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes).toString('latin1')),
);
const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 });
const mode = fc.constantFrom(0o644, 0o755, 0o600, 0o700);
const target = fc.constantFrom('a', '..', 'OUTSIDE', 'nowhere');
const creation = fc.oneof(
  { weight: 3, arbitrary: fc.record({ path, content, mode }) },
  { weight: 1, arbitrary: fc.record({ path, target }) },
);
/** `pick` chooses one of the files that there are, and `depth` how much of its path to take. */
const pick = fc.nat();
const action = fc.oneof(
  creation,
  fc.record({ pick, depth: fc.integer({ min: 1, max: 3 }), replacement: creation }),
  fc.record({ pick, depth: fc.integer({ min: 1, max: 3 }), remove: fc.constant(true) }),
  fc.record({ pick, renameTo: path }),
  fc.record({ pick, append: content }),
  fc.record({ pick, toggle: fc.constant(true) }),
);

const bytes = (root, names) => Buffer.from([root, ...names].join('/'), 'latin1');

/** Every file and link, with all that a snapshot promises to keep of it. */
function stateOf(root, names = []) {
  const place = bytes(root, names);
  const stats = fs.lstatSync(place);
  if (stats.isSymbolicLink()) return [{ names, target: fs.readlinkSync(place, 'latin1') }];
  if (stats.isFile()) {
    return [{ names, runs: (stats.mode & 0o100) > 0, content: fs.readFileSync(place, 'latin1') }];
  }
  const inside = fs.readdirSync(place, 'latin1').sort();
  return inside.flatMap((name) => stateOf(root, [...names, name]));
}

function clearWay(root, names) {
  for (let depth = 1; depth < names.length; depth++) {
    const folder = bytes(root, names.slice(0, depth));
    if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    remove(root, names.slice(0, depth));
    fs.mkdirSync(folder);
  }
  remove(root, names);
  return bytes(root, names);
}

function remove(root, names) {
  const place = bytes(root, names);
  const stats = fs.lstatSync(place, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && fs.unlinkSync(place);
  for (const name of fs.readdirSync(place, 'latin1')) remove(root, [...names, name]);
  fs.rmdirSync(place);
}

function perform(root, outside, step) {
  if (step.path) {
    const place = clearWay(root, step.path);
    if (step.target) return fs.symlinkSync(step.target.replace('OUTSIDE', outside), place);
    return fs.writeFileSync(place, step.content, { encoding: 'latin1', mode: step.mode });
  }
  const files = stateOf(root);
  const file = files[step.pick % files.length];
  if (!file) return;
  const place = bytes(root, file.names);
  const part = file.names.slice(0, step.depth);
  if (step.replacement) perform(root, outside, { ...step.replacement, path: part });
  else if (step.remove) remove(root, part);
  else if (step.renameTo) {
    fs.renameSync(place, `${root}/moving`);
    fs.renameSync(`${root}/moving`, clearWay(root, step.renameTo));
  } else if (file.target) fs.unlinkSync(place);
  else if (step.toggle) fs.chmodSync(place, file.runs ? 0o644 : 0o755);
  else fs.appendFileSync(place, step.append, 'latin1');
}

test('undo and redo are exact, for renames, modes, links, odd names and binary files', async () => {
  const gateway = await startTestGateway();
  const { runs } = gateway.client;
  const outside = scratchDir();
  let undone = 0;

  const setUp = fc.array(creation, { minLength: 2, maxLength: 10 });
  const work = fc.array(action, { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(setUp, work, async (creations, actions) => {
    const root = scratchDir();
    for (const step of creations) perform(root, outside, step);
    const before = stateOf(root);
    const held = await holdRun(gateway, {
      threadId: await gateway.newThread('held', { workspace_dir: root }),
    });
    for (const step of actions) perform(root, outside, step);
    const after = stateOf(root);
    const { changes } = await held.finish();

    expect(changes !== undefined).toBe(JSON.stringify(before) !== JSON.stringify(after));
    if (!changes) return;
    const { files, truncated } = await runs.changes(held.runId);
    expect([files.length, truncated]).toEqual([changes.files, false]);
    for (const file of files) {
      const [heading] = file.patch.split('\n');
      if (/^[ -~]+$/.test(file.path) && !file.path.includes('"')) {
        expect(heading).toContain(`b/${file.path}`);
      }
    }

    fs.writeFileSync(`${root}/later`, 'unrelated');
    const withoutLater = () => stateOf(root).filter(({ names }) => names[0] !== 'later');
    await runs.undo(held.runId);
    expect(withoutLater()).toEqual(before);
    await runs.redo(held.runId);
    expect(withoutLater()).toEqual(after);
    expect(fs.readFileSync(`${root}/later`, 'utf8')).toBe('unrelated');
    expect(fs.readdirSync(outside)).toEqual([]);
    undone++;
  });
  await fc.assert(property, { seed: 17, numRuns: 30, endOnFailure: true });
  expect(undone).toBeGreaterThan(20);
});
