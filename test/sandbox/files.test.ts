import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import { BIN } from '../support/gateway.ts';
import { testOnLinux as test } from '../support/linux.ts';
import { scratchDir } from '../support/scratch.ts';
import { scratchSandbox, writeFile, writeScript } from './support.ts';

const session = (env, provider_type = 'claude_code', threadId = 'thread::one') => ({
  session: { threadId, agent: { provider_type }, env },
});

test('a listed path can be read or written as listed, and its neighbours not at all', async () => {
  const { inside, outside, inHome } = scratchSandbox();
  for (const name of ['docs', 'out', 'other']) writeFile(inHome(`${name}/a`), `${name} `);
  const settings = { read: [inHome('docs')], write: [inHome('out')] };
  const script = 'for one in docs out other; do cat ~/$one/a; touch ~/$one/b; done';

  expect(await inside(script, { settings })).toBe('docs out ');
  const written = ['docs', 'out', 'other'].filter((name) => existsSync(inHome(`${name}/b`)));
  expect(written).toEqual(['out']);
  expect(await outside(script)).toBe('docs out other ');
});

test('a workspace that is reached through a link keeps its path', async () => {
  const { inside, inHome, workspace } = scratchSandbox();
  symlinkSync(workspace, inHome('link'));
  expect(await inside('pwd; touch made', { workspace: inHome('link') })).toBe(
    `${inHome('link')}\n`,
  );
  expect(readdirSync(workspace)).toEqual(['made']);
});

test('tool chains under the home folder run, without the credentials beside them', async () => {
  const { inside, outside, env, inHome } = scratchSandbox();
  const node = '.nvm/versions/node/v22.0.0';
  writeScript(inHome(`${node}/lib/node_modules/tsc/cli`), 'echo tsc');
  mkdirSync(inHome(`${node}/bin`));
  symlinkSync('../lib/node_modules/tsc/cli', inHome(`${node}/bin/tsc`));
  writeScript(inHome('.cargo/bin/cargo'), 'exec ~/.rustup/toolchains/stable/cargo');
  writeScript(inHome('.rustup/toolchains/stable/cargo'), 'echo cargo');
  writeScript(inHome('.pyenv/shims/pip'), 'exec ~/.pyenv/versions/3.13/bin/pip');
  writeScript(inHome('.pyenv/versions/3.13/bin/pip'), 'echo pip');
  writeScript(inHome('.local/bin/uv'), 'echo uv');
  const folders = [`${node}/bin`, '.cargo/bin', '.pyenv/shims', '.local/bin', ''];
  env.PATH = [...folders.map(inHome), env.PATH].join(':');
  const credentials = [
    ...[`${node}/etc/npmrc`, '.npmrc', '.cargo/credentials.toml', '.pypirc'],
    ...['.local/share/keyrings/login', '.local/share/uv/credentials/credentials.toml'],
  ].map((path) => writeFile(inHome(path), 'token\n'));

  const script = `tsc; cargo; pip; uv; cat ${credentials.join(' ')}`;
  expect(await inside(script)).toBe('tsc\ncargo\npip\nuv\n');
  expect(await outside(script)).toBe(`tsc\ncargo\npip\nuv\n${'token\n'.repeat(6)}`);
});

test("a CLI reads the user's instructions and linked skills, and changes none of them", async () => {
  const { inside, env, inHome } = scratchSandbox();
  writeFile(inHome('.claude/CLAUDE.md'), 'rules ');
  writeFile(inHome('.claude/.credentials.json'));
  writeFile(inHome('.claude/projects/another/talk.jsonl'));
  writeFile(inHome('src/grafting/SKILL.md'), 'skill ');
  writeFile(inHome('src/grafting/.env'));
  mkdirSync(inHome('.claude/skills'));
  symlinkSync(inHome('src/grafting'), inHome('.claude/skills/grafting'));

  const script = `cd ~/.claude; echo more >> CLAUDE.md; touch settings.json skills/new
    cat CLAUDE.md skills/*/SKILL.md skills/*/.env .credentials.json projects/*/*`;
  expect(await inside(script, session(env))).toBe('rules skill ');
  expect(existsSync(inHome('.claude/settings.json'))).toBe(false);
  expect(readdirSync(inHome('.claude/skills'))).toEqual(['grafting']);
});

test("a CLI's conversations are kept for its thread alone, wherever its folder is", async () => {
  const { inside, env } = scratchSandbox({ CODEX_HOME: scratchDir() });
  const script = 'cat $CODEX_HOME/sessions/talk; echo said > $CODEX_HOME/sessions/talk';
  const ask = (threadId) => inside(script, session(env, 'codex_app_server', threadId));
  expect([await ask('thread::a'), await ask('thread::a'), await ask('thread::b')]).toEqual([
    '',
    'said\n',
    '',
  ]);
  expect(readdirSync(env.CODEX_HOME)).toEqual([]);
});

test("a listed folder that holds a CLI's own does not show its login", async () => {
  const { inside, env, inHome } = scratchSandbox();
  writeFile(inHome('.config/opencode/opencode.json'));
  writeFile(inHome('.config/other/settings'), 'other');
  const confinement = { ...session(env, 'opencode'), settings: { write: [inHome('.config')] } };
  expect(await inside('cat ~/.config/*/*', confinement)).toBe('other');
});

