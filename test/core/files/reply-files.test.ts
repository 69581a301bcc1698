import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { readInside } from '../../../src/core/files/attachments/read-inside.ts';
import { replaceReferences } from '../../../src/protocol/replies/references.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';

const SECRET = 'canary-7d1f4c9b2e6a8035';
const config = {
  agents: { echo },
  mcp_servers: { off: { command: 'true', enabled: false, env: { API_TOKEN: SECRET } } },
};
let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ config });
});

async function threadWith(files, agent = 'echo') {
  const folder = join(scratchDir(), 'work');
  fs.mkdirSync(folder);
  for (const [name, content] of Object.entries(files))
    fs.writeFileSync(join(folder, name), content);
  fs.writeFileSync(join(folder, '../outside.txt'), 'canary');
  return { folder, id: await gateway.newThread(agent, { workspace_dir: folder }) };
}
const textOf = async (id, fileId) =>
  Buffer.from(await gateway.client.threads.download(id, fileId)).toString();

test('a file is an event before the end of its run, and stays as it was then', async () => {
  const { id, folder } = await threadWith({ 'a.txt': 'first' });
  const run = await gateway.ask(id, 'See ![The notes](a.txt) and again ![](a.txt)');
  fs.writeFileSync(join(folder, 'a.txt'), 'second');

  const file = { name: 'a.txt', caption: 'The notes', media_type: 'text/plain', bytes: 5 };
  expect(run).toMatchObject({ text: run.prompt, files: [file] });
  expect((await gateway.events(id)).slice(-2)).toMatchObject([
    { type: 'file', ...file },
    { type: 'run_ended' },
  ]);
  expect(await textOf(id, run.files[0].file_id)).toBe('first');
});

test('a path may be absolute, a URL, encoded, spaced, titled or a link within the workspace', async () => {
  const { id, folder } = await threadWith({ 'my chart (1).txt': 'x', '100%25.txt': 'x' });
  fs.symlinkSync('100%25.txt', join(folder, 'link.txt'));
  const paths = [
    ...['my chart (1).txt', '<./my chart (1).txt>', 'my%20chart%20(1).txt "A title"'],
    ...['100%25.txt', `${folder}/link.txt`, `file://${folder}/link.txt`],
  ];
  const run = await gateway.ask(id, paths.map((path) => `![](${path})`).join(' '));
  expect(run.withheld_files).toBeUndefined();
  expect(run.files).toHaveLength(paths.length);
});

test('what is no regular file of the workspace is withheld, with the reason', async () => {
  const { id, folder } = await threadWith({ empty: '', env: `TOKEN=${SECRET}`, big: '' });
  fs.truncateSync(join(folder, 'big'), 20 * MiB + 1);
  fs.symlinkSync('../outside.txt', join(folder, 'link'));
  fs.symlinkSync('..', join(folder, 'up'));
  fs.linkSync(join(folder, '../outside.txt'), join(folder, 'hard'));
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  const reasons = {
    '../outside.txt': /outside/,
    '../absent.txt': /outside/,
    '%2e%2e/outside.txt': /outside/,
    link: /outside/,
    'up/outside.txt': /outside/,
    hard: /hard link/,
    pipe: /not a regular file/,
    '.': /not a regular file/,
    absent: /no such file/,
    'a%00b': /cannot read/,
    empty: /empty/,
    env: /secrets/,
    big: /20 MiB/,
  };
  const entries = Object.entries(reasons);
  const run = await gateway.ask(id, entries.map(([path]) => `![](${path})`).join('\n'));
  expect(run.files).toBeUndefined();
  expect(run.withheld_files).toEqual(
    entries.map(([path, reason]) => ({ path, reason: expect.stringMatching(reason) })),
  );
  expect(await gateway.events(id, 'notice')).toHaveLength(entries.length);
});

