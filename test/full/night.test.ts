// One night on the three real CLIs, and the morning after it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import { Telegram } from '../channels/support/telegram.ts';
import { runCli } from '../cli/harness.ts';
import { commit, newRepository } from '../core/files/support.ts';
import { spawnTestGateway } from '../support/gateway.ts';
import { startRig } from './support/rig.ts';

const HOUR = 3_600_000;

test('after a failure, a usage limit and kill -9, the truth is told and a bad change is undone', async () => {
  const telegram = await new Telegram().start();
  const { ann } = telegram.users;
  const rig = await startRig({ launch: spawnTestGateway, mcpServers: {} });
  const { gateway, model } = rig;
  await rig.configure({ permission_mode: 'full', on_limit: 'wait' });
  await gateway.writeConfig({
    ...JSON.parse(readFileSync(gateway.home.config, 'utf8')),
    gateway: { notify: [{ account: 'telegram:main', chat: ann }] },
    channels: { telegram: { accounts: { main: { owners: [ann], config: telegram.config } } } },
  });
  const { root, git } = newRepository(gateway);
  const garyx = async (...args) => {
    const { code, stdout, stderr } = await runCli(gateway.env, args);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  async function nightly(label, agent, prompt) {
    const what = ['--label', label, '--agent', agent, '--prompt', prompt, '--every-hours', '24'];
    const where = ['--workspace-dir', root, '--worktree'];
    const made = JSON.parse(await garyx('automation', 'create', ...what, ...where, '--json'));
    return gateway.ended((await gateway.client.automations.run(made.automation_id)).run_id);
  }

  model.failOn('Sort the issues.', 400);
  model.failOn('Review the branch.', { resetsAt: Date.now() + 5 * HOUR });
  const finished = await nightly('Bump', 'codex', `SHELL ${commit('bumped')}`);
  const failed = await nightly('Triage', 'gemini', 'Sort the issues.');
  const parked = await nightly('Review', 'codex', 'Review the branch.');

  const refactor = await gateway.newThread('claude', { title: 'Refactor', workspace_dir: root });
  const crashed = await rig.beginReply(refactor, 'SHELL echo ruined > app/main.txt');
  await gateway.kill();
  await gateway.start();
  await gateway.ended(crashed.run_id);

  const row = (run, ...rest) => [shortId(run.run_id), shortId(run.thread_id), ...rest].join(' +');
  const oneFile = (deletions) => `1 \\(\\+1 -${deletions}\\)`;
  const lines = (await garyx('runs', '--since', '12h')).split('\n').filter(Boolean).slice(1);
  expect(lines).toEqual(
    [
      'Went wrong:',
      row(crashed, 'crashed', '.* message', 'claude', `.* ${oneFile(1)} +Refactor`),
      'The gateway went down during this run',
      row(failed, 'failed', '.* automation', 'gemini', '.* Triage'),
      'scripted 400',
      'Not finished:',
      row(parked, 'waits out a limit', '.* automation', 'codex', '.* Review'),
      'usage limit',
      'It goes on at ',
      'Ended:',
      row(finished, 'completed', '.* automation', 'codex', `.* tokens +${oneFile(0)} +Bump`),
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  const about = (name, { thread_id }, news) =>
    expect.stringMatching(
      new RegExp(`^Automation "${name}", thread ${shortId(thread_id)}\\s.*${news}`, 's'),
    );
  await expect
    .poll(() => telegram.texts(ann))
    .toEqual([
      about('Bump', finished, 'RESULT'),
      about('Triage', failed, 'scripted 400'),
      about('Review', parked, 'goes on by itself at .*, in 4 h'),
      expect.stringContaining(`Thread ${shortId(refactor)} "Refactor"\nThe gateway went down`),
    ]);

  // The automations kept to their worktrees. The one that failed left no branch behind.
  const branchOf = ({ thread_id }) => `garyx/${shortId(thread_id)}`;
  expect(git('log', '-1', '--format=%s', branchOf(finished))).toBe('bumped');
  expect(git('branch', '--list', branchOf(failed))).toBe('');

  // What the cut-off run did is taken back, and the morning's own work stays.
  writeFileSync(join(root, 'notes.txt'), 'Written over breakfast.');
  expect(await garyx('run', 'diff', shortId(crashed.run_id))).toMatch(/^-committed$.*^\+ruined$/ms);
  await garyx('run', 'undo', shortId(crashed.run_id));
  expect(git('status', '--porcelain')).toBe('?? notes.txt');
  await rig.say(refactor, 'Where were we?');
  expect(model.requestWith('Where were we?').userTexts.at(-1)).toMatch(/undo.*app\/main\.txt/is);
});
