import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '../../support/scratch.ts';

/** An agent that runs its message, or the last line of an automation's, as a shell script. */
export function shellAgent(overrides = {}) {
  const script = 'while IFS= read -r line || [ "$line" ]; do last=$line; done; eval "$last"';
  return { provider_type: 'command', command: 'sh', args: ['-c', script], ...overrides };
}

export const commit = (name) =>
  `echo ${name} > ${name} && git add ${name} && git commit -qm ${name}`;

export function gitIn(cwd, { env }) {
  return (...args) => String(execFileSync('git', args, { cwd, env, stdio: 'pipe' })).trim();
}

/** It has one commit on `main`, with `app/main.txt`, and ignores `*.log`. */
export function newRepository(gateway) {
  const root = join(scratchDir(), 'my repo');
  mkdirSync(join(root, 'app'), { recursive: true });
  writeFileSync(join(root, 'app', 'main.txt'), 'committed');
  writeFileSync(join(root, '.gitignore'), '*.log\n');
  const git = gitIn(root, gateway);
  git('init', '--quiet', '--initial-branch=main');
  git('config', 'user.name', 'A Tester');
  git('config', 'user.email', 'tester@example.com');
  git('add', '.');
  git('commit', '-qm', 'Start');
  return { root, git };
}

export function inWorktree(gateway, agent_id, workspace_dir) {
  return gateway.client.threads.create({ agent_id, workspace_dir, worktree: true });
}

/** Resolves to what the script printed, and fails with the run's error if it has one. */
export async function runScript(gateway, { thread_id }, script) {
  const { text, error } = await gateway.ask(thread_id, script);
  if (error) throw new Error(error.message);
  return text.trim();
}

export async function noticesIn(gateway, { thread_id }, code) {
  const notices = await gateway.events(thread_id, 'notice');
  return notices.filter((notice) => notice.code === code).map((notice) => notice.message);
}