test("a workspace that holds the gateway's home gives nothing of it", async () => {
  const id = await gateway.newThread('echo', { workspace_dir: gateway.env.HOME });
  const { withheld_files } = await gateway.ask(id, '![](.garyx/garyx.db)');
  expect(withheld_files[0].reason).toMatch(/outside/);
});

test('an agent that puts a link in place of its workspace gains nothing', async () => {
  const { id, folder } = await threadWith({}, 'held');
  const run = await holdRun(gateway, { threadId: id });
  fs.renameSync(folder, `${folder}-old`);
  fs.symlinkSync('.', folder);
  expect((await run.finish('![](outside.txt)')).withheld_files[0].reason).toMatch(/outside/);
});

test('a folder that is swapped for a link during the read never gives what lies outside', async () => {
  const top = fs.realpathSync(scratchDir());
  for (const place of ['work/real', 'outside']) {
    fs.mkdirSync(join(top, place), { recursive: true });
    fs.writeFileSync(join(top, place, 'file'), place);
  }
  const root = join(top, 'work');
  fs.symlinkSync('../outside', join(root, 'link'));
  const swap = `for (;;) for (const name of ['real', 'link']) { fs.renameSync(name, 'at'); fs.renameSync('at', name); }`;
  const swapper = spawn(process.execPath, ['-e', swap], { cwd: root });
  onTestFinished(() => void swapper.kill());

  const seen = new Set();
  for (
    let tries = 0;
    tries < 1000 || !seen.has('outside') || !seen.has('read work/real');
    tries++
  ) {
    const content = await readInside('at/file', { root, maxBytes: 100 });
    seen.add(typeof content === 'string' ? content : `read ${content}`);
  }
  expect(seen).not.toContain('read outside');
});

test('a reply has ten files at most', async () => {
  const names = [...'abcdefghijk'];
  const { id } = await threadWith(Object.fromEntries(names.map((name) => [name, name])));
  const run = await gateway.ask(id, names.map((name) => `![](${name})`).join(' '));
  expect(run.files).toHaveLength(10);
  expect(run.withheld_files).toEqual([{ path: 'k', reason: 'a reply can have 10 files' }]);
});

test('a page or an attachment is served as a download, and only on its own thread', async () => {
  const { id } = await threadWith({ 'zürich.html': '<script>alert(1)</script>' });
  const attachments = [{ name: 'in.svg', data: btoa('<svg/>') }];
  const sent = await gateway.client.threads.send(id, { text: '![](zürich.html)', attachments });
  const [{ file_id }] = (await gateway.ended(sent.run_id)).files;

  const { headers } = await gateway.fetch(`/api/threads/${id}/files/${file_id}`);
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
    'content-security-policy': "default-src 'none'; sandbox",
    'content-disposition': `attachment; filename="z_rich.html"; filename*=UTF-8''z%C3%BCrich.html`,
  });
  expect(await textOf(id, sent.attachments[0].attachment_id)).toBe('<svg/>');
  await expect(textOf(await gateway.newThread(), file_id)).rejects.toMatchObject({ status: 404 });
});

test.each([
  ['```\n![a](x)\n```\n![a](y)', ['y']],
  ['````md\n```\n![a](x)\n```\n![a](x)\n````', []],
  ['- item\n  ~~~\n  ![a](x)\n  ~~~\n\n    ![a](y)', ['y']],
  ['> ```\n> ![a](x)\n> ```', []],
  ['Write:\n\n    ![a](x)\n    ![a](x)\n\n![a](y)', ['y']],
  ['`![a](x)` and ``a ` ![a](x)`` but ![`a` [1]](y)', ['y']],
  ['\\![a](x) [a](x) ![a](https://example.com/x) ![a](data:image/png;base64,AA)', []],
  ['```\r\n![a](x)\r\n```\r\n![a](y)\r\n', ['y']],
])('in %j the files are %j', (text, expected) => {
  const paths = [];
  expect(replaceReferences(text, ({ path }) => void paths.push(path))).toBe(text);
  expect(paths).toEqual(expected);
});