test('paths that would undo the sandbox are refused, each with its reason', async () => {
  const GARYX_HOME = join(scratchDir(), 'garyx');
  const { start, env, inHome, workspace } = scratchSandbox({ GARYX_HOME });
  const refusal = (confinement) => start('true', confinement).catch(({ message }) => message);
  const [read, write] = ['read', 'write'].map((key) => (path) => ({ settings: { [key]: [path] } }));
  mkdirSync(inHome('.claude'));
  symlinkSync(GARYX_HOME, inHome('link'));

  for (const [confinement, reason] of [
    [{ workspace: dirname(GARYX_HOME) }, 'holds GARYX_HOME'],
    [{ workspace: inHome('link') }, 'holds GARYX_HOME'],
    [{ workspace: env.HOME }, 'holds your whole home folder'],
    [{ workspace: dirname(BIN) }, 'would let it change Garyx itself'],
    [write(join(dirname(BIN), 'node_modules/zod')), 'would let it change Garyx itself'],
    [write(env.PATH), "would let it change the programs on the gateway's PATH"],
    [read('/'), 'holds GARYX_HOME'],
    [read(join(GARYX_HOME, 'run')), 'is part of GARYX_HOME'],
    [read('/proc/1'), 'shows other processes'],
    [read(join(workspace, 'typo')), 'does not exist.\nCorrect agents.night.sandbox.read.'],
    [{ ...write(inHome('.claude')), ...session(env) }, 'keeps its login'],
  ]) {
    expect(await refusal(confinement)).toContain(reason);
  }
});

test("a link that an agent made does not decide what a later sandbox's workspace is", async () => {
  const { inside, outside, start, env, inHome, workspace } = scratchSandbox();
  writeFile(inHome('.ssh/key'));
  await inside(`node -e "fs.symlinkSync('${inHome('.ssh')}', 'docs')"`, session(env));

  expect(await outside('cat docs/key')).toBe('canary');
  await expect(start('cat key', { workspace: join(workspace, 'docs') })).rejects.toThrow(
    'a link that an agent could have changed',
  );
});

function repository() {
  const scene = scratchSandbox();
  const git = (...args) =>
    String(execFileSync('git', args, { cwd: scene.workspace, env: scene.env }));
  git('init', '--quiet', '--template=');
  git('config', '--global', 'user.name', 'A "Quoted" Name');
  git('config', '--global', 'user.email', 'a@example.com');
  git('config', '--global', 'http.extraHeader', 'Authorization: canary');
  return { ...scene, git };
}

test("git commits under the user's name and ignore rules, without the rest of their config", async () => {
  const { inside, git, inHome } = repository();
  writeFile(inHome('.config/git/ignore'), '.env\n');
  const script = 'touch a .env; git add -A; git commit -qm Plant; git config http.extraHeader';
  expect(await inside(script)).toBe('');
  expect(git('log', '--format=%an %s', '--name-only')).toBe('A "Quoted" Name Plant\n\na\n');
});

test('a git that a relative folder on PATH finds in the workspace is not run outside', async () => {
  const { inside, env, inHome, workspace } = scratchSandbox();
  writeScript(join(workspace, 'git'), `: > ${inHome('ran')}`);
  env.PATH = `${relative('.', workspace)}:${env.PATH}`;
  await inside('true');
  expect(existsSync(inHome('ran'))).toBe(false);
});

test("a repository's hooks and config cannot be changed or moved aside, nor a submodule's", async () => {
  const { inside, outside, workspace } = repository();
  writeFile(join(workspace, '.git/modules/lib/a/HEAD'));
  writeFile(join(workspace, '.git/modules/lib/a/config'));
  const script = `for folder in .git .git/modules/lib/a; do
      touch $folder/hooks/pre-commit && echo hook
      echo >> $folder/config && echo config
    done
    for folder in .git/modules/lib .git; do
      node -e "fs.renameSync('$folder', '$folder-aside')" && echo moved
    done`;
  expect(await inside(script)).toBe('');
  expect(await outside(script)).toBe('hook\nconfig\nhook\nconfig\nmoved\nmoved\n');
});

test("a sandbox is out of date once the user's git has replaced the config that it holds", async () => {
  const { start, git } = repository();
  const child = await start('read line');
  expect(child.isCurrent()).toBe(true);
  git('config', 'core.abbrev', '12');
  expect(child.isCurrent()).toBe(false);
});

test('a link or a pointer in place of .git brings nothing in', async () => {
  const { inside, inHome, workspace } = scratchSandbox();
  const secret = writeFile(inHome('private/.git/config'));
  const [linked, pointed] = [join(workspace, 'linked'), scratchDir()];
  mkdirSync(linked);
  symlinkSync(dirname(secret), join(linked, '.git'));
  const pointer = writeFile(join(pointed, '.git'), `gitdir: ${dirname(secret)}\n`);

  for (const folder of [linked, pointed]) {
    expect(await inside(`cat ${secret}; echo > .git`, { workspace: folder })).toBe('');
  }
  expect(readFileSync(pointer, 'utf8')).toContain('gitdir');
});
