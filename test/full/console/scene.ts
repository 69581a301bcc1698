// A real gateway with something in every view. The test plays the agent.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { heldAgent, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import { sceneZone } from './browser.ts';

const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));
const FILESYSTEM = fileAt('../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

const REPLY = `Build 412 failed because \`cart.ts\` rounded **each line** before adding them up.

- Rounding now happens once, on the total
- All 214 tests pass, and 2.4.1 is rolling out to staging

\`\`\`ts
const total = round(lines.reduce((sum, line) => sum + line.price, 0));
\`\`\`

| Build | Tests | State |
|---|--:|---|
| 412 | 213 | failed |
| 413 | 214 | passed |`;

/** At `pace` 0 nothing pauses. At 1, the run takes as long as a real one might. */
export async function startScene(pace) {
  const repo = scratchDir();
  writeFileSync(join(repo, 'cart.ts'), 'const total = sum(lines.map(round));\n');
  const gateway = await startTestGateway({
    config: {
      default_agent: 'builder',
      gateway: {
        timezone: sceneZone(),
        approval_timeout_seconds: 3600,
        budget: { runs_per_day: 12, usd_per_day: 20 },
      },
      agents: { builder: heldAgent({ budget: { runs_per_day: 5 } }) },
      mcp_servers: {
        ci: {
          command: process.execPath,
          args: [fileAt('ci-server.mjs')],
          env: { PACE: String(pace) },
          scope: 'shared',
          tools: { deploy: 'ask', 'delete_*': 'ask' },
        },
        files: {
          command: process.execPath,
          args: [FILESYSTEM, repo],
          scope: 'shared',
          tools: { move_file: 'deny' },
        },
        wiki: { command: 'wiki-mcp' },
      },
    },
  });
  const { client } = gateway;
  await Promise.all(['ci', 'files', 'wiki'].map((name) => client.mcpServers.check(name)));
  const start = (text) => holdRun(gateway, { agentId: 'builder', text });

  await (await start('Summarise what changed this week')).finish(
    'Eleven commits, all on checkout.',
  );
  await (await start('Which dependencies are out of date?')).finish('Two, both by a patch.');

  const run = await start('Find out why build 412 failed, fix it and deploy to staging');
  await fixTheBuild(gateway, run, (ms) => sleep(ms * pace));
  await run.finish(REPLY);
  await client.threads.update(run.threadId, { title: 'Release 2.4.1' });

  const waiting = await start('Promote 2.4.1 to production');
  await callTool(waiting, 'get_build', { build: 413 }, 'ci');
  callTool(waiting, 'deploy', { branch: 'main', to: 'production' }, 'ci').catch(() => {});
  await gateway.nextApproval();

  const schedule = { kind: 'daily', time: '08:30', weekdays: ['mon', 'tue', 'wed', 'thu', 'fri'] };
  await client.automations.create({
    label: 'Morning triage',
    prompt: 'List the builds that failed overnight.',
    schedule,
  });
  return { gateway, run, waiting };
}

async function fixTheBuild(gateway, run, pause) {
  const ci = (tool, args) => callTool(run, tool, args, 'ci');
  const files = (tool, args) => callTool(run, tool, args, 'files');
  async function ask(tool, args, decision, afterMs) {
    const call = ci(tool, args);
    const { approval_id } = await gateway.nextApproval();
    await pause(afterMs);
    await gateway.client.approvals.answer(approval_id, decision);
    await call;
  }

  await pause(400);
  await ci('get_build', { build: 412 });
  await pause(300);
  await Promise.all([
    ci('get_log', { build: 412, job: 'unit' }),
    ci('get_coverage', { build: 412 }),
  ]);
  await pause(300);
  await files('read_text_file', { path: 'cart.ts' });
  await pause(600);
  const edits = [{ oldText: 'sum(lines.map(round))', newText: 'round(sum(lines))' }];
  await files('edit_file', { path: 'cart.ts', edits });
  await pause(200);
  await ask('delete_cache', { project: 'shop' }, 'deny', 1500);
  await pause(200);
  await ci('run_tests', { branch: 'fix-rounding' });
  await pause(200);
  await ask('deploy', { branch: 'fix-rounding', to: 'staging' }, 'allow', 24_000);
  await pause(200);
  await callTool(run, 'schedule_followup', {
    reason: 'Check the staging rollout',
    delay_seconds: 1800,
    prompt: 'Tell me how build 413 went.',
    watch: { server: 'ci', tool: 'get_build', arguments: { build: 413 }, every_seconds: 300 },
  });
  await pause(400);
}
