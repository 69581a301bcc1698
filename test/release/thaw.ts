import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { startTestGateway } from '../support/gateway.ts';
import { readFrozen } from './releases.ts';
import { startSurroundings } from './surroundings.ts';

/**
 * Lays a frozen home out and loads its database, ready for `start`. The gateway's clock counts from
 * the moment of freezing, so nothing expires as the frozen files age.
 */
export async function thaw(release, engine) {
  const url = await engine.newDatabase?.();
  const around = await startSurroundings(url);
  const values = { ...around.values, host: hostname() };
  const read = (name) =>
    readFrozen(release, join(engine.name, name)).replace(/\{\{(\w+)\}\}/g, (_, key) => values[key]);
  const [files, facts, replies] = ['home', 'facts', 'replies'].map((name) =>
    JSON.parse(read(`${name}.json`)),
  );

  for (const [name, { mode, lines, hex }] of Object.entries(files)) {
    const path = join(values.home, name);
    if (lines) writeFileSync(path, lines.join('\n'));
    else if (hex) writeFileSync(path, hex, 'hex');
    else mkdirSync(path);
    chmodSync(path, mode);
  }
  const place = url ?? join(around.env.GARYX_HOME, 'garyx.db');
  await engine.load(read('database.sql'), place, Date.parse(facts.frozen_at));
  for (const [name, entries] of Object.entries(facts.authority)) {
    around.authority[name] = new Map(entries);
  }

  const start = (laterMs) => {
    const config = files['.garyx/garyx.json'].lines.join('\n');
    const clock = clockFrom(Date.parse(facts.frozen_at) + laterMs);
    return startTestGateway({ env: around.env, config, clock });
  };
  return { ...around, facts, replies, start };
}

/** It runs in real time, as the chat stand-ins and the team's heartbeats do. */
function clockFrom(start) {
  const offset = start - Date.now();
  return {
    now: () => Date.now() + offset,
    after(milliseconds, callback) {
      const timer = setTimeout(callback, Math.min(milliseconds, 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
  };
}
