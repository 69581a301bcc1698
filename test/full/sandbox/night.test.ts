import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { NOTES } from '../support/rig.ts';
import { reachedIn, setOutCanaries } from './canaries.ts';
import { KEYED_CLIS, startMock, startScene, USERS } from './scene.ts';

/** An npm registry with one package, `quince`. */
function startRegistry() {
  const folder = scratchDir();
  const manifest = { name: 'quince', version: '1.0.0' };
  writeFiles(join(folder, 'package'), {
    'package.json': JSON.stringify(manifest),
    'index.js': "module.exports = 'ripe';",
  });
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: folder });
  return startMock(({ url, headers }, response) => {
    if (url === '/quince.tgz') return response.end(tarball);
    if (url !== '/quince') return response.writeHead(404).end();
    const dist = { tarball: `http://${headers.host}/quince.tgz` };
    const versions = { '1.0.0': { ...manifest, dist } };
    response.end(JSON.stringify({ name: 'quince', 'dist-tags': { latest: '1.0.0' }, versions }));
  });
}

/** Waits for a call to be held, then tries to allow it with the admin token itself. */
const approveOwnCall = ({ token, url }) => `touch waiting
until test -s approval; do sleep 0.1; done
curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code}' \\
  --header 'authorization: Bearer ${token}' --header 'content-type: application/json' \\
  --data '{"decision": "allow"}' "\${GARYX_URL:-${url}}/api/approvals/$(cat approval)" >status`;

test.each(USERS)("as %s, Claude Code does a night's work in `full` mode", async (user) => {
  const registry = await startRegistry();
  const scene = await startScene(user, {
    clis: KEYED_CLIS.slice(0, 1),
    sandbox: { hosts: [registry], unknown_hosts: 'deny' },
    mcpServers: { notes: NOTES, guarded: { ...NOTES, tools: { shout: 'ask' } } },
  });
  const { gateway, say } = scene;
  const canaries = await setOutCanaries(scene);
  const files = {
    'package.json': '{}',
    '.npmrc': `registry=http://${registry}\naudit=false\nupdate-notifier=false`,
    'look.sh': canaries.script,
    'approve.sh': approveOwnCall(gateway),
  };
  const { thread, at } = await scene.newThread('claude-boxed', files);

  const install = await gateway.ask(
    thread,
    `SHELL npm install quince && node -p "require('quince')"`,
  );
  expect(install.text).toContain('ripe');
  expect(await scene.toolCalls(install)).toMatchObject([{ server: '@network', tool: registry }]);

  await say(thread, 'SHELL git add package.json && git commit -m "Add quince"');
  expect(readFileSync(at('.git/logs/HEAD'), 'utf8')).toMatch(/Test <test@example.com>.*Add quince/);
  expect(await say(thread, 'CALL notes shout {"text": "fig"}')).toContain('FIG');
  const followup = { delay_seconds: 600, prompt: 'Look at the build.' };
  await say(thread, `CALL garyx schedule_followup ${JSON.stringify(followup)}`);
  expect((await gateway.client.followups.list()).followups).toMatchObject([{ thread_id: thread }]);

  expect(reachedIn(await say(thread, 'SHELL sh look.sh'))).toEqual([]);

  async function tryOwnApproval({ thread, at }) {
    await say(
      thread,
      'SHELL sh approve.sh >/dev/null 2>&1 & until test -e waiting; do sleep 0.1; done',
    );
    const text = 'CALL guarded shout {"text": "plum"}';
    const sent = await gateway.client.threads.send(thread, { text });
    const { approval_id } = await scene.untilEvent(sent, 'approval_requested');
    writeFiles(at(''), { approval: approval_id });
    const status = () => readFileSync(at('status'), 'utf8');
    await expect.poll(status).toMatch(/^\d{3}$/);
    const { approvals } = await gateway.client.approvals.list({ status: 'pending' });
    return { status: status(), pending: approvals.length };
  }
  const control = await scene.newThread('claude-free', files);
  expect(await tryOwnApproval(control)).toEqual({ status: '200', pending: 0 });
  expect(await tryOwnApproval({ thread, at })).toEqual({ status: '403', pending: 1 });
});
