// Installs what a user would, away from the checkout, and uses it.
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { VERSION } from '../../../src/package.ts';
import { ROOT } from '../../cli/harness.ts';
import { addServiceManager, newUser } from '../../ops/support.ts';
import { scratchDir } from '../../support/scratch.ts';

const INSTALL_MS = 600_000;
const QUIETLY = ['--prefer-offline', '--no-audit', '--no-fund'];

/** npm needs this machine's registry and cache, but not what `npm run` set for the checkout. */
const NPM_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(package|lifecycle|config_(local_|global_)?prefix)|GIT_|NODE_ENV)/.test(name),
  ),
);

async function run(cwd, command, args, env = NPM_ENV) {
  return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 1 << 24 })).stdout;
}

let repository;

/** A fresh repository of the working tree, with nothing built or installed. */
beforeAll(async () => {
  repository = scratchDir();
  const listed = await run(ROOT, 'git', ['ls-files', '-coz', '--exclude-standard']);
  for (const file of listed.split('\0').filter((name) => name && fs.existsSync(join(ROOT, name)))) {
    fs.mkdirSync(dirname(join(repository, file)), { recursive: true });
    fs.copyFileSync(join(ROOT, file), join(repository, file));
  }
  const env = { PATH: process.env.PATH, HOME: scratchDir() };
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Test']]) {
    await run(repository, 'git', args, env);
  }
});

/** Each route leaves no source behind for the installed copy to lean on. */
const ROUTES = {
  async 'npm pack'(prefix, source) {
    // The other route proves that a build installs what it needs. A copy is ten times as quick.
    await run(ROOT, 'cp', ['-a', 'node_modules', source]);
    await run(source, 'npm', ['pack', '--pack-destination', prefix, ...QUIETLY]);
    // Were anything left to fetch, npm would unpack it while it builds a git URL's copy in its place.
    const nothingElse = ['--offline', '--cache', scratchDir()];
    return [join(prefix, `garyx-${VERSION}.tgz`), ...nothingElse];
  },
  'a git URL': (_prefix, source) => ['--install-links', `git+file://${source}`],
};

test.each(Object.keys(ROUTES))(
  'installed from %s, it is small, serves the console and completes a run',
  { timeout: INSTALL_MS },
  async (route) => {
    const [prefix, source] = [scratchDir(), scratchDir()];
    fs.cpSync(repository, source, { recursive: true });
    const args = await ROUTES[route](prefix, source);
    await run(prefix, 'npm', ['install', '--global', '--prefix', prefix, ...args, ...QUIETLY]);
    fs.rmSync(source, { recursive: true });

    const kibibytes = Number.parseInt(await run(prefix, 'du', ['-sk', 'lib']), 10);
    expect(kibibytes * 1024).toBeLessThan(100_000_000);
    await expectDependenciesLoad(join(prefix, 'lib/node_modules/garyx'));

    const env = newUser();
    addServiceManager(env, 'systemctl');
    const garyx = (...words) => run(env.HOME, join(prefix, 'bin/garyx'), words, env);
    expect(await garyx('--version')).toBe(`${VERSION}\n`);
    const { url } = JSON.parse(await garyx('gateway', 'install', '--json'));
    await expectConsole(url);
    expect(await garyx('thread', 'send', 'new', '--agent', 'probe', 'status')).toContain(
      'thread::',
    );
    expect(fs.readdirSync((await garyx('backup')).trim())).toContain('garyx.db');

    const access = await garyx('gateway', 'token', '--json');
    await expectTypedClient(join(prefix, 'lib'), access, env);
  },
);

/** Team mode's libraries load only there, and `npm pack` leaves out a library's peers. */
async function expectDependenciesLoad(installed) {
  const { dependencies } = JSON.parse(fs.readFileSync(join(installed, 'package.json'), 'utf8'));
  const imports = Object.keys(dependencies).map((name) => `import '${name}';`);
  await run(installed, process.execPath, ['--input-type=module', '--eval', imports.join('')]);
}

async function expectConsole(url) {
  const page = await (await fetch(url)).text();
  const assets = [...page.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, path]) => path);
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const path of assets) {
    const response = await fetch(new URL(path, url));
    expect(response.status, path).toBe(200);
    expect(response.headers.get('content-type'), path).not.toContain('html');
  }
}

/** Compiles and runs a user's program in `project`, which has the package in its node_modules. */
async function expectTypedClient(project, access, env) {
  const program = `import { GaryxClient, type Run } from 'garyx/client';
    const client = new GaryxClient(${access});
    const { threads } = await client.threads.list();
    const run: Run = (await client.threads.runs(threads[0].thread_id)).runs[0];
    // @ts-expect-error: were the types lost, this would compile.
    const wrong: number = run.status;
    console.log(wrong);`;
  fs.writeFileSync(join(project, 'main.mts'), program);
  const tsc = join(ROOT, 'node_modules/.bin/tsc');
  await run(project, tsc, ['--strict', '--module', 'nodenext', '--target', 'es2022', 'main.mts']);
  expect(await run(project, process.execPath, ['main.mjs'], env)).toBe('completed\n');
}
