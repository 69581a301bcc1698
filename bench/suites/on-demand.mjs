// Real servers' lists are served again by a small program, several times over where more are needed.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../test/support/write-files.mjs';
import { realCatalogues } from '../support/catalogues.mjs';
import { importFromTests } from '../support/from-tests.mjs';
import { startGateway } from '../support/gateway.mjs';
import { connectCallers } from '../support/load.mjs';
import { benchFile, cleanUpLater, scratchDir } from '../support/processes.mjs';
import { median, spread } from '../support/rounds.mjs';

export const description = 'tools on demand, with the lists of nine real servers';

const { queries } = JSON.parse(readFileSync(benchFile('catalogues/queries.json'), 'utf8'));

export async function run({ rounds }) {
  const catalogues = await realCatalogues();
  const count = Object.values(catalogues).flat().length;
  const figures = {
    'real tools': count,
    ...(await accuracy(serversWith(catalogues, count))),
    ...(await speed(serversWith(catalogues, 3000), rounds)),
    ...(await firstRequests(serversWith(catalogues, 600))),
  };
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, { value }]));
}

function serversWith(catalogues, count) {
  const [servers, folder] = [{}, scratchDir()];
  for (let copy = 0, left = count; left > 0; copy++) {
    for (const [name, tools] of Object.entries(catalogues)) {
      if (left <= 0) break;
      const file = join(folder, `${name}${copy || ''}.json`);
      writeFileSync(file, JSON.stringify(tools.slice(0, left)));
      servers[`${name}${copy || ''}`] = {
        command: 'node',
        args: [benchFile('servers/upstream.mjs'), file],
      };
      left -= tools.length;
    }
  }
  return servers;
}

async function listed(mcp_servers, agents) {
  const gateway = await startGateway({ mcp_servers, agents });
  for (const name of Object.keys(mcp_servers)) await gateway.client.mcpServers.check(name);
  return gateway;
}

const onDemand = (servers) => listed(servers, { idle: { tool_loading: 'on_demand' } });

/** Starts a run, and gives its search. */
async function finder({ startRun }) {
  const [call] = await connectCallers([(await startRun())['garyx-tools']], 'legacy', 1);
  return async (query) => {
    let names;
    await call('find_tools', { query }, (text) => {
      names = JSON.parse(text).tools.map(({ name }) => name);
      return true;
    });
    return names;
  };
}

async function accuracy(servers) {
  const find = await finder(await onDemand(servers));
  const hits = [];
  for (const [query, right] of Object.entries(queries)) {
    hits.push((await find(query)).some((name) => right.includes(name)));
  }
  const share = (parity) => {
    const half = hits.filter((_, index) => index % 2 === parity);
    return `${half.filter(Boolean).length} of ${half.length}`;
  };
  return {
    'right tool in the first five, tuning queries': share(0),
    'the same, held-out queries': share(1),
  };
}

async function speed(servers, rounds) {
  const gateway = await onDemand(servers);
  const time = async (find, query) => {
    const startedAt = performance.now();
    await find(query);
    return performance.now() - startedAt;
  };
  const first = await time(await finder(gateway), 'read a file');
  const [firsts, times] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const find = await finder(gateway);
    firsts.push(await time(find, 'read a file'));
    for (const query of Object.keys(queries)) times.push(await time(find, query));
  }
  const slow = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)];
  return {
    "3,000 tools: the gateway's first search, ms": Math.round(first),
    "a later run's first search, ms": spread(firsts, 1),
    'later searches over HTTP, median ms': median(times, 1),
    'the same, 95th percentile': Number(slow.toFixed(1)),
  };
}

async function firstRequests(servers) {
  const { gemini, agentConfig } = await importFromTests('clis.ts');
  const { ScriptedModel } = await importFromTests('model/server.ts');
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const variants = { none: { mcp_servers: [] }, auto: {}, all: { tool_loading: 'all' } };
  const agents = Object.fromEntries(
    Object.entries(variants).map(([id, settings]) => [
      id,
      agentConfig(gemini, model.url, settings),
    ]),
  );
  const { client, home } = await listed(servers, agents);
  writeFiles(home, gemini.files(model.url, home));

  const bytesFor = async (agent_id) => {
    const { thread_id } = await client.threads.create({ agent_id });
    const text = crypto.randomUUID();
    const { run_id } = await client.threads.send(thread_id, { text });
    const { error } = await client.runs.get(run_id, { wait: 120 });
    if (error) throw new Error(error.message);
    return Buffer.byteLength(model.requestWith(text).json);
  };
  return {
    "Gemini CLI's first request with no servers, bytes": await bytesFor('none'),
    'with 600 tools on demand': await bytesFor('auto'),
    'with 600 tools whole': await bytesFor('all'),
  };
}
