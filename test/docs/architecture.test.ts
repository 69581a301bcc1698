import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../../', import.meta.url);

test('docs/architecture.md has a row for each folder of the source, the core and the broker', () => {
  const page = readFileSync(new URL('docs/architecture.md', ROOT), 'utf8');
  const listed = [...page.matchAll(/\| `(src\/[\w/-]+)` +\|/g)].map(([, folder]) => folder);
  const folders = ['src', 'src/core', 'src/mcp'].flatMap((parent) =>
    readdirSync(new URL(parent, ROOT), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => `${parent}/${name}`),
  );
  expect(listed.sort()).toEqual(folders.sort());
});
