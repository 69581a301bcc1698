// The official suite, through a run's endpoint and through `mcp serve`, to a server of our own.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { check, say } from '../../mcp/support.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { listening } from '../../support/listening.ts';
import { scratchDir } from '../../support/scratch.ts';
import { overStdio } from './over-stdio.ts';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SUITE = here('../node_modules/@modelcontextprotocol/conformance');

/** The suite cannot send a token, so this adds the grant. It leaves Host and Origin alone. */
async function withGrant({ url, headers }) {
  const proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...headers } };
    const forwarded = request(url, options, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode, response.headers));
    });
    incoming.pipe(forwarded).on('error', () => outgoing.destroy());
    outgoing.on('close', () => outgoing.writableEnded || forwarded.destroy());
  });
  return `http://127.0.0.1:${await listening(proxy)}/mcp`;
}

function scoredScenarios(revision) {
  const requirements = readFileSync(join(SUITE, 'requirements', `${revision}.yaml`), 'utf8');
  return /^server:\n(.*?)^\w/ms.exec(requirements)[1].match(/(?<=^ {2}- )\S+/gm);
}

/** These ask of the server itself what the legacy protocol cannot express. See docs/mcp.md. */
const BEYOND_A_LEGACY_SERVER = [
  'input-required-result-basic-elicitation',
  'input-required-result-basic-list-roots',
  'input-required-result-capability-check',
  'input-required-result-multiple-input-requests',
  'server-stateless',
];

test.each([
  ['2025-11-25', 30, 'legacy', []],
  ['2025-11-25', 30, 'modern', []],
  ['2026-07-28', 37, 'modern', []],
  ['2026-07-28', 37, 'legacy', BEYOND_A_LEGACY_SERVER],
])('%s: the %i scored scenarios, with a %s server', async (revision, count, era, failing) => {
  const up = { command: 'node', args: [here('conformance-server.mjs'), era] };
  const gateway = await startTestGateway({ config: { mcp_servers: { up } } });
  await check(gateway, 'up');
  const run = await holdRun(gateway);
  // Some scenarios wait less than a second, which leaves no time to start a process.
  await say(run, 'test_simple_text');

  const results = scratchDir();
  const url = await withGrant(run.servers.up);
  const exitCode = await runSuite(gateway, [
    '--url',
    url,
    '--requirements',
    revision,
    '-o',
    results,
  ]);

  const scenarios = scoredScenarios(revision);
  expect(scenarios).toHaveLength(count);
  const problems = problemsIn(results, scenarios);
  const failed = [...new Set(problems.map(({ scenario }) => scenario))].sort();
  expect(failed, JSON.stringify(problems, null, 2)).toEqual(failing);
  expect(exitCode === 0).toBe(failing.length === 0);
});

test.each([
  ['2025-11-25', 'legacy'],
  ['2026-07-28', 'modern'],
])('%s: the tool scenarios, through `mcp serve`', async (revision, era) => {
  const up = { command: 'node', args: [here('conformance-server.mjs'), era] };
  const gateway = await startTestGateway({ config: { mcp_servers: { up } } });
  await check(gateway, 'up');
  const url = await overStdio(gateway.env, ['--agent', 'held', '--server', 'up']);

  const results = scratchDir();
  const scenarios = scoredScenarios(revision).filter((name) => name.startsWith('tools-'));
  expect(scenarios.length).toBeGreaterThanOrEqual(8);
  for (const scenario of scenarios) {
    await runSuite(gateway, [
      '--url',
      url,
      '--scenario',
      scenario,
      '--spec-version',
      revision,
      '-o',
      results,
    ]);
  }
  expect(problemsIn(results, scenarios)).toEqual([]);
  expect((await gateway.client.toolCalls.list()).tool_calls.length).toBeGreaterThanOrEqual(7);
});

async function runSuite({ env }, options) {
  const program = ['--import', here('node20.mjs'), join(SUITE, 'dist/index.js'), 'server'];
  return (await once(execFile(process.execPath, [...program, ...options], { env }), 'close'))[0];
}

function problemsIn(results, scenarios) {
  return scenarios.flatMap((scenario) => {
    const folder = readdirSync(results).find((name) => name.startsWith(`server-${scenario}-2`));
    const checks = JSON.parse(readFileSync(join(results, folder, 'checks.json'), 'utf8'));
    const faults = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    if (!checks.some(({ status }) => status === 'SUCCESS')) faults.push({ id: 'nothing passed' });
    return faults.map(({ id, errorMessage }) => ({ scenario, id, errorMessage }));
  });
}
