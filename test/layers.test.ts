import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratchDir } from './support/scratch.ts';

const SCRIPT = fileURLToPath(new URL('../scripts/layers.mjs', import.meta.url));

test('the check of the layers names every kind of import that breaks them', () => {
  const root = scratchDir();
  const files = {
    'src/base/a.ts': "import type { B } from './b.ts';",
    'src/base/b.ts': "export type { A } from './a.ts';",
    'src/core/journal/journal.ts': "import type { Chat } from '../chat/chat.ts';",
    'src/core/chat/chat.ts': "import '../../base/a.ts';",
    'src/http/app.ts': "await import('../store/store.ts');",
    'src/store/store.ts': "import '../core/chat/chat.ts';",
    'src/new/thing.ts': '',
    'console/src/page.tsx': "import '../../src/store/store.ts'; const page = <p />;",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }

  const { status, stdout } = spawnSync(process.execPath, [SCRIPT, root], { encoding: 'utf8' });
  expect(stdout.trim().split('\n').sort()).toEqual([
    'A circle: src/base/a.ts → src/base/b.ts → src/base/a.ts',
    'console/src/page.tsx may not import src/store/store.ts.',
    'src/core/journal/journal.ts may not import src/core/chat/chat.ts.',
    'src/http/app.ts may not import src/store/store.ts.',
    'src/new/thing.ts is in no layer. Add its folder to scripts/layers.mjs.',
  ]);
  expect(status).toBe(1);
});
