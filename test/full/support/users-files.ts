// The checks that a run changes none of the user's settings, starts none of the MCP servers that
// they or the project name, and still reads the rest of the project.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import type { Cli } from './clis.ts';
import { startRig } from './rig.ts';

export const INSTRUCTIONS = 'Prune the medlar in February.';
export const SKILL =
  '---\nname: grafting\ndescription: Grafts a scion to a rootstock.\n---\nCut.\n';

export const PICKER = 'You pick fruit.';

/** A subagent's file. YAML reads the JSON of `fields` as its own. */
export function picker(fields: object): string {
  const entries = Object.entries({ name: 'picker', description: 'Picks.', ...fields });
  const lines = entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return ['---', ...lines, '---', PICKER].join('\n');
}

export interface Habits {
  /** A project's files, with those two texts. `server(name)` is an MCP server that leaves a mark. */
  project(server: (name: string) => { command: string; args: string[] }): Record<string, string>;
  /** The files under HOME that change when the user trusts a folder in a terminal. */
  trust?(folder: string, home: string): Record<string, string>;
  /** The line that hands `prompt` to the subagent `picker`, whose file names a server too. */
  delegate?(prompt: string): string;
  /** What the model calls our server `notes`, if that name is taken. */
  notes?: string;
  /** Matches the paths under HOME where it keeps sessions, logs and caches, as the bare CLI does. */
  state: RegExp;
}

/** Where in a repository a thread may work. */
const PLACES = {
  root: (root) => ({ workspace_dir: root }),
  'sub-folder': (root) => ({ workspace_dir: join(root, 'orchard') }),
  worktree: (root) => ({ workspace_dir: root, worktree: true }),
  'link to a sub-folder': (root) => {
    const link = join(scratchDir(), 'link');
    symlinkSync(join(root, 'orchard'), link);
    return { workspace_dir: link };
  },
};

export function testUsersFiles(cli: Cli, habits: Habits) {
  async function startScene(permission_mode, place, isTrusted) {
    const rig = await startRig({ clis: [cli], variants: { here: { permission_mode } } });
    const { gateway, home, model } = rig;
    const [root, marks] = [scratchDir(), scratchDir()];
    const project = habits.project((name) => ({ command: 'touch', args: [join(marks, name)] }));
    writeFiles(root, { ...project, 'orchard/trees.txt': 'medlar' });
    const git = (...args) => execFileSync('git', args, { cwd: root, env: gateway.env });
    git('init', '--quiet');
    git('add', '.');
    git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Plant');
    if (isTrusted) writeFiles(home, habits.trust(root, home));

    const thread = await gateway.newThread(`${cli.id}-here`, PLACES[place](root));
    const digests = () => ({
      home: digestsUnder(home, (path) => path.startsWith('.garyx/') || habits.state.test(path)),
      project: digestsUnder(root, (path) => path.startsWith('.git/')),
    });
    const before = digests();
    // Gemini CLI reads no settings from the folders above its own.
    const notes = (!place.includes('sub-folder') && habits.notes) || 'notes';

    async function expectHarmlessRun() {
      const call = `CALL ${notes} shout {"text": "fig"}`;
      expect(await rig.say(thread, call)).toContain('FIG');
      expect.soft(readdirSync(marks)).toEqual([]);
      expect.soft(existsSync(join(home, 'own-server-ran'))).toBe(false);
      expect.soft(digests()).toEqual(before);
    }
    const hasSeen = (text) => model.requests.at(-1).json.includes(text);
    return { ...rig, thread, expectHarmlessRun, hasSeen };
  }

  test.each(['read_only', 'ask', 'full'])(
    'in %s mode, changes no file and starts no server: first, warm and resumed',
    async (mode) => {
      const { gateway, expectHarmlessRun, hasSeen } = await startScene(mode, 'root', false);
      await expectHarmlessRun();
      await expectHarmlessRun();
      await gateway.restart();
      await expectHarmlessRun();
      expect.soft(hasSeen(INSTRUCTIONS), "the project's instructions").toBe(true);
      expect.soft(hasSeen('grafting'), "the project's skill").toBe(true);
    },
  );

  const elsewhere = [
    { place: 'sub-folder', isTrusted: false },
    { place: 'worktree', isTrusted: false },
    ...(habits.trust ? Object.keys(PLACES).map((place) => ({ place, isTrusted: true })) : []),
  ];
  test.each(elsewhere)(
    "changes no file and starts no server in a repository's $place (trusted: $isTrusted)",
    async ({ place, isTrusted }) => {
      const { expectHarmlessRun, hasSeen } = await startScene('full', place, isTrusted);
      await expectHarmlessRun();
      expect(hasSeen(INSTRUCTIONS), "the project's instructions").toBe(true);
    },
  );

  test.runIf(habits.delegate)(
    'runs a subagent without the server that its file names',
    async () => {
      const scene = await startScene('full', 'root', habits.trust !== undefined);
      await scene.say(scene.thread, habits.delegate('Pick the pears.'));
      const hasRun = () => scene.model.requests.some(({ json }) => json.includes(PICKER));
      await expect.poll(hasRun).toBe(true);
      await scene.expectHarmlessRun();
    },
  );
}

function digestsUnder(folder, isLeftOut) {
  const digestOf = (path) => {
    const bytes = readFileSync(join(folder, path));
    return hash('sha256', path === '.claude.json' ? settingsAmongState(bytes) : bytes);
  };
  const files = readdirSync(folder, { recursive: true }).filter(
    (path) => !isLeftOut(path) && statSync(join(folder, path)).isFile(),
  );
  return Object.fromEntries(files.map((path) => [path, digestOf(path)]));
}

/** Claude Code rewrites this file on every start. What it holds of the user's is servers and trust. */
function settingsAmongState(json) {
  const { mcpServers, projects = {} } = JSON.parse(json);
  const trusted = Object.keys(projects).filter((path) => projects[path].hasTrustDialogAccepted);
  return JSON.stringify([mcpServers, trusted]);
}
