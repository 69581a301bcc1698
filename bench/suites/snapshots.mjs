// How long do snapshots hold up a turn? Two agents that do next to nothing work in one repository,
// one with snapshots and one without. A warm CLI would add the same to both.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startGateway } from '../support/gateway.mjs';
import { scratchDir } from '../support/processes.mjs';
import { interleave, spread } from '../support/rounds.mjs';

export const description = 'what snapshots add to a turn, in a repository of 10,000 files';

const FOLDERS = 500;
const FILES_A_FOLDER = 20;
const TURNS_A_ROUND = 6;

export async function run({ rounds }) {
  const root = makeRepository();
  const agent = { provider_type: 'command', command: 'sh' };
  const agents = { with: agent, without: { ...agent, snapshots: false } };
  const { client } = await startGateway({ agents });
  const threads = {};
  for (const agent_id of Object.keys(agents)) {
    threads[agent_id] = (await client.threads.create({ agent_id, workspace_dir: root })).thread_id;
  }

  /** The agent's first word marks its start. */
  async function turn(threadId, script) {
    const { run_id } = await client.threads.send(threadId, { text: `date +%s%3N; ${script}` });
    const run = await client.runs.get(run_id, { wait: 120 });
    const endedAt = Date.now();
    if (run.error) throw new Error(run.error.message);
    if (threadId === threads.with) await client.runs.changes(run_id);
    const startedAt = Number(run.text);
    return { before: startedAt - Date.parse(run.started_at), after: endedAt - startedAt };
  }

  async function added(script, turns) {
    const samples = await interleave(threads, turns, async (threadId) => {
      const times = await turn(threadId, script);
      // The other agent's edit must not count against this one's first snapshot.
      if (script !== 'true') await turn(threads.with, 'true');
      return times;
    });
    const of = (part) => spread(samples.map((one) => one.with[part] - one.without[part]));
    return { 'before the agent starts, ms': of('before'), 'after it stops, ms': of('after') };
  }

  return {
    'the first turn': await added('true', 1),
    'nothing changes': await added('true', rounds * TURNS_A_ROUND),
    'one file changes': await added('echo more >> 0/0/0.ts', rounds * TURNS_A_ROUND),
  };
}

function makeRepository() {
  const root = scratchDir();
  for (let folder = 0; folder < FOLDERS; folder++) {
    const path = join(root, `${folder % 20}`, `${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < FILES_A_FOLDER; file++) {
      writeFileSync(join(path, `${file}.ts`), `export const n${folder} = ${file};\n`.repeat(100));
    }
  }
  writeFileSync(join(root, '.gitignore'), 'dist/\n*.log\n');
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  return root;
}
